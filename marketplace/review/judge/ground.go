package judge

import (
	"context"
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/fit"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/verify"
	"github.com/wayfare-market/wayfare/verify/readback"
)

// This file has the rules that differ for skills which are run on a proving ground. A read is understood by varying it.
// A write is only ever sent as its publisher gave it, since a delete without one of its parameters may delete everything.

// writes reports whether the submission is a write that the market proves by reading it back.
func (r *reviewer) writes() bool { return readback.In(r.Probe) }

// isOfKind reports whether a listed skill signs in and writes just as the submission does.
func (r *reviewer) isOfKind(l Listed) bool {
	return l.Skill.NeedsLogin() == r.Skill.NeedsLogin() && readback.In(l.Probe) == r.writes()
}

// refuseMoreReach refuses a next version that would do more in a buyer's name than the listed one does.
func (r *reviewer) refuseMoreReach() *Decision {
	current := r.target
	switch {
	case r.Skill.NeedsLogin() && !current.Skill.NeedsLogin():
		return new(reject("it needs a login, which %s does without; publish it as a skill of its own", current.Skill.ID))
	case readback.In(current.Probe) != r.writes():
		return new(reject("only one of it and %s writes; publish it as a skill of its own", current.Skill.ID))
	case r.writes() && r.Wallet != current.Publisher && verify.WritingSteps(r.Skill) > verify.WritingSteps(current.Skill):
		return new(reject("it makes a write that %s does without", current.Skill.ID))
	}
	return nil
}

// copiedWrite returns the listed write that the submission repeats. Their answers say too little to be compared.
func (r *reviewer) copiedWrite(others []Listed) *Listed {
	return first(others, func(l Listed) bool {
		if !l.Runnable || l.State.Removed() || !r.isOfKind(l) {
			return false
		}
		sharesRoute := sameOutcomeRoute(l.Skill, r.Skill) || isSameRequest(l.Skill, r.Skill)
		return identity.SameRequests(l.Skill, r.Skill) || sharesRoute && fit.SameTask(l.Skill.Description, r.Skill.Description)
	})
}

// confirmWrite confirms the lines of step i that the read-back itself bears out: the one slot that carries a fresh value,
// that slot's route, and the outcome's route and fields.
func (c confirmation) confirmWrite(ctx context.Context, i int, a Addition, isNew func(string) bool) (confirmed []string) {
	var carried []string
	for _, s := range slotsOf(c.version, i) {
		if slices.ContainsFunc(s.inputs, c.isReadBack) {
			carried = append(carried, s.line)
		}
	}
	isLast := i == len(c.version.Steps)-1
	route := skill.FactRoute + " " + a.Route
	if isNew(route) && (a.Replaces == "" && (isLast || len(carried) > 0) || a.Replaces != "" && c.routeIsNeeded(ctx, i, a.Replaces)) {
		confirmed = append(confirmed, route)
	}
	if isLast {
		confirmed = append(confirmed, c.fields(isNew)...)
	}
	return append(confirmed, slices.DeleteFunc(slices.Compact(carried), func(line string) bool { return !isNew(line) })...)
}

// isReadBack reports whether an input has a fresh value that reached the site through one slot alone.
func (c confirmation) isReadBack(input string) bool {
	own := readback.FreshIn(map[string]string{input: c.probe[input]})
	inputs, plan := readback.Split(c.probe)
	if c.answer == nil || plan == nil {
		return false
	}
	// A value that the read-back is itself given may only have been repeated.
	given := readback.FreshIn(overlay(plan.Inputs, map[string]string{"@page": plan.Page}))
	appear, vanish := plan.Changes(inputs)
	proved := slices.Concat(appear, vanish)
	if len(proved) > 1 {
		proved = slices.DeleteFunc(proved, func(name string) bool { return slices.Contains(given, name) })
	}
	delete(inputs, input)
	slots := 0
	for i, step := range c.version.Steps {
		for _, s := range slotsOf(c.version, i) {
			if slices.Contains(s.inputs, input) && step.Method != http.MethodGet {
				slots++
			}
		}
	}
	return slots == 1 && slices.ContainsFunc(own, func(name string) bool {
		return slices.Contains(proved, name) && !slices.Contains(readback.FreshIn(inputs), name)
	})
}
