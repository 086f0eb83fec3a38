package trust

import (
	"context"
	"errors"
	"runtime/debug"
	"time"

	"github.com/wayfare-market/wayfare/marketplace/products"
	"github.com/wayfare-market/wayfare/marketplace/review/judge"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

const (
	// checksAtOnce is how many checks one sweep runs at the same time, each on a different site.
	checksAtOnce = 32
	// checkTimeout bounds one check, with all its probes and its waits for the market's pacing.
	checkTimeout = 2 * time.Minute
	// lease is how long a check holds its site. It is longer than any check, and frees the site if the replica crashes.
	lease = checkTimeout + time.Minute
	// requeueEvery is how often a running sweep looks for further sites whose skills have fallen due.
	requeueEvery = 10 * time.Second
	// A sweep starts no check when its deadline is nearer than windDown.
	windDown = checkTimeout + 10*time.Second
)

// A result is a finished check.
type result struct {
	claim
	verdict verify.Verdict
	// answer is stored after a pass. If the skill breaks later, a repair must give a similar answer.
	answer judge.Fingerprint
	// installations is empty unless the skill is filed under a product.
	installations []products.Check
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
	requeue := time.NewTicker(requeueEvery)
	defer requeue.Stop()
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
			// A check that a shutdown cut short says nothing about the skill, so it is not recorded. Its lease runs out
			// by itself.
			if ctx.Err() == nil {
				failure = errors.Join(failure, s.record(ctx, done))
			}
		case <-requeue.C:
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
	// Both the skill and the site's answer are untrusted input. A panic that either causes must not end the process,
	// which also moves money.
	defer func() {
		if cause := recover(); cause != nil {
			s.Logger.ErrorContext(ctx, "a check panicked", "skill", c.skill.ID, "cause", cause, "stack", string(debug.Stack()))
			r = result{claim: c, verdict: verify.Verdict{Status: verify.Inconclusive}}
		}
	}()
	parsed, err := skill.Parse(c.skill.Source)
	if err != nil {
		s.Logger.ErrorContext(ctx, "a listed skill cannot be read", "skill", c.skill.ID, "error", err)
		return result{claim: c, verdict: verify.Verdict{Status: verify.Inconclusive, Code: replay.CodeInvalidSkill}}
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	r = result{claim: c, verdict: s.outage.adjust(c.site, s.check(ctx, parsed, c.skill.Probes))}
	if c.skill.Filed {
		r.installations, r.verdict = s.checkInstallations(ctx, parsed, c.skill.Probes, r.verdict)
	}
	r.answer = judge.FingerprintOf(r.verdict.Answer)
	return r
}

func (s *Service) check(ctx context.Context, parsed *skill.Skill, probes []map[string]string) verify.Verdict {
	verdict := s.Checker.Check(ctx, parsed, probes)
	if ctx.Err() != nil && verdict.Status != verify.Passed {
		// The time may have been spent waiting for the market's own pacing, so this is not the skill's failure.
		return verify.Verdict{Status: verify.Inconclusive, Code: replay.CodeCancelled}
	}
	return verdict
}
