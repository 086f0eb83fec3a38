package bounty

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/riverqueue/river"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/verify"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Workers lease bounties, and deliver skills for them.
type Workers struct {
	store     store
	jobs      *river.Client[pgx.Tx]
	prober    *verify.Prober
	publisher Publisher
}

const (
	// maxTries is how many leases one worker gets on a bounty. Each failed check tells it a little about the hidden
	// inputs.
	maxTries = 2
	// freeMisses is how many leases in a row may end without a good delivery before the worker must wait for another.
	freeMisses = 2
	// missWindow is how long such a lease counts against its worker, and also the longest wait.
	missWindow = 24 * time.Hour
)

var (
	errSiteLeased = fault.Conflict.Errorf("another worker has this site's lease")
	errOneLease   = fault.Conflict.Errorf("this wallet has the lease of another bounty: deliver or release that first")
	errNoLease    = fault.Conflict.Errorf("this wallet does not have the bounty's lease: it ran out, or was never taken")
)

// TakeLease gives wallet the lease on the bounty and its site, or returns the lease that wallet already has. In both
// cases it first checks that the site still admits agents.
func (w *Workers) TakeLease(ctx context.Context, wallet chain.Address, id string) (api.Lease, error) {
	b, err := read(ctx, w.store.db, id, "")
	if err == nil {
		err = w.requireAgentsAllowed(ctx, b)
	}
	if err == nil {
		// An expired lease on this site, or of this wallet, would block the new one until the Scheduler next runs. End
		// it now.
		err = w.store.advance(ctx, w.jobs, `state IN ('leased', 'checking') AND (site = $2 OR worker = $3)`,
			b.Site, wallet.String())
	}
	if err == nil {
		_, err = w.store.change(ctx, id, func(c *change) error { return c.takeLease(ctx, wallet) })
	}
	if violation, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch violation.ConstraintName {
		case "one_lease_per_site":
			err = errSiteLeased
		case "one_lease_per_worker":
			err = errOneLease
		}
	}
	if err != nil {
		return api.Lease{}, err
	}
	return w.Lease(ctx, wallet, id)
}

func (w *Workers) requireAgentsAllowed(ctx context.Context, b bounty) error {
	if b.State != api.BountyOpen && b.State != api.BountyLeased && b.State != api.BountyChecking {
		return b.wrongState("only an open bounty can be leased")
	}
	start := api.StartURL(b.URL, b.Examples[0])
	if err := sites.RequireListed(ctx, w.store.db, start); err != nil {
		return err
	}
	return requireOpenSite(w.prober.Allows(ctx, start))
}

func (c *change) takeLease(ctx context.Context, wallet chain.Address) error {
	switch {
	case c.heldBy(wallet):
		return nil
	case wallet == c.requester:
		return fault.Forbidden.Errorf("a wallet cannot work on its own bounty")
	case c.State == api.BountyLeased || c.State == api.BountyChecking:
		return errSiteLeased
	case c.State != api.BountyOpen:
		return c.wrongState("only an open bounty can be leased")
	}
	if err := c.requireGoodRecord(ctx, wallet); err != nil {
		return err
	}
	until := c.after(min(c.rules.Lease(), c.Deadline.Sub(c.now)))
	c.lease, c.Worker = c.lease+1, wallet.String()
	if err := c.moveTo(ctx, api.BountyLeased, until, "A worker took the lease."); err != nil {
		return err
	}
	// Read the clock again. Saving the bounty may have waited for the site's previous lease to end, and the two leases
	// must not appear to overlap.
	_, err := c.tx.Exec(ctx, `INSERT INTO bounty_leases (bounty, number, worker, started_at, until) VALUES ($1, $2, $3, $4, $5)`,
		c.ID, c.lease, c.Worker, c.clock(), until)
	return err
}

func (b bounty) heldBy(wallet chain.Address) bool {
	return b.State == api.BountyLeased && b.Worker == wallet.String()
}

// requireGoodRecord refuses a worker that has used up its tries on this bounty, or whose latest leases keep coming to
// nothing.
func (c *change) requireGoodRecord(ctx context.Context, wallet chain.Address) error {
	var tries, misses int
	var held time.Duration
	var last time.Time
	if err := c.tx.QueryRow(ctx, `
		SELECT (SELECT count(*) FROM bounty_leases WHERE bounty = $2 AND worker = $1),
			count(*), coalesce(sum(ended_at - started_at), '0'), coalesce(max(ended_at), $3)
		FROM bounty_leases WHERE worker = $1 AND state IN ('failed', 'released', 'expired')
			AND started_at > coalesce(
				(SELECT max(started_at) FROM bounty_leases WHERE worker = $1 AND state = 'passed' AND started_at > $3), $3)`,
		wallet.String(), c.ID, c.now.Add(-missWindow)).Scan(&tries, &misses, &held, &last); err != nil {
		return fmt.Errorf("read a worker's leases: %w", err)
	}
	if tries >= maxTries {
		return fault.Forbidden.Errorf("this wallet has tried this bounty %d times, which is the most", tries)
	}
	if left := last.Add(waitAfter(misses, held)).Sub(c.now); misses > freeMisses && left > 0 {
		return fault.RateLimited.Errorf("this wallet's last %d leases came to nothing, so it must wait %s for another",
			misses, left.Round(time.Second))
	}
	return nil
}

// waitAfter is how long a worker waits after its misses. The wait grows with the time for which its leases kept other
// workers out, so releasing a lease early costs little.
func waitAfter(misses int, held time.Duration) time.Duration {
	return min(max(time.Duration(misses)*held, time.Minute), missWindow)
}

// ReleaseLease leaves the bounty to other workers.
func (w *Workers) ReleaseLease(ctx context.Context, wallet chain.Address, id string) (api.Lease, error) {
	if _, err := w.store.change(ctx, id, func(c *change) error {
		if !c.heldBy(wallet) {
			return nil
		}
		return c.reopen(ctx, api.LeaseReleased, "", "The worker gave up the lease.")
	}); err != nil {
		return api.Lease{}, err
	}
	return w.Lease(ctx, wallet, id)
}

// Lease returns wallet's latest lease on a bounty.
func (w *Workers) Lease(ctx context.Context, wallet chain.Address, id string) (lease api.Lease, err error) {
	err = w.store.db.QueryRow(ctx, `
		SELECT `+publicColumns+`, lease_state, until, reason FROM bounties, LATERAL (
			SELECT state AS lease_state, until, reason FROM bounty_leases l WHERE bounty = id AND l.worker = $2
			ORDER BY number DESC LIMIT 1) latest
		WHERE id = $1`, id, wallet.String()).
		Scan(append(publicFields(&lease.Bounty), &lease.State, &lease.EndsAt, &lease.Reason)...)
	if errors.Is(err, pgx.ErrNoRows) {
		return lease, fault.NotFound.Errorf("this wallet has had no lease on such a bounty")
	}
	if err != nil {
		return lease, fmt.Errorf("read a lease of bounty %s: %w", id, err)
	}
	return lease, nil
}
