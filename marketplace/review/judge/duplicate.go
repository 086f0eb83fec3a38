package judge

import (
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// clockTime matches a time of day, with any ISO date before it. In JSON that can occur only inside a string, so
// removing it leaves the JSON valid.
var clockTime = regexp.MustCompile(`\b(\d{4}-\d\d-\d\d[T ])?\d\d?:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?`)

// findDuplicate returns a listed skill that gives the same answer as the submission, for the probe of either, and not by
// coincidence.
func (r *reviewer) findDuplicate(ctx context.Context, others []Listed, gate verify.Verdict) *Listed {
	for _, l := range others {
		next := withNamesOf(l.Skill, r.Submission)
		if !l.Runnable || l.State.Removed() || !r.isOfKind(l) || !hasRequiredInputs(next.Skill, l.Skill) {
			continue
		}
		own := requiredOf(next.Skill, next.Probe)
		listed := overlay(own, l.Probe)
		mine := overlay(l.Probe, own)
		r.vouchForComparison(ctx, l, next, mine, gate)
		agree := r.isDuplicate(ctx, l, next.Skill, listed) || !maps.Equal(mine, listed) && r.isDuplicate(ctx, l, next.Skill, mine)
		if agree && !(likeness{r, l, next.Skill, mine, gate}).isCoincidence(ctx) {
			return &l
		}
	}
	return nil
}

// hasRequiredInputs reports whether s takes every input that other requires.
func hasRequiredInputs(s, other *skill.Skill) bool {
	return !slices.ContainsFunc(required(other), func(in skill.Input) bool { return !hasInput(s, in.Name) })
}

func requiredOf(s *skill.Skill, inputs map[string]string) map[string]string {
	kept := map[string]string{}
	for _, in := range required(s) {
		kept[in.Name] = inputs[in.Name]
	}
	return kept
}

// isDuplicate runs both skills twice with the same inputs, and reports whether they do the same task.
func (r *reviewer) isDuplicate(ctx context.Context, l Listed, next *skill.Skill, inputs map[string]string) bool {
	mine := r.run(ctx, next, inputs)
	if mine.Status != verify.Passed {
		return false
	}
	theirs := r.run(ctx, l.Skill, inputs)
	mineAgain := r.run(ctx, next, inputs)
	ours := stableWords(mine, mineAgain)
	// On different routes, two answers of only a few words may agree by coincidence.
	if !sameOutcomeRoute(l.Skill, next) && (!ours.isDistinctive() || !l.Answer.isDistinctive()) {
		return false
	}
	if theirs.Status != verify.Passed {
		// The listed skill fails now, so compare with the fingerprint of its last pass. That may be hours old, so
		// ignore times of day.
		timeless := verify.Verdict{Answer: clockTime.ReplaceAll(mine.Answer, nil)}
		addsFewWords := stableWords(timeless, mineAgain).shareIn(l.Answer) >= sameShare
		return addsFewWords && l.Answer.shareIn(FingerprintOf(mine.Answer)) >= resemblance
	}
	runs := pairedRuns{mine, mineAgain, theirs, r.run(ctx, l.Skill, inputs)}
	echo := echoesOf(next, l.Skill)
	plain := runs.each(echo.removed)
	// A smaller answer counts as a copy only if the submission requires no further input. One that narrows the answer
	// by an input of its own does another task.
	mayNarrow := hasRequiredInputs(l.Skill, next)
	// Two skills that read the same response are copies too, unless either filters the response's rows.
	picksRows := len(l.Skill.Outcome.From.Where)+len(next.Outcome.From.Where) > 0
	isSlice := plain.isSlice(mayNarrow) || !picksRows && runs.responses(echo).isSlice(mayNarrow)
	overlaps := isSlice || runs.agree(mayNarrow) || plain.agree(mayNarrow)
	if !overlaps && (picksRows || !runs.responses(echo).same()) {
		return false
	}
	if runs.sameWords() || plain.sameWords() || !areTwoTasks(l.Skill, next) {
		return true
	}
	// The answers overlap, but the skills claim different tasks. That claim stands only if a constant really chooses
	// the rows.
	submitted, listed := side{next, mine, mineAgain}, side{l.Skill, theirs, runs.theirsAgain}
	return !r.choosesRows(ctx, submitted, listed, inputs, isSlice) && !r.choosesRows(ctx, listed, submitted, inputs, isSlice)
}

// pairedRuns are two runs each of a submission and a listed skill.
type pairedRuns struct{ mine, mineAgain, theirs, theirsAgain verify.Verdict }

func (t pairedRuns) each(change func(verify.Verdict) verify.Verdict) pairedRuns {
	return pairedRuns{change(t.mine), change(t.mineAgain), change(t.theirs), change(t.theirsAgain)}
}

// responses returns the runs with each answer replaced by the whole JSON response that it was taken from.
func (t pairedRuns) responses(echo echoes) pairedRuns {
	return t.each(func(v verify.Verdict) verify.Verdict { return echo.removed(verify.Verdict{Answer: v.LastBody}) })
}

func (t pairedRuns) same() bool {
	return FingerprintOf(t.mine.Answer).isDistinctive() &&
		verify.NewBaseline(t.theirs.Answer, t.theirsAgain.Answer).Same(t.mine.Answer)
}

// isSlice reports whether one answer is only the first rows of the other.
func (t pairedRuns) isSlice(mayNarrow bool) bool {
	return mayNarrow && verify.NewBaseline(t.mine.Answer, t.mineAgain.Answer).Leads(t.theirs.Answer) ||
		verify.NewBaseline(t.theirs.Answer, t.theirsAgain.Answer).Leads(t.mineAgain.Answer)
}

// agree reports whether the answers have the same words, or one contains the other.
func (t pairedRuns) agree(mayNarrow bool) bool {
	ours, listed := stableWords(t.mine, t.mineAgain), stableWords(t.theirs, t.theirsAgain)
	if t.sameWords() {
		return true
	}
	if ours.shareIn(listed) == 0 {
		return false
	}
	isNarrower := mayNarrow && containsAll(t.theirs, t.mine, t.mineAgain)
	return isNarrower || containsAll(t.mineAgain, t.theirs, t.theirsAgain)
}

func (t pairedRuns) sameWords() bool {
	ours, listed := stableWords(t.mine, t.mineAgain), stableWords(t.theirs, t.theirsAgain)
	return min(ours.shareIn(FingerprintOf(t.theirs.Answer)), listed.shareIn(FingerprintOf(t.mineAgain.Answer))) >= sameShare
}

// stableWords returns the words that two runs of one request have in common.
func stableWords(first, again verify.Verdict) Fingerprint {
	other := FingerprintOf(again.Answer)
	return slices.DeleteFunc(FingerprintOf(first.Answer), func(hash int64) bool { return !slices.Contains(other, hash) })
}

// containsAll reports whether an answer has everything that two runs of another skill agree on.
func containsAll(answer, first, again verify.Verdict) bool {
	return answer.Status == verify.Passed && first.Status == verify.Passed && again.Status == verify.Passed &&
		verify.NewBaseline(first.Answer, again.Answer).Within(answer.Answer)
}
