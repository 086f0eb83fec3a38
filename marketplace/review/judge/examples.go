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

// This file decides which of the publishers' example inputs may be sent through which skill. To vouch for an input is
// to tell the session that a publisher gave it for that request. The session treats every other value as the market's
// own, and sends it only where the site's pages offer a search, a filter or a link.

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

// vouchForVersion lets a version of the target run with the listed probe and with the submission's, since both were
// given for the same task.
func (r *reviewer) vouchForVersion(version *skill.Skill) {
	r.site.Vouch(version, r.target.Probe)
	r.site.Vouch(version, r.Probe)
}

// vouchForAlias lets the contributor's example for a new optional input be sent under the name of a known parameter.
// That is how the review finds out that the new parameter is only a second name for the known one, which must not earn
// as a new parameter would.
func (c confirmation) vouchForAlias(fresh, known slot, inputs map[string]string) {
	isContributed := func(name string) bool {
		value, given := c.Probe[name]
		return given && value == inputs[name] && !hasInput(c.current, name)
	}
	if c.current != nil && len(fresh.inputs) == 1 && isContributed(fresh.inputs[0]) {
		c.site.Vouch(fresh.named(known.name), inputs)
	}
}

// vouchForComparison lets a listed skill run with the submission's example, if there is evidence that the two do the
// same thing: they make the same request in two spellings, or both answer as a search does and with similar records.
// The submission never gets the listed skill's example in this way, since less is known about what it does.
func (r *reviewer) vouchForComparison(
	ctx context.Context, l Listed, next Submission, inputs map[string]string, gate verify.Verdict,
) {
	bothSearch := func() bool {
		if !verify.AnswersAsSearch(gate, requiredOf(next.Skill, next.Probe)) {
			return false
		}
		theirs := r.run(ctx, l.Skill, l.Probe)
		return verify.AnswersAsSearch(theirs, l.Probe) && shareFields(gate, theirs)
	}
	if isSameRequest(l.Skill, next.Skill) || bothSearch() {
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

// spelling matches the parts that a path may gain or lose and still be the same route, such as /api, /v2 and .json.
var spelling = regexp.MustCompile(`^(/api|/v\d+)+|/+$|\.json$`)

// isSameRequest reports whether next's last step makes the same request as listed's. It may spell the path in another
// way, and send more parameters.
func isSameRequest(listed, next *skill.Skill) bool {
	theirs, ours := listed.Steps[len(listed.Steps)-1], next.Steps[len(next.Steps)-1]
	plain := func(step skill.Step) string {
		path := spelling.ReplaceAllString(strings.ToLower(step.Path), "")
		return step.Method + " " + step.Origin + path + " " + step.Operation()
	}
	isMissing := func(pair skill.Pair) bool {
		isOptional := slices.ContainsFunc(listed.Inputs, func(in skill.Input) bool {
			return !in.Required && slices.Contains(inputsIn(pair.Value), in.Name)
		})
		return !isOptional && !slices.ContainsFunc(ours.Query, func(own skill.Pair) bool {
			return strings.EqualFold(own.Name, pair.Name) && strings.TrimSpace(own.Value) == strings.TrimSpace(pair.Value)
		})
	}
	return plain(theirs) == plain(ours) && !slices.ContainsFunc(theirs.Query, isMissing)
}
