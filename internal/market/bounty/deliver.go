package bounty

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	sol "github.com/gagliardetto/solana-go"
	"github.com/riverqueue/river"

	"github.com/wayfare-market/wayfare/internal/market/fault"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// Deliver takes a skill from the holder of the lease, and has it checked. A refusal leaves the lease standing.
func (s *Service) Deliver(ctx context.Context, wallet sol.PublicKey, id string, delivery api.Delivery) (api.Lease, error) {
	b, err := read(ctx, s.DB, id, "")
	if err != nil {
		return api.Lease{}, err
	}
	if b.Worker != wallet.String() {
		return api.Lease{}, errNoLease
	}
	offered, err := s.vetDelivery(ctx, wallet, b, delivery)
	if err != nil {
		return api.Lease{}, err
	}
	source, err := offered.Marshal()
	if err != nil {
		return api.Lease{}, err
	}
	if _, err := s.change(ctx, id, func(c *change) error {
		if c.Worker == wallet.String() && bytes.Equal(c.source, source) {
			return nil
		}
		if !c.heldBy(wallet) {
			return errNoLease
		}
		c.source, c.route, c.example, c.deliveredAt = source, outcomeRoute(offered), delivery.Example, &c.now
		if err := c.setLease(ctx, api.LeaseChecking, ""); err != nil {
			return err
		}
		return s.startCheck(ctx, c, "The worker delivered a skill.")
	}); err != nil {
		return api.Lease{}, err
	}
	return s.Lease(ctx, wallet, id)
}

func outcomeRoute(s *skill.Skill) string { return s.Steps[len(s.Steps)-1].Route().Key() }

func (s *Service) vetDelivery(ctx context.Context, wallet sol.PublicKey, b bounty, delivery api.Delivery) (*skill.Skill, error) {
	offered, err := skill.Parse([]byte(delivery.YAML))
	switch {
	case err != nil:
		return nil, fault.Invalid.Errorf("%v", err)
	case delivery.Example < 0 || delivery.Example >= len(b.Examples):
		return nil, fault.Invalid.Errorf("the example is an index from 0 to %d", len(b.Examples)-1)
	case offered.Site != b.Site:
		return nil, fault.Invalid.Errorf("the bounty is for %s, and the skill for %s", b.Site, offered.Site)
	case offered.Writes() || offered.NeedsLogin():
		return nil, fault.Invalid.Errorf("a bounty takes only a read that needs no login")
	case offered.ID != offered.DerivedID():
		return nil, fault.Invalid.Errorf("the skill's id must be %s", offered.DerivedID())
	}
	names := inputNames(b.Examples[0])
	for _, name := range names {
		if !slices.ContainsFunc(offered.Inputs, func(in skill.Input) bool { return in.Name == name }) {
			return nil, fault.Invalid.Errorf("the skill must take the bounty's inputs, %q", names)
		}
	}
	return offered, s.Catalog.Vet(ctx, wallet, api.PublishRequest{YAML: delivery.YAML, Probe: b.Examples[delivery.Example]})
}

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
	if v.Code == verify.CodeBusy || v.Code == replay.CodeRateLimited {
		return river.JobSnooze(busyDelay)
	}
	_, err = s.change(ctx, b.ID, func(c *change) error {
		if !c.awaits(job.Args) {
			return nil
		}
		if v.Outcome != verify.Passed {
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
	for _, inputs := range b.hidden {
		if v.Outcome != verify.Passed {
			break
		}
		// The verdict's own reason may quote the input.
		v = s.Prober.Probe(ctx, offered, inputs)
		v.Reason = "the skill works for the example, and not for an input that is hidden"
	}
	return v
}
