package verify

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// These limit the runs that one gate makes.
const (
	maxTestedInputs = 3
	maxHarvested    = 2
)

// The caveats.
const (
	inputUnproven = "One of its inputs was not seen to change the answer."
	notOffered    = "Checked with one example only: no page for guests offers this request as a search, a filter or a link, " +
		"so no other value was sent."
	nothingOffered = "Checked with one example only: the site's answers offered no second value."
	offersFailed   = "Checked with one example only: the market found no second input that works."
)

// The reasons that are given in two places.
const (
	holdsProbe = "a request holds the probe's value for %s as a constant; if that is chance, choose another probe"
	passedOnce = "the probe passed once, and then not: "
)

// A trial is a run with one input changed.
type trial struct {
	Verdict
	input skill.Input
	candidate
}

// Gate is Session.Gate in a new session.
func (p *Prober) Gate(ctx context.Context, s *skill.Skill, inputs map[string]string) Verdict {
	session := p.NewSession()
	return session.alone(ctx, func() Verdict { return session.Gate(ctx, s, inputs) })
}

// Gate decides whether s may be listed. Its probe, for which the caller vouches, must pass twice. Between
// the two, the answer must follow those inputs for which the site offers other values. Drift does not fail it.
// A skill that signs in or writes must pass on a proving ground, as both of its accounts.
func (session *Session) Gate(ctx context.Context, s *skill.Skill, inputs map[string]string) Verdict {
	if session.onGround(s, inputs) {
		return session.gateOnGround(ctx, s, inputs)
	}
	return session.gateRead(ctx, s, inputs)
}

func (session *Session) gateRead(ctx context.Context, s *skill.Skill, inputs map[string]string) Verdict {
	session.Vouch(s, inputs)
	v := session.Run(ctx, s, inputs)
	if v.Status != Passed {
		return v
	}
	v.Drift = Drift(s.Outcome, v.Answer)
	all := DecidingInputs(s, inputs)
	if len(all) == 0 {
		return v
	}
	if in, found := hardCoded(s, all, inputs); found {
		return v.as(Failed, CodeInputIgnored, fmt.Sprintf(holdsProbe, in.Name))
	}
	tested, refused := session.testableInputs(ctx, s, all, inputs)
	switch {
	case refused != nil:
		return v.as(refused.status, refused.code, refused.reason)
	case len(tested) == 0:
		return session.gateOneExample(ctx, s, all, inputs, v)
	}
	nonsense := session.tryNonsense(ctx, s, tested, inputs)
	if last := nonsense[len(nonsense)-1]; last.shouldStop() {
		return v.as(Inconclusive, last.Code, "the probe passed, but a nonsense input could not be tried: "+last.Reason)
	}
	harvested := session.tryHarvested(ctx, s, tested, inputs, v)
	if len(harvested) > 0 && harvested[len(harvested)-1].Code == CodeWrote {
		return harvested[len(harvested)-1].Verdict
	}
	again := session.Run(ctx, s, inputs)
	if again.Status != Passed {
		return v.as(again.Status, again.Code, passedOnce+again.Reason)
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
	triedAll := len(tested) == min(len(all), maxTestedInputs)
	answeredNonsense := slices.ContainsFunc(nonsense, func(t trial) bool {
		return t.Status == Passed && t.input.Type != skill.TypeBoolean
	})
	if triedAll && len(followed) == 0 && answeredNonsense {
		return v.as(Failed, CodeInputIgnored, "a nonsense input gives the same answer as the probe, apart from repeating the input; "+
			"if the site fell back on a default, choose a probe that is not the default")
	}
	if len(all) == 1 && len(harvested) == maxHarvested && !slices.ContainsFunc(harvested, trial.excusable) {
		return v.as(Failed, CodeInputIgnored,
			"the skill works for its probe, and not for values that the site lists beside it: "+harvested[0].Reason)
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

// testableInputs returns the inputs that may be given other values than the probe's.
func (session *Session) testableInputs(
	ctx context.Context, s *skill.Skill, all []skill.Input, inputs map[string]string,
) (tested []skill.Input, _ *refusal) {
	for _, in := range all[:min(len(all), maxTestedInputs)] {
		switch refused := session.checkOffered(ctx, outlines(s, with(inputs, in.Name, in.Nonsense(inputs[in.Name])))); {
		case refused == nil:
			tested = append(tested, in)
		case refused.code != CodeNotOffered:
			return nil, refused
		}
	}
	return tested, nil
}

// gateOneExample is the gate for a skill that may be sent no other values. Its probe has passed once, and is run
// again: a read gives a similar answer, while a disguised write does not.
func (session *Session) gateOneExample(
	ctx context.Context, s *skill.Skill, all []skill.Input, inputs map[string]string, v Verdict,
) Verdict {
	requests := outlines(s, inputs)
	for _, in := range all {
		isConstant := func(p param) bool {
			return !p.varies && len(p.value) > 2 && words.Fold(p.value) == words.Fold(inputs[in.Name])
		}
		if slices.ContainsFunc(requests, func(o outline) bool { return slices.ContainsFunc(o.params, isConstant) }) {
			return v.as(Failed, CodeInputIgnored, fmt.Sprintf(holdsProbe, in.Name))
		}
	}
	again := session.Run(ctx, s, inputs)
	if reason := changedBetween(s, v, again, inputs); reason != "" && !session.proven[runKey(requests)] {
		return session.noteChange(ctx, requests, v, reason)
	}
	if again.Status != Passed {
		return v.as(again.Status, again.Code, passedOnce+again.Reason)
	}
	v.Drift, v.Caveats = Drift(s.Outcome, v.Answer, again.Answer), append(v.Caveats, notOffered)
	return v
}

// tryNonsense changes one input at a time, and stops if the site stalls.
func (session *Session) tryNonsense(ctx context.Context, s *skill.Skill, tested []skill.Input, inputs map[string]string) []trial {
	// The skill's own check for an echo would refuse nonsense that the site ignored.
	lenient := *s
	lenient.Outcome.Echoes, lenient.Outcome.Shows = nil, nil
	lenient.Outcome.Like.Headed, lenient.Outcome.Like.Searched, lenient.Outcome.Like.Keys = nil, nil, nil
	var trials []trial
	try := func(in skill.Input, value string) trial {
		trials = append(trials, trial{session.Run(ctx, &lenient, with(inputs, in.Name, value)), in, candidate{value: value}})
		return trials[len(trials)-1]
	}
	for _, in := range tested {
		t := try(in, in.Nonsense(inputs[in.Name]))
		// The answers cannot be compared until the probe has run again, so try the other extreme after any answer with rows.
		if value, ok := skill.OppositeNonsense(t.value); ok && t.Status == Passed {
			t = try(in, value)
		}
		if t.shouldStop() {
			break
		}
	}
	return trials
}

// tryHarvested tries the likeliest values that the probe's run offered, until one gives another answer.
func (session *Session) tryHarvested(
	ctx context.Context, s *skill.Skill, tested []skill.Input, inputs map[string]string, probe Verdict,
) []trial {
	var trials []trial
	candidates := probe.candidates(tested, inputs)
	for _, t := range candidates[:min(len(candidates), maxHarvested)] {
		t.Verdict = session.Run(ctx, s, with(inputs, t.input.Name, t.value))
		if trials = append(trials, t); t.shouldStop() || t.Status == Passed && t.differs(inputs, probe.Answer, probe.Answer) {
			break
		}
	}
	return trials
}

// candidates returns the trials that a run's responses suggest, the likeliest first.
func (v Verdict) candidates(tested []skill.Input, inputs map[string]string) []trial {
	var trials []trial
	for _, in := range tested {
		for _, o := range v.harvestFor(in, inputs[in.Name]) {
			trials = append(trials, trial{input: in, candidate: o})
		}
	}
	// A skill's only input may be a search of every field, so other words of the answer may find something too.
	if len(trials) == 0 && len(tested) == 1 {
		for _, word := range otherWords([]string{extract.Flatten(decode(v.Answer))}, words.Fold(inputs[tested[0].Name])) {
			trials = append(trials, trial{input: tested[0], candidate: candidate{word, nearbyWord}})
		}
	}
	slices.SortStableFunc(trials, func(a, b trial) int { return a.kind - b.kind })
	return trials
}

// differs reports whether the site treated the trial otherwise than the probe.
// An answer that differs only by repeating the input counts as the same.
func (t trial) differs(inputs map[string]string, first, again json.RawMessage) bool {
	if t.Status != Passed {
		// Nothing was sent for these.
		return t.Code != replay.CodeInvalidInput && t.Code != CodeRobots && t.Code != CodeNotOffered
	}
	if t.input.Type == skill.TypeBoolean {
		return !NewBaseline(first, again).Same(t.Answer)
	}
	return !BaselineApartFrom(first, again, inputs[t.input.Name], t.value).Same(t.Answer)
}

// excusable reports whether a failed trial may be no fault of the skill. It is the skill's fault only if the site
// answered a value that it lists itself, and the skill could not read the response.
func (t trial) excusable() bool { return t.kind != sameColumn || t.Code != replay.CodeChanged }

// hardCoded finds an input whose example value is a constant of a request, as when a skill always fetches ?q=rope and
// then filters the rows by its input. Nonsense gives it an empty answer, which looks right, but so does any other value.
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
		isConstant := slices.ContainsFunc(constants, func(c string) bool { return words.Fold(c) == given })
		if len(given) > 2 && slices.Contains(filters, in.Name) && isConstant {
			return in, true
		}
	}
	return skill.Input{}, false
}
