package judge

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// This file says which of the publishers' examples may go into which skill. Anything else that a review
// sends is a value of the market's own, which its session sends only where the site offers it.

func (r *reviewer) vouchForListed(others []Listed) {
	if r.target != nil {
		others = append(slices.Clip(others), *r.target)
	}
	for _, l := range others {
		if l.Runnable {
			r.site.VouchListed(l.Skill, l.Probe)
		}
	}
}

// vouchForVersion lets a version of the target run with the probe of either publisher, since both gave theirs for this one task.
func (r *reviewer) vouchForVersion(version *skill.Skill) {
	r.site.Vouch(version, r.target.Probe)
	r.site.Vouch(version, r.Probe)
}

// vouchForAlias lets a contributor's example for a new optional input of a listed skill be tried under the name
// of a known parameter. Otherwise a second name for that parameter would earn as much as a new one.
func (c confirmation) vouchForAlias(fresh, known slot, inputs map[string]string) {
	isContributed := func(name string) bool {
		value, given := c.Probe[name]
		return given && value == inputs[name] && !takes(c.current, name)
	}
	if c.current != nil && len(fresh.inputs) == 1 && isContributed(fresh.inputs[0]) {
		c.site.Vouch(fresh.named(known.name), inputs)
	}
}

// vouchForComparison lets a listed skill run with a newcomer's example, if there is evidence that the two do
// the same: they make one request in two spellings, or both answer as a search does, with like records.
// The newcomer never gets the listed example in this way, since less is known of what it does.
func (r *reviewer) vouchForComparison(ctx context.Context, l Listed, next Submission, inputs map[string]string, gate verify.Verdict) {
	bothSearch := func() bool {
		if !verify.AnswersAsSearch(gate, requiredOf(next.Skill, next.Probe)) {
			return false
		}
		theirs := r.run(ctx, l.Skill, l.Probe)
		return verify.AnswersAsSearch(theirs, l.Probe) && shareFields(gate, theirs)
	}
	if respelt(l.Skill, next.Skill) || bothSearch() {
		r.site.Vouch(l.Skill, inputs)
		r.site.Vouch(next.Skill, inputs)
	}
}

// shareFields reports whether most of the smaller answer's fields have a name that the other has too.
func shareFields(a, b verify.Verdict) bool {
	names := func(v verify.Verdict) map[string]bool {
		found := map[string]bool{}
		for _, field := range verify.Fields(v.Answer) {
			found[field.Path[strings.LastIndex(field.Path, "/")+1:]] = true
		}
		delete(found, "*")
		return found
	}
	ours, theirs := names(a), names(b)
	fewest := min(len(ours), len(theirs))
	maps.DeleteFunc(ours, func(name string, _ bool) bool { return !theirs[name] })
	return 2*len(ours) > fewest
}

// spelling is what a path may gain or lose, and still be the same route.
var spelling = regexp.MustCompile(`^(/api|/v\d+)+|/+$|\.json$`)

// respelt reports whether next's outcome comes from listed's request, perhaps at another spelling of its path and with more parameters.
func respelt(listed, next *skill.Skill) bool {
	theirs, ours := listed.Steps[len(listed.Steps)-1], next.Steps[len(next.Steps)-1]
	plain := func(step skill.Step) string {
		return step.Method + " " + step.Origin + spelling.ReplaceAllString(strings.ToLower(step.Path), "") + " " + step.Operation()
	}
	isMissing := func(pair skill.Pair) bool {
		isOptional := slices.ContainsFunc(listed.Inputs, func(in skill.Input) bool { return !in.Required && slices.Contains(inputsIn(pair.Value), in.Name) })
		return !isOptional && !slices.ContainsFunc(ours.Query, func(own skill.Pair) bool {
			return strings.EqualFold(own.Name, pair.Name) && strings.TrimSpace(own.Value) == strings.TrimSpace(pair.Value)
		})
	}
	return plain(theirs) == plain(ours) && !slices.ContainsFunc(theirs.Query, isMissing)
}
