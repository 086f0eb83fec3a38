package judge

import (
	"context"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// maxSlots bounds the new parameters that are tried on one route. It is more than the number that can earn credit.
const maxSlots = 10

// parameters confirms the new parameters, bindings and auth facts of step i that change the answer.
func (c confirmation) parameters(ctx context.Context, i int, isNew func(string) bool) (confirmed []string) {
	var known, added []slot
	for _, s := range slotsOf(c.version, i) {
		if isNew(s.line) {
			added = append(added, s)
		} else {
			known = append(known, s)
		}
	}
	for _, s := range added[:min(len(added), maxSlots)] {
		showsEffect := func(inputs map[string]string) bool { return c.changesAnswer(ctx, s, inputs, known) }
		if !slices.Contains(confirmed, s.line) && slices.ContainsFunc(c.examples(s), showsEffect) {
			confirmed, known = append(confirmed, s.line), append(known, s)
		}
	}
	return confirmed
}

// examples returns sets of inputs that give the slot a value. If the probe leaves the slot's input unset, they add the
// contributor's example for it or, failing that, some guesses.
func (c confirmation) examples(s slot) []map[string]string {
	for _, in := range c.version.Inputs {
		if _, given := c.probe[in.Name]; given || !slices.Contains(s.inputs, in.Name) {
			continue
		}
		guesses := []string{in.Nonsense(in.Default)}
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

// changesAnswer reports whether sending the slot changes the answer. The change must be more than the difference
// between two identical requests, more than a made-up parameter causes, and not the effect of a known parameter under a
// second name.
func (c confirmation) changesAnswer(ctx context.Context, s slot, inputs map[string]string, known []slot) bool {
	echo := echoesOf(c.version)
	run := func(variant *skill.Skill) verify.Verdict { return echo.removed(c.run(ctx, variant, inputs)) }
	madeUp := func() string { return skill.Input{Type: skill.TypeString}.Nonsense("") }
	first := run(s.without())
	if first.Code == verify.CodeNotOffered {
		return c.isSearchedFor(s)
	}
	with := run(c.version)
	if !answered(with) || withinNoise(first, run(s.without()), with) {
		return false
	}
	// A site that repeats its query answers differently to any new name. So the real name must change the answer by
	// more than one made-up name does against another.
	if s.named != nil && withinNoise(run(s.named(madeUp())), run(s.named(madeUp())), run(c.version)) {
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
		// Send the value under the known parameter's name. The same answer means that the two names are one parameter.
		// The exception is an empty answer when the known parameter carries a required input: a search for a filter's
		// value finds nothing too, and that does not show that the two are related.
		carriesRequired := slices.ContainsFunc(required(c.version), func(in skill.Input) bool {
			return slices.Contains(other.inputs, in.Name)
		})
		if (with.Status == verify.Passed || !carriesRequired) && withinNoise(with, run(c.version), run(s.named(other.name))) {
			return false
		}
	}
	return ctx.Err() == nil
}

// isSearchedFor confirms a slot without a request, for when the market may not leave the slot out. It applies only to a
// new skill whose one required input goes in this slot alone, and only if every record of the answer holds that input's
// value.
func (c confirmation) isSearchedFor(s slot) bool {
	requiredInputs, uses := required(c.version), 0
	if c.current != nil || len(requiredInputs) != 1 || !slices.Equal(s.inputs, []string{requiredInputs[0].Name}) {
		return false
	}
	for i := range c.version.Steps {
		for _, other := range slotsOf(c.version, i) {
			if slices.Contains(other.inputs, requiredInputs[0].Name) {
				uses++
			}
		}
	}
	answered := verify.Verdict{Status: verify.Passed, Answer: c.answer}
	return uses == 1 && verify.AnswersAsSearch(answered, requiredOf(c.version, c.probe))
}

func answered(v verify.Verdict) bool { return v.Status == verify.Passed || v.Code == verify.CodeEmpty }

// withinNoise reports whether v differs from two runs of one request, first and again, by no more than those differ
// from each other. When a run is unreliable, it reports true, so that doubt confirms nothing.
func withinNoise(first, again, v verify.Verdict) bool {
	switch {
	case first.Code != again.Code, slices.ContainsFunc([]verify.Verdict{first, again, v}, isUnreliable):
		return true
	case first.Code != v.Code:
		return false
	default:
		return v.Status != verify.Passed || verify.NewBaseline(first.Answer, again.Answer).Same(v.Answer)
	}
}

func isUnreliable(v verify.Verdict) bool {
	return v.NoRead() || slices.Contains([]replay.Code{
		replay.CodeTimeout, replay.CodeUnreachable, replay.CodeCancelled, replay.CodeInvalidSkill, verify.CodeNotOffered,
	}, v.Code)
}
