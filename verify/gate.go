package verify

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/extract"
	"github.com/wayfare-market/wayfare/internal/template"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// These bound what one gate costs a site.
const (
	maxSubjects  = 3
	maxHarvested = 2
)

// The caveats.
const (
	inputUnproven  = "One of its inputs was not seen to change the answer."
	nothingOffered = "It was tried only with its contributor's example, since the site's answers offered no other value."
	offersFailed   = "Values taken from the site's own answers gave no new answer."
)

// A trial is a run with one input changed.
type trial struct {
	Verdict
	input skill.Input
	offer
}

// Gate decides whether s may be listed. Its probe must pass twice, and between
// the two the answer must follow the inputs. Drift does not fail it.
func (p *Prober) Gate(ctx context.Context, s *skill.Skill, inputs map[string]string) Verdict {
	v := p.Probe(ctx, s, inputs)
	if v.Status != Passed {
		return v
	}
	v.Drift = Drift(s.Outcome, v.Answer)
	all := subjects(s, inputs)
	if len(all) == 0 {
		return v
	}
	if in, found := hardCoded(s, all, inputs); found {
		return v.as(Failed, CodeInputIgnored, fmt.Sprintf("a request holds the probe's value for %s as a constant; if that is chance, choose another probe", in.Name))
	}
	tested := all[:min(len(all), maxSubjects)]
	nonsense := p.tryNonsense(ctx, s, tested, inputs)
	if last := nonsense[len(nonsense)-1]; last.stalled() {
		return v.as(Inconclusive, last.Code, "the probe passed, but a nonsense input could not be tried: "+last.Reason)
	}
	harvested := p.tryHarvested(ctx, s, tested, inputs, v)
	again := p.Probe(ctx, s, inputs)
	if again.Status != Passed {
		return v.as(again.Status, again.Code, "the probe passed once, and then not: "+again.Reason)
	}

	answers := []json.RawMessage{v.Answer, again.Answer}
	differs := func(t trial) bool { return t.differs(inputs, v.Answer, again.Answer) }
	followed := map[string]bool{}
	for i, t := range slices.Concat(nonsense, harvested) {
		if t.Status == Passed {
			answers = append(answers, t.Answer)
		}
		// A site may answer a word outside an enumeration with its default, so a real value counts too.
		if (i < len(nonsense) || t.Status == Passed) && differs(t) {
			followed[t.input.Name] = true
		}
	}
	v.Drift = Drift(s.Outcome, answers...)
	if len(followed) == 0 && slices.ContainsFunc(nonsense, func(t trial) bool { return t.Status == Passed && t.input.Type != skill.TypeBoolean }) {
		return v.as(Failed, CodeInputIgnored, "a nonsense input gives the same answer as the probe, apart from repeating the input; "+
			"if the site fell back on a default, choose a probe that is not the default")
	}
	if len(all) == 1 && len(harvested) == maxHarvested && !slices.ContainsFunc(harvested, trial.excusable) {
		return v.as(Failed, CodeInputIgnored, "the skill works for its probe, and not for values that the site lists beside it: "+harvested[0].Reason)
	}
	if len(followed) < len(all) {
		v.Caveats = append(v.Caveats, inputUnproven)
	}
	if len(harvested) == 0 {
		v.Caveats = append(v.Caveats, nothingOffered)
	} else if !slices.ContainsFunc(harvested, func(t trial) bool { return t.Status == Passed && differs(t) }) {
		v.Caveats = append(v.Caveats, offersFailed)
	}
	return v
}

// tryNonsense changes one input at a time, and stops if the site stalls.
func (p *Prober) tryNonsense(ctx context.Context, s *skill.Skill, tested []skill.Input, inputs map[string]string) []trial {
	// The skill's own check for an echo would refuse nonsense that the site ignored.
	lenient := *s
	lenient.Outcome.Echoes, lenient.Outcome.Shows = nil, nil
	var trials []trial
	try := func(in skill.Input, value string) trial {
		trials = append(trials, trial{p.Probe(ctx, &lenient, with(inputs, in.Name, value)), in, offer{value: value}})
		return trials[len(trials)-1]
	}
	for _, in := range tested {
		t := try(in, Nonsense(in, inputs[in.Name]))
		// Noise is not known yet, so any answer with rows may turn out to be the same.
		if value, ok := opposite(t.value); ok && t.Status == Passed {
			t = try(in, value)
		}
		if t.stalled() {
			break
		}
	}
	return trials
}

// tryHarvested tries the likeliest values that the probe's run offered, until one gives another answer.
func (p *Prober) tryHarvested(ctx context.Context, s *skill.Skill, tested []skill.Input, inputs map[string]string, probe Verdict) []trial {
	var trials []trial
	candidates := probe.candidates(tested, inputs)
	for _, t := range candidates[:min(len(candidates), maxHarvested)] {
		t.Verdict = p.Probe(ctx, s, with(inputs, t.input.Name, t.value))
		if trials = append(trials, t); t.stalled() || t.Status == Passed && t.differs(inputs, probe.Answer, probe.Answer) {
			break
		}
	}
	return trials
}

// candidates returns the trials that a run's responses suggest, the likeliest first.
func (v Verdict) candidates(tested []skill.Input, inputs map[string]string) []trial {
	var trials []trial
	for _, in := range tested {
		for _, o := range v.offers(in, inputs[in.Name]) {
			trials = append(trials, trial{input: in, offer: o})
		}
	}
	// A lone input that the answer shows may be a search of every field.
	if len(trials) == 0 && len(tested) == 1 {
		for _, word := range besides([]string{extract.Flatten(decode(v.Answer))}, words.Fold(inputs[tested[0].Name])) {
			trials = append(trials, trial{input: tested[0], offer: offer{word, neighbour}})
		}
	}
	slices.SortStableFunc(trials, func(a, b trial) int { return a.kind - b.kind })
	return trials
}

// differs reports whether the site treated the trial otherwise than the probe. To repeat the input is not enough.
func (t trial) differs(inputs map[string]string, first, again json.RawMessage) bool {
	if t.Status != Passed {
		// Nothing was sent for these.
		return t.Code != replay.CodeInvalidInput && t.Code != CodeRobots
	}
	if t.input.Type == skill.TypeBoolean {
		return !NewBaseline(first, again).Same(t.Answer)
	}
	return !maskedBaseline(first, again, hiding(inputs[t.input.Name], t.value)).Same(t.Answer)
}

// excusable is false only if the site took a value that it lists, and the skill refused the response.
func (t trial) excusable() bool { return t.kind != peer || t.Code != replay.CodeChanged }

// hardCoded finds an input that only filters the rows that a request with its example value fetched.
// Such a skill gives nonsense an empty answer, and yet knows no other subject.
func hardCoded(s *skill.Skill, all []skill.Input, inputs map[string]string) (skill.Input, bool) {
	var constants, filters []string
	addFilters := func(from skill.Selector) {
		for _, match := range from.Where {
			for _, ref := range template.Refs(match.Value) {
				filters = append(filters, ref.Name)
			}
		}
	}
	addFilters(s.Outcome.From)
	for _, step := range s.Steps {
		constants = append(constants, strings.Split(step.Path, "/")...)
		pairs := step.Query
		if step.Body != nil {
			pairs, constants = slices.Concat(pairs, step.Body.Fields), append(constants, strings.Split(step.Body.Text, `"`)...)
		}
		for _, pair := range pairs {
			constants = append(constants, pair.Value)
		}
		for _, binding := range step.Bind {
			addFilters(binding.From)
		}
	}
	for _, in := range all {
		given := words.Fold(inputs[in.Name])
		if len(given) > 2 && slices.Contains(filters, in.Name) && slices.ContainsFunc(constants, func(c string) bool { return words.Fold(c) == given }) {
			return in, true
		}
	}
	return skill.Input{}, false
}
