package trust

import (
	"context"
	"errors"
	"runtime/debug"
	"time"

	"github.com/wayfare-market/wayfare/marketplace/review/judge"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

const (
	// checksAtOnce is how many sites one sweep waits for together.
	checksAtOnce = 32
	// checkTimeout bounds a check with all its probes, and its waits for the site's rate.
	checkTimeout = 2 * time.Minute
	// lease outlasts a check. After a crash, the site waits that long.
	lease = checkTimeout + time.Minute
	// lookEvery is how often a sweep that is under way looks for skills that have fallen due.
	lookEvery = 10 * time.Second
	// windDown is how long before its deadline a sweep starts its last check.
	windDown = checkTimeout + 10*time.Second
)

// A result is a finished check.
type result struct {
	claim
	verdict verify.Verdict
	// answer is how a repair will be known, should the skill break.
	answer judge.Fingerprint
}

// Sweep checks the skills that are due until none is left, or the deadline of ctx is near.
// Any number of sweeps may run at once. Each does its own database work in one
// goroutine, so it never takes the connections that requests and payments need.
func (s *Service) Sweep(ctx context.Context) error {
	if err := s.rejudge(ctx); err != nil {
		return err
	}
	if err := s.queueSites(ctx); err != nil {
		return err
	}
	look := time.NewTicker(lookEvery)
	defer look.Stop()
	results := make(chan result)
	var failure error
	for running := 0; ; {
		for failure == nil && running < checksAtOnce && hasTime(ctx) {
			var next *claim
			if next, failure = s.claimNext(ctx); next == nil {
				break
			}
			running++
			go func() { results <- s.run(ctx, *next) }()
		}
		if running == 0 {
			return failure
		}
		select {
		case done := <-results:
			running--
			// A check that a shutdown cut short shows nothing, and its lease runs out.
			if ctx.Err() == nil {
				failure = errors.Join(failure, s.record(ctx, done))
			}
		case <-look.C:
			if failure == nil {
				failure = s.queueSites(ctx)
			}
		}
	}
}

func hasTime(ctx context.Context) bool {
	deadline, limited := ctx.Deadline()
	return !limited || time.Until(deadline) > windDown
}

func (s *Service) run(ctx context.Context, c claim) (r result) {
	// Strangers wrote both the skill and the site's answer. Neither may end the process that moves money.
	defer func() {
		if cause := recover(); cause != nil {
			s.Logger.ErrorContext(ctx, "a check panicked", "skill", c.skill.ID, "cause", cause, "stack", string(debug.Stack()))
			r = result{claim: c, verdict: verify.Verdict{Status: verify.Inconclusive}}
		}
	}()
	verdict := s.cutOff.weigh(c.site, s.check(ctx, c))
	return result{c, verdict, judge.FingerprintOf(verdict.Answer)}
}

func (s *Service) check(ctx context.Context, c claim) verify.Verdict {
	parsed, err := skill.Parse(c.skill.Source)
	if err != nil {
		s.Logger.ErrorContext(ctx, "a listed skill cannot be read", "skill", c.skill.ID, "error", err)
		return verify.Verdict{Status: verify.Inconclusive, Code: replay.CodeInvalidSkill}
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	verdict := s.Checker.Check(ctx, parsed, c.skill.Probes)
	if ctx.Err() != nil && verdict.Status != verify.Passed {
		// The time may have gone on the market's own pacing.
		return verify.Verdict{Status: verify.Inconclusive, Code: replay.CodeCancelled}
	}
	return verdict
}
