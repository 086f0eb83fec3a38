package bounty

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
)

// A store changes bounties, each under its row's lock. Every role that changes a bounty does so through it.
type store struct {
	db     *pgxpool.Pool
	policy policy.Source
	now    func() time.Time
}

// A change is a bounty whose row is locked.
type change struct {
	bounty
	tx    pgx.Tx
	clock func() time.Time
	now   time.Time
	rules policy.Bounties
}

// change locks a bounty, runs act, and commits.
func (s store) change(ctx context.Context, id string, act func(*change) error) (changed api.Bounty, _ error) {
	current, err := s.policy.Current(ctx)
	if err != nil {
		return changed, err
	}
	err = pgx.BeginFunc(ctx, s.db, func(tx pgx.Tx) error {
		c, err := s.lock(ctx, tx, id, current.Bounties)
		if err != nil {
			return err
		}
		err = act(c)
		changed = c.Bounty
		return err
	})
	return changed, err
}

// lock locks a bounty, and applies any timeout that has passed.
func (s store) lock(ctx context.Context, tx pgx.Tx, id string, rules policy.Bounties) (*change, error) {
	b, err := read(ctx, tx, id, `FOR NO KEY UPDATE`)
	if err != nil {
		return nil, err
	}
	c := &change{bounty: b, tx: tx, clock: s.now, now: s.now(), rules: rules}
	return c, c.applyTimeout(ctx)
}

func (c *change) due() bool { return c.DueAt != nil && !c.now.Before(*c.DueAt) }

// checkLeases is how long the market has to check a delivery, as a multiple of a lease's length.
const checkLeases = 3

// applyTimeout moves the bounty on, if the time allowed for its state is over.
func (c *change) applyTimeout(ctx context.Context) error {
	switch {
	case !c.due():
		return nil
	case c.State == api.BountyOpen:
		return c.close(ctx, api.BountyRefunded, "Nothing was delivered by the deadline.")
	case c.State == api.BountyLeased:
		return c.reopen(ctx, api.LeaseExpired, "", "The lease ran out.")
	case c.State == api.BountyChecking && c.now.Sub(*c.deliveredAt) >= checkLeases*c.rules.Lease():
		const note = "The market could not check the delivery in time."
		return c.reopen(ctx, api.LeaseUnchecked, note, note)
	case c.State == api.BountyDelivered && c.Fit == api.FitMet:
		return c.close(ctx, api.BountyPaid, "The requester stayed silent, and the delivery had met the expected answers.")
	case c.State == api.BountyDelivered:
		c.unanswered = true
		return c.dispute(ctx, "The requester stayed silent, and nothing has shown that the delivery fits.")
	case c.State == api.BountyDisputed:
		return c.countVerdicts(ctx)
	default:
		return nil
	}
}

// moveTo saves the bounty in a state, and adds a public note to its history. The state times out at due, unless that is
// nil.
func (c *change) moveTo(ctx context.Context, state api.BountyState, due *time.Time, note string) error {
	if _, err := c.tx.Exec(ctx, `INSERT INTO bounty_events (bounty, at, state, worker, note) VALUES ($1, $2, $3, $4, $5)`,
		c.ID, c.now, state, c.Worker, note); err != nil {
		return fmt.Errorf("note a change of bounty %s: %w", c.ID, err)
	}
	if c.State, c.DueAt = state, due; state == api.BountyOpen {
		c.Worker = ""
	}
	if _, err := c.tx.Exec(ctx, `
		UPDATE bounties SET state = $2, deadline = $3, due_at = $4, lease = $5, worker = $6, source = $7,
			route = $8, example = $9, delivered_at = $10, rejected = $11, closed_at = $12,
			fit = $13, trials = $14, unanswered = $15
		WHERE id = $1`, c.ID, c.State, c.Deadline, c.DueAt, c.lease, c.Worker, c.source, c.route, c.example,
		c.deliveredAt, c.rejected, c.closedAt, c.Fit, c.trials, c.unanswered); err != nil {
		return fmt.Errorf("save bounty %s: %w", c.ID, err)
	}
	return nil
}

func (c *change) after(d time.Duration) *time.Time { return new(c.now.Add(d)) }

// setLease changes the state of the bounty's latest lease. reason is shown only to that lease's worker.
func (c *change) setLease(ctx context.Context, state api.LeaseState, reason string) error {
	if _, err := c.tx.Exec(ctx, `
		UPDATE bounty_leases SET state = $3, reason = $4,
			ended_at = CASE $3 WHEN 'checking' THEN NULL WHEN 'expired' THEN until ELSE $5 END
		WHERE bounty = $1 AND number = $2`, c.ID, c.lease, state, reason, c.now); err != nil {
		return fmt.Errorf("save the lease of bounty %s: %w", c.ID, err)
	}
	return nil
}

// reopen ends a lease that gave no good delivery, and opens the bounty to other workers.
func (c *change) reopen(ctx context.Context, outcome api.LeaseState, reason, note string) error {
	if err := c.setLease(ctx, outcome, reason); err != nil {
		return err
	}
	c.source, c.route, c.deliveredAt, c.SiteLeased = nil, "", nil, false
	if err := c.moveTo(ctx, api.BountyOpen, new(c.Deadline), note); err != nil {
		return err
	}
	return c.applyTimeout(ctx)
}
