package judge

import (
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// clockTime is a time of day, with any ISO date before it. In JSON, it can stand only inside a string.
var clockTime = regexp.MustCompile(`\b(\d{4}-\d\d-\d\d[T ])?\d\d?:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?`)

// findTwin returns a listed skill that answers as the submission does, for the probe of either.
func (r *reviewer) findTwin(ctx context.Context, others []Listed, gate verify.Verdict) *Listed {
	for _, l := range others {
		next := withNamesOf(l.Skill, r.Submission)
		if !l.Runnable || l.State == api.SkillTakenDown || l.State == api.SkillWithdrawn || !takesRequired(next.Skill, l.Skill) {
			continue
		}
		own := requiredOf(next.Skill, next.Probe)
		listed := overlay(own, l.Probe)
		mine := overlay(l.Probe, own)
		r.vouchForComparison(ctx, l, next, mine, gate)
		if r.isTwin(ctx, l, next.Skill, listed) || !maps.Equal(mine, listed) && r.isTwin(ctx, l, next.Skill, mine) {
			return &l
		}
	}
	return nil
}

// takesRequired reports whether s takes every input that other requires.
func takesRequired(s, other *skill.Skill) bool {
	return !slices.ContainsFunc(required(other), func(in skill.Input) bool { return !takes(s, in.Name) })
}

func requiredOf(s *skill.Skill, inputs map[string]string) map[string]string {
	kept := map[string]string{}
	for _, in := range required(s) {
		kept[in.Name] = inputs[in.Name]
	}
	return kept
}

func (r *reviewer) isTwin(ctx context.Context, l Listed, next *skill.Skill, inputs map[string]string) bool {
	mine := r.run(ctx, next, inputs)
	if mine.Status != verify.Passed {
		return false
	}
	theirs := r.run(ctx, l.Skill, inputs)
	mineAgain := r.run(ctx, next, inputs)
	ours := steadyWords(mine, mineAgain)
	// Two small answers may agree by chance.
	if !sameOutcomeRoute(l.Skill, next) && (!ours.telling() || !l.Answer.telling()) {
		return false
	}
	if theirs.Status != verify.Passed {
		// The listed answer may be hours old, so what a clock says is no difference.
		timeless := verify.Verdict{Answer: clockTime.ReplaceAll(mine.Answer, nil)}
		return steadyWords(timeless, mineAgain).shareIn(l.Answer) >= sameShare && l.Answer.shareIn(FingerprintOf(mine.Answer)) >= resemblance
	}
	runs := twinRuns{mine, mineAgain, theirs, r.run(ctx, l.Skill, inputs)}
	echo := echoesOf(next, l.Skill)
	plain := runs.each(echo.removed)
	// To narrow an answer by an input of one's own is another outcome, and so is to pick rows from a response.
	mayNarrow := takesRequired(l.Skill, next)
	picksRows := len(l.Skill.Outcome.From.Where)+len(next.Outcome.From.Where) > 0
	isSlice := plain.isSlice(mayNarrow) || !picksRows && runs.responses(echo).isSlice(mayNarrow)
	if !isSlice && !runs.agree(mayNarrow) && !plain.agree(mayNarrow) && (picksRows || !runs.responses(echo).same()) {
		return false
	}
	if runs.sameWords() || plain.sameWords() || !areTwoTasks(l.Skill, next) {
		return true
	}
	submitted, listed := side{next, mine, mineAgain}, side{l.Skill, theirs, runs.theirsAgain}
	return !r.choosesRows(ctx, submitted, listed, inputs, isSlice) && !r.choosesRows(ctx, listed, submitted, inputs, isSlice)
}

// twinRuns are two runs each of a submission and a listed skill.
type twinRuns struct{ mine, mineAgain, theirs, theirsAgain verify.Verdict }

func (t twinRuns) each(change func(verify.Verdict) verify.Verdict) twinRuns {
	return twinRuns{change(t.mine), change(t.mineAgain), change(t.theirs), change(t.theirsAgain)}
}

// responses has, in place of each answer, the JSON that it was taken from.
func (t twinRuns) responses(echo echoes) twinRuns {
	return t.each(func(v verify.Verdict) verify.Verdict { return echo.removed(verify.Verdict{Answer: v.LastBody}) })
}

func (t twinRuns) same() bool {
	return FingerprintOf(t.mine.Answer).telling() && verify.NewBaseline(t.theirs.Answer, t.theirsAgain.Answer).Same(t.mine.Answer)
}

// isSlice reports whether one answer is only the first rows of the other.
func (t twinRuns) isSlice(mayNarrow bool) bool {
	return mayNarrow && verify.NewBaseline(t.mine.Answer, t.mineAgain.Answer).Leads(t.theirs.Answer) ||
		verify.NewBaseline(t.theirs.Answer, t.theirsAgain.Answer).Leads(t.mineAgain.Answer)
}

// agree reports whether the answers have the same words, or one holds the other.
func (t twinRuns) agree(mayNarrow bool) bool {
	ours, listed := steadyWords(t.mine, t.mineAgain), steadyWords(t.theirs, t.theirsAgain)
	return t.sameWords() ||
		ours.shareIn(listed) > 0 && (mayNarrow && holds(t.theirs, t.mine, t.mineAgain) || holds(t.mineAgain, t.theirs, t.theirsAgain))
}

func (t twinRuns) sameWords() bool {
	ours, listed := steadyWords(t.mine, t.mineAgain), steadyWords(t.theirs, t.theirsAgain)
	return min(ours.shareIn(FingerprintOf(t.theirs.Answer)), listed.shareIn(FingerprintOf(t.mineAgain.Answer))) >= sameShare
}

func steadyWords(first, again verify.Verdict) Fingerprint {
	other := FingerprintOf(again.Answer)
	return slices.DeleteFunc(FingerprintOf(first.Answer), func(hash int64) bool { return !slices.Contains(other, hash) })
}

// holds reports whether an answer has everything that two runs of another skill agree on.
func holds(answer, first, again verify.Verdict) bool {
	return answer.Status == verify.Passed && first.Status == verify.Passed && again.Status == verify.Passed &&
		verify.NewBaseline(first.Answer, again.Answer).Within(answer.Answer)
}
