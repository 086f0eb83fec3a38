package judge

import (
	"context"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// maxSlots bounds the new parameters that are tried on one route. It is above what can earn.
const maxSlots = 10

// parameters confirms the new parameters, bindings and auth facts of step i that change the answer.
func (c confirmation) parameters(ctx context.Context, i int, isNew func(string) bool) (confirmed []string) {
	var known, fresh []slot
	for _, s := range slotsOf(c.version, i) {
		if isNew(s.line) {
			fresh = append(fresh, s)
		} else {
			known = append(known, s)
		}
	}
	for _, s := range fresh[:min(len(fresh), maxSlots)] {
		if !slices.Contains(confirmed, s.line) && slices.ContainsFunc(c.examples(s), func(inputs map[string]string) bool { return c.matters(ctx, s, inputs, known) }) {
			confirmed, known = append(confirmed, s.line), append(known, s)
		}
	}
	return confirmed
}

// examples are inputs that give a slot a value: the contributor's, or else guesses.
func (c confirmation) examples(s slot) []map[string]string {
	for _, in := range c.version.Inputs {
		if _, given := c.probe[in.Name]; given || !slices.Contains(s.inputs, in.Name) {
			continue
		}
		guesses := []string{verify.Nonsense(in, in.Default)}
		if value, given := c.Probe[in.Name]; given {
			guesses = []string{value}
			c.site.Vouch(c.version, overlay(c.probe, map[string]string{in.Name: value}))
		} else if in.Type != skill.TypeBoolean {
			offered := slices.Concat(verify.Harvest(in.Name, in.Default, c.answer), verify.Harvest(s.name, in.Default, c.answer))
			guesses = slices.Concat(offered[:min(len(offered), 1)], []string{"1", "2"}, guesses)
		}
		var examples []map[string]string
		for _, guess := range guesses {
			examples = append(examples, overlay(c.probe, map[string]string{in.Name: guess}))
		}
		return examples
	}
	return []map[string]string{c.probe}
}

// matters reports whether a slot changes the answer in a way that neither a repeat, nor a
// made-up parameter, nor one that is known under another name does.
func (c confirmation) matters(ctx context.Context, s slot, inputs map[string]string, known []slot) bool {
	echo := echoesOf(c.version)
	run := func(variant *skill.Skill) verify.Verdict { return echo.removed(c.run(ctx, variant, inputs)) }
	madeUp := func() string { return verify.Nonsense(skill.Input{Type: skill.TypeString}, "") }
	first := run(s.without())
	if first.Code == verify.CodeNotOffered {
		return c.isSearchedFor(s)
	}
	with := run(c.version)
	if !answered(with) || alike(first, run(s.without()), with) {
		return false
	}
	// Two made-up names differ as much as any two do on a site that repeats its query.
	if s.named != nil && alike(run(s.named(madeUp())), run(s.named(madeUp())), run(c.version)) {
		return false
	}
	for _, other := range known[:min(len(known), maxSlots)] {
		if s.named == nil || other.place != s.place || len(s.inputs) == 0 {
			continue
		}
		if strings.EqualFold(other.name, s.name) {
			return false
		}
		c.vouchForAlias(s, other, inputs)
		// A search gives nothing for a filter's value too, which shows no kinship.
		isSubject := slices.ContainsFunc(required(c.version), func(in skill.Input) bool { return slices.Contains(other.inputs, in.Name) })
		if (with.Status == verify.Passed || !isSubject) && alike(with, run(c.version), run(s.named(other.name))) {
			return false
		}
	}
	return ctx.Err() == nil
}

// isSearchedFor confirms, with no request, the one place of a new skill's one subject: every record of the answer holds it.
func (c confirmation) isSearchedFor(s slot) bool {
	subjects, uses := required(c.version), 0
	if c.current != nil || len(subjects) != 1 || !slices.Equal(s.inputs, []string{subjects[0].Name}) {
		return false
	}
	for i := range c.version.Steps {
		for _, other := range slotsOf(c.version, i) {
			if slices.Contains(other.inputs, subjects[0].Name) {
				uses++
			}
		}
	}
	answered := verify.Verdict{Status: verify.Passed, Answer: c.answer}
	return uses == 1 && verify.AnswersAsSearch(answered, requiredOf(c.version, c.probe))
}

func answered(v verify.Verdict) bool { return v.Status == verify.Passed || v.Code == verify.CodeEmpty }

// alike reports whether v is no further from two runs than they are from each other. In doubt, it is.
func alike(first, again, v verify.Verdict) bool {
	switch {
	case first.Code != again.Code, slices.ContainsFunc([]verify.Verdict{first, again, v}, unsteady):
		return true
	case first.Code != v.Code:
		return false
	default:
		return v.Status != verify.Passed || verify.NewBaseline(first.Answer, again.Answer).Same(v.Answer)
	}
}

func unsteady(v verify.Verdict) bool {
	return v.NoRead() || slices.Contains([]replay.Code{
		replay.CodeTimeout, replay.CodeUnreachable, replay.CodeCancelled, replay.CodeInvalidSkill, verify.CodeNotOffered,
	}, v.Code)
}
