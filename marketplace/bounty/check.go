package bounty

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// A Checker runs the jobs that check deliveries against their sites.
type Checker struct {
	store  store
	prober *verify.Prober
}

// CheckQueue is the checks' own River queue, so that deliveries do not wait behind the catalogue's reviews.
const CheckQueue = "bounties"

const (
	// checkTime is shorter than River's timeout for a job.
	checkTime = 4 * time.Minute
	busyDelay = 5 * time.Second
)

// CheckArgs is the job that checks a delivery. If the job is lost, the Scheduler starts another when the bounty falls
// due.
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

func (c *change) startCheck(ctx context.Context, jobs *river.Client[pgx.Tx], note string) error {
	if _, err := jobs.InsertTx(ctx, c.tx, CheckArgs{c.ID, c.lease}, nil); err != nil {
		return fmt.Errorf("queue the check of bounty %s: %w", c.ID, err)
	}
	return c.moveTo(ctx, api.BountyChecking, c.after(c.rules.Lease()), note)
}

func (b bounty) awaits(check CheckArgs) bool {
	return b.State == api.BountyChecking && b.lease == check.Lease
}

// Check runs a delivery against its site. One that passes goes to the requester. If it fails, the bounty opens again.
func (s *Checker) Check(ctx context.Context, job *river.Job[CheckArgs]) error {
	b, err := read(ctx, s.store.db, job.Args.Bounty, "")
	if err != nil || !b.awaits(job.Args) {
		return err
	}
	offered, err := skill.Parse(b.source)
	if err != nil {
		return fmt.Errorf("read the delivery of bounty %s: %w", b.ID, err)
	}
	v := s.runDelivery(ctx, b, offered)
	if err := ctx.Err(); err != nil {
		return err
	}
	if v.Code == verify.CodeBusy {
		return river.JobSnooze(busyDelay)
	}
	_, err = s.store.change(ctx, b.ID, func(c *change) error {
		if !c.awaits(job.Args) {
			return nil
		}
		if v.Status != verify.Passed {
			return c.reopen(ctx, api.LeaseFailed, v.Reason, "The delivery failed the market's check.")
		}
		if err := c.setLease(ctx, api.LeasePassed, ""); err != nil {
			return err
		}
		c.Fit, c.trials = v.fit, v.trials
		note := "The delivery passed the publish gate and the hidden inputs. " + v.fit.Meaning()
		return c.moveTo(ctx, api.BountyDelivered, c.after(c.rules.Silence()), note)
	})
	return err
}

// runDelivery runs the delivered skill with its example and with both hidden inputs, including the one that validators
// would replay. If that one were left out, a requester could plant a dummy input that has no answer, win the dispute,
// and get the skill for just the rejection fee.
func (s *Checker) runDelivery(ctx context.Context, b bounty, offered *skill.Skill) finding {
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	gate := s.prober.Gate(ctx, offered, b.Examples[b.example])
	if gate.Status != verify.Passed {
		return finding{Verdict: gate}
	}
	example, dependsOnInput := verify.NewBaseline(gate.Answer, gate.Answer), false
	var hidden []json.RawMessage
	for _, inputs := range b.hidden {
		v := s.prober.Probe(ctx, offered, inputs)
		if v.Status != verify.Passed {
			// The verdict's own reason may quote the input.
			v.Reason = "the skill works for the example, and not for an input that is hidden"
			return finding{Verdict: v}
		}
		hidden, dependsOnInput = append(hidden, v.Answer), dependsOnInput || !example.Same(v.Answer)
	}
	if !dependsOnInput {
		const reason = "the hidden inputs get the same answer as the example"
		return finding{Verdict: verify.Verdict{Status: verify.Failed, Code: verify.CodeInputIgnored, Reason: reason}}
	}
	return judgeFit(ctx, s.prober, b, offered, gate.Answer, hidden)
}
