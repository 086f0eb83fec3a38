package explore

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/answer"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
	"github.com/wayfare-market/wayfare/verify/prove"
)

// maxInputs is as many as a proof tries.
const maxInputs = 3

// A lesson is the pages from which one skill is learned.
type lesson struct {
	kind  Kind
	route route
	// field is set if a form or a search box led to the pages.
	field    *field
	examples []example
	// blank is what a search shows for nonsense.
	blank *visit
}

// An example is a page, with the values in its address and the text that is its answer.
type example struct {
	*visit
	route  route
	answer string
	// rows hold the answer, unless the page is one record's.
	rows rows
}

// inputNames returns a name for each part of the route that varies, by its place.
func (l *lesson) inputNames() map[int]string {
	names := map[int]string{}
	for _, at := range l.route.keys() {
		name := strings.Join(words.Of(fmt.Sprintf("%.15s", l.route[at].noun)), "_")
		if !hasLetters(name) {
			name = "value"
		}
		if slices.Contains(slices.Collect(maps.Values(names)), name) {
			name = fmt.Sprintf("%s_%d", name, len(names)+1)
		}
		names[at] = name
	}
	return names
}

// goesByLabel reports whether a filter sends codes for its choices. Its caller then gives the label, as on the page.
func (l *lesson) goesByLabel() bool {
	last := l.route.keys()
	return l.kind == Filter && slices.ContainsFunc(l.examples, func(e example) bool {
		return e.from != nil && !words.Holds(e.label, e.route[last[len(last)-1]].value)
	})
}

func (l *lesson) inputsOf(e example) map[string]string {
	inputs, names, keys := map[string]string{}, l.inputNames(), l.route.keys()
	for at, name := range names {
		inputs[name] = e.route[at].value
	}
	if l.goesByLabel() {
		inputs[names[keys[len(keys)-1]]] = e.label
	}
	return inputs
}

// recordingOf returns an example as if a teacher had done it. The page that led there is a part of it if the skill
// may need a value from that page.
func (l *lesson) recordingOf(e example) trace.Recording {
	r := e.recording
	r.Inputs, r.Answer = l.inputsOf(e), e.answer
	hasHidden := l.field != nil && !e.drawn && l.field.sites[0].form.Find("input[type=hidden]").Length() > 0
	if e.from != nil && (l.goesByLabel() || hasHidden) {
		r.Exchanges = slices.Concat(e.from.recording.Exchanges, r.Exchanges)
	}
	if l.kind == Search && !e.drawn {
		r.Typed = []trace.Typed{{Value: e.label, Label: l.field.label, Search: true}}
	}
	return r
}

// varies reports whether some examples have two values of an input.
func (l *lesson) varies(examples []example, name string) bool {
	first := l.inputsOf(examples[0])[name]
	return slices.ContainsFunc(examples, func(e example) bool { return l.inputsOf(e)[name] != first })
}

// split holds one example back from learning, unless an input would then have only one value.
func (l *lesson) split() (taught []example, check example) {
	all := l.examples[:min(len(l.examples), samples)]
	for back := len(all) - 1; back >= 0 && len(all) == samples; back-- {
		rest := slices.Delete(slices.Clone(all), back, back+1)
		isLost := func(name string) bool { return l.varies(all, name) && !l.varies(rest, name) }
		if !slices.ContainsFunc(slices.Collect(maps.Values(l.inputNames())), isLost) {
			return rest, all[back]
		}
	}
	return all, all[0]
}

// checkExamples refuses pages that could give only a wrong or a useless skill, before any request is spent on it.
func (l *lesson) checkExamples() error {
	names, first := l.inputNames(), l.examples[0]
	if len(names) > maxInputs {
		return skip(CodeUnproven, "it has more than %d inputs", maxInputs)
	}
	for at, name := range names {
		isSame := !slices.ContainsFunc(l.examples, func(e example) bool { return e.route[at].value != first.route[at].value })
		if isSame && l.route[at].name != "" {
			return skip(CodeUnproven, "only one value of %s was found, and a proof needs two", name)
		}
	}
	var values []string
	for _, e := range l.examples {
		values = slices.AppendSeq(values, maps.Values(l.inputsOf(e)))
	}
	// The answers of a list may differ only in the value that was asked for, as the names of one hit each do.
	blank := words.Blanking(values...)
	if l.kind != Detail {
		blank = words.Fold
	}
	differs := func(e example) bool {
		return !maps.Equal(words.NewSet(blank(e.answer)), words.NewSet(blank(first.answer)))
	}
	if len(names) > 0 && !slices.ContainsFunc(l.examples, differs) {
		return skip(CodeNoData, "it shows the same for each value")
	}
	return nil
}

// skillOf learns a lesson, and returns the skill with its probe only if the site bears it out.
func (x *expedition) skillOf(ctx context.Context, l *lesson) (*skill.Skill, map[string]string, error) {
	taught, check := l.split()
	var recordings []trace.Recording
	for _, e := range slices.Backward(taught) {
		recordings = append(recordings, l.recordingOf(e))
	}
	description, err := x.describe(l)
	if err != nil {
		return nil, nil, err
	}
	learned, err := learn.Learn(recordings, description)
	if err != nil {
		return nil, nil, skip(CodeUnproven, "it could not be learned: %v", err)
	}
	s, probe := learned[0], l.inputsOf(taught[0])
	if err := l.checkSkill(s); err != nil {
		return nil, nil, err
	}
	if other, taken := x.taken[signatureOf(s)]; taken {
		return nil, nil, skip(CodeDuplicate, "%s does the same", other)
	}
	l.admitBlank(s, probe)
	prove.NoteOffered(s, recordings)
	// Each input is a search box, a menu or a link to a record, or it would not have been tried.
	s.Local.Offered = slices.Sorted(maps.Keys(probe))

	runner := replay.Runner{
		Transport: passage{gate: x.gate, forData: check.drawn}, SendsControls: true, Timeout: time.Minute + x.gate.slowness(),
	}
	var firstResult []byte
	run := func(ctx context.Context, s *skill.Skill, inputs map[string]string) replay.Result {
		result := runner.Run(ctx, s, replay.Call{Inputs: inputs})
		if firstResult == nil {
			firstResult = result.Result
		}
		return result
	}
	report := prove.Read(ctx, run, s, prove.Example{Inputs: probe, Recordings: recordings})
	// A site may have one owner for all its records. That input then has no second value, and the others are proved.
	proof := report.Skill.Local.Proof
	lacksSecondValue := proof.Verdict == skill.Open && report.Unsettled != "" && !l.varies(taught, report.Unsettled)
	if proof.Verdict != skill.Proven && !lacksSecondValue {
		return nil, nil, skip(CodeUnproven, "its proof is %s: %s", proof.Verdict, strings.Join(proof.Evidence, "; "))
	}
	report.Skill.Description = l.withFields(description, firstResult)
	if len(probe) == 0 {
		return report.Skill, probe, nil
	}
	return report.Skill, probe, l.checkAnswer(run(ctx, report.Skill, l.inputsOf(check)), check)
}

func (l *lesson) checkSkill(s *skill.Skill) error {
	names := slices.Collect(maps.Values(l.inputNames()))
	isForeign := func(in skill.Input) bool { return in.Required && !slices.Contains(names, in.Name) }
	switch {
	case effects.MayWrite(s) || slices.ContainsFunc(s.Requests(), func(step skill.Step) bool { return step.Method != http.MethodGet }):
		return skip(CodeMayWrite, "its skill is not shown to read")
	case s.NeedsLogin() || len(s.Local.Recorded) > 0:
		return skip(CodeLogin, "its requests carry a token")
	case s.State() == skill.Observed || slices.ContainsFunc(s.Inputs, isForeign):
		return skip(CodeUnproven, "its requests hold a value whose source is unknown")
	case l.kind != Detail && s.Outcome.As == skill.AsPage:
		return skip(CodeUnproven, "its rows could not be told from the rest of the page")
	}
	return nil
}

// admitBlank lets a search take the site's notice of no results for an empty answer. Learning saw only pages with
// rows, and would take the notice for a row whose markup has changed.
func (l *lesson) admitBlank(s *skill.Skill, inputs map[string]string) {
	if l.blank == nil || l.blank.drawn || s.Outcome.Empty == nil {
		return
	}
	const noticeElements = 3
	lookup := func(ref template.Ref) (string, error) { return inputs[ref.Name], nil }
	for more := range noticeElements + 1 {
		empty := *s.Outcome.Empty
		empty.Others += more
		got, err := l.blank.doc.Outcome(skill.Outcome{As: s.Outcome.As, From: s.Outcome.From, Empty: &empty}, lookup)
		if err == nil && got.Empty {
			s.Outcome.Empty = &empty
			return
		}
	}
}

// checkAnswer compares a run with the page that a link or a form gave for the same inputs.
func (l *lesson) checkAnswer(result replay.Result, e example) error {
	if result.Status != replay.Succeeded || result.Empty {
		return skip(CodeUnproven, "it has no answer for another page of the same kind (%s)", strings.TrimSpace(result.Reason+" "+string(result.Code)))
	}
	// A result is always JSON. It may be a lone text, which the parser takes only in a list.
	value, _ := codec.ParseJSON("[" + string(bytes.TrimSpace(result.Result)) + "]")
	has := words.NewSet(extract.Flatten(value))
	extract.Walk(value, "", func(path string, _ any) { maps.Copy(has, words.NewSet(path)) })
	// Words that every page has are labels. A result need not repeat those, or the inputs.
	telling, asked := words.Set{}, words.NewSet(strings.Join(slices.Collect(maps.Values(l.inputsOf(e))), " "))
	for _, other := range l.examples {
		theirs := words.NewSet(other.answer)
		for _, word := range words.InText(e.answer) {
			if !theirs[word] && !asked[word] {
				telling[word] = true
			}
		}
	}
	// A script adds its own labels to the data that it draws.
	enough := 0.8
	if e.drawn {
		enough = answer.MinCoverage / 2
	}
	if len(telling) > 0 && answer.Share(telling, has) < enough {
		return skip(CodeUnproven, "its answer for another page of the same kind lacks what that page shows")
	}
	return nil
}
