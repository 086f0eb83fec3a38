package bounty

import (
	"context"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// CheckQueue keeps deliveries from waiting behind the catalogue's reviews.
const CheckQueue = "bounties"

const (
	// checkTime ends before River would give the job up.
	checkTime = 4 * time.Minute
	busyDelay = 5 * time.Second
)

// CheckArgs is the job that runs a delivery. If it is lost, the bounty's due time starts another.
type CheckArgs struct {
	Bounty string `json:"bounty"`
	Lease  int    `json:"lease"`
}

// Kind implements river.JobArgs.
func (CheckArgs) Kind() string { return "check_delivery" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (CheckArgs) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: CheckQueue, MaxAttempts: 3}
}

func (s *Service) startCheck(ctx context.Context, c *change, note string) error {
	if _, err := s.Jobs.InsertTx(ctx, c.tx, CheckArgs{c.ID, c.lease}, nil); err != nil {
		return fmt.Errorf("queue the check of bounty %s: %w", c.ID, err)
	}
	return c.become(ctx, api.BountyChecking, c.after(c.rules.Lease()), note)
}

func (b bounty) awaits(check CheckArgs) bool {
	return b.State == api.BountyChecking && b.lease == check.Lease
}

// Check passes a delivery on to the requester, or opens the bounty again.
func (s *Service) Check(ctx context.Context, job *river.Job[CheckArgs]) error {
	b, err := read(ctx, s.DB, job.Args.Bounty, "")
	if err != nil || !b.awaits(job.Args) {
		return err
	}
	offered, err := skill.Parse(b.source)
	if err != nil {
		return fmt.Errorf("read the delivery of bounty %s: %w", b.ID, err)
	}
	v := s.try(ctx, b, offered)
	if err := ctx.Err(); err != nil {
		return err
	}
	if v.Code == verify.CodeBusy {
		return river.JobSnooze(busyDelay)
	}
	_, err = s.change(ctx, b.ID, func(c *change) error {
		if !c.awaits(job.Args) {
			return nil
		}
		if v.Status != verify.Passed {
			return c.reopen(ctx, api.LeaseFailed, v.Reason, "The delivery failed the market's check.")
		}
		if err := c.setLease(ctx, api.LeasePassed, ""); err != nil {
			return err
		}
		return c.become(ctx, api.BountyDelivered, c.after(c.rules.Silence()), "The delivery passed the publish gate and the hidden inputs.")
	})
	return err
}

// try runs the validators' input too. Otherwise a requester could plant dummies
// with no answer, win the dispute, and have the skill for the rejection fee.
func (s *Service) try(ctx context.Context, b bounty, offered *skill.Skill) verify.Verdict {
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	v := s.Prober.Gate(ctx, offered, b.Examples[b.example])
	example, follows := verify.NewBaseline(v.Answer, v.Answer), false
	for _, inputs := range b.hidden {
		if v.Status != verify.Passed {
			return v
		}
		// The verdict's own reason may quote the input.
		v = s.Prober.Probe(ctx, offered, inputs)
		v.Reason, follows = "the skill works for the example, and not for an input that is hidden", follows || !example.Same(v.Answer)
	}
	if v.Status == verify.Passed && !follows {
		return verify.Verdict{Status: verify.Failed, Code: verify.CodeInputIgnored, Reason: "the hidden inputs get the same answer as the example"}
	}
	return v
}
