package review

import (
	"context"
	"slices"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/verify"
)

// findTwin returns the listed skill whose probe the submission answers in the same way.
func (r *reviewer) findTwin(ctx context.Context, others []Listed) *Listed {
	for _, l := range others {
		if l.Runnable && l.State != api.TakenDown && len(required(l.Skill)) == len(required(r.Skill)) && r.isTwin(ctx, l) {
			return &l
		}
	}
	return nil
}

func (r *reviewer) isTwin(ctx context.Context, l Listed) bool {
	next := adopt(l.Skill, r.Submission).Skill
	mine := r.run(ctx, next, l.Probe)
	if mine.Outcome != verify.Passed {
		return false
	}
	theirs := r.run(ctx, l.Skill, l.Probe)
	mineAgain := r.run(ctx, next, l.Probe)
	ours := steadyWords(mine, mineAgain)
	// Two small answers may agree by chance.
	if !sameOutcomeRoute(l.Skill, next) && (!ours.telling() || !l.Answer.telling()) {
		return false
	}
	if theirs.Outcome != verify.Passed {
		return ours.shareIn(l.Answer) >= sameShare && l.Answer.shareIn(FingerprintOf(mine.Answer)) >= resemblance
	}
	theirsAgain := r.run(ctx, l.Skill, l.Probe)
	listed := steadyWords(theirs, theirsAgain)
	return min(ours.shareIn(FingerprintOf(theirs.Answer)), listed.shareIn(FingerprintOf(mineAgain.Answer))) >= sameShare ||
		ours.shareIn(listed) > 0 && (holds(theirs, mine, mineAgain) || holds(mineAgain, theirs, theirsAgain))
}

func steadyWords(first, again verify.Verdict) Fingerprint {
	other := FingerprintOf(again.Answer)
	return slices.DeleteFunc(FingerprintOf(first.Answer), func(hash int64) bool { return !slices.Contains(other, hash) })
}

// holds reports whether an answer has everything that two runs of another skill agree on.
func holds(answer, first, again verify.Verdict) bool {
	return answer.Outcome == verify.Passed && first.Outcome == verify.Passed && again.Outcome == verify.Passed &&
		verify.NewBaseline(first.Answer, again.Answer).Within(answer.Answer)
}
