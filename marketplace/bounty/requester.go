package bounty

import (
	"context"
	"fmt"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/verify"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Requesters post bounties, and accept or reject what is delivered.
type Requesters struct {
	store  store
	prober *verify.Prober
}

// Cancel refunds an open bounty. If a worker holds the lease, that worker may still deliver: Cancel then only moves the
// deadline to now, so that no other lease follows.
func (r *Requesters) Cancel(ctx context.Context, wallet chain.Address, id string) (api.Bounty, error) {
	return r.store.change(ctx, id, func(c *change) error {
		underWay := c.State == api.BountyLeased || c.State == api.BountyChecking
		switch err := c.requireRequester(wallet); {
		case err != nil:
			return err
		case c.State == api.BountyRefunded, underWay && !c.now.Before(c.Deadline):
			return nil
		case c.State == api.BountyOpen:
			return c.close(ctx, api.BountyRefunded, "The requester cancelled it.")
		case underWay:
			c.Deadline = c.now
			return c.moveTo(ctx, c.State, c.DueAt, "The requester cancelled it, and only this worker may still deliver.")
		default:
			return c.wrongState("only a bounty with no delivery can be cancelled")
		}
	})
}

// Delivered gives the requester the skill that passed the market's check. One that missed an expected answer is
// kept back until it is paid for: otherwise a requester could expect the impossible, and keep both the skill and the fee.
func (r *Requesters) Delivered(ctx context.Context, wallet chain.Address, id string, reads int) (api.Source, error) {
	b, err := deliveryFor(ctx, r.store.db, wallet, id)
	if err != nil {
		return api.Source{}, err
	}
	if err := catalog.RequireReadable("the delivery", b.deliveredFormat(), reads); err != nil {
		return api.Source{}, err
	}
	if b.Fit == api.FitMissed && b.State != api.BountyPaid {
		return api.Source{}, b.wrongState("a delivery that missed an expected answer is handed over only once its worker is paid")
	}
	// The delivery counts as collected only once it is paid for. Before that, the requester may be looking at it
	// without keeping a copy.
	if _, err := r.store.db.Exec(ctx, `UPDATE bounties SET fetched = true, collected = collected OR $2 WHERE id = $1`,
		id, b.State == api.BountyPaid); err != nil {
		return api.Source{}, fmt.Errorf("note that the delivery of bounty %s was fetched: %w", id, err)
	}
	return b.deliveredSource()
}

// Trials shows the requester what the delivery answered in the market's check.
func (r *Requesters) Trials(ctx context.Context, wallet chain.Address, id string) (api.Trials, error) {
	b, err := deliveryFor(ctx, r.store.db, wallet, id)
	if err != nil {
		return api.Trials{}, err
	}
	return api.Trials{Trials: b.trials}, nil
}

// deliveryFor returns requester's bounty, if it has a delivery that passed the market's check and the bounty was not
// refunded.
func deliveryFor(ctx context.Context, db ledger.Querier, requester chain.Address, id string) (bounty, error) {
	b, err := read(ctx, db, id, "")
	if err == nil {
		err = b.requireRequester(requester)
	}
	if err == nil && (b.source == nil || b.State == api.BountyChecking || b.State == api.BountyRefunded) {
		err = b.wrongState("there is no delivery to fetch")
	}
	return b, err
}

// Accept pays the worker, on the requester's word that the delivery does the task. It can also end a dispute that was
// referred to an admin.
func (r *Requesters) Accept(ctx context.Context, wallet chain.Address, id string) (api.Bounty, error) {
	return r.store.change(ctx, id, func(c *change) error {
		if err := c.requireRequester(wallet); err != nil {
			return err
		}
		if c.State != api.BountyDelivered && c.State != api.BountyReferred && c.State != api.BountyPaid {
			return c.wrongState("only a delivery can be accepted")
		}
		if _, err := c.tx.Exec(ctx, `UPDATE bounties SET collected = true WHERE id = $1 AND fetched`, id); err != nil {
			return fmt.Errorf("note that the delivery of bounty %s was collected: %w", id, err)
		}
		if c.State == api.BountyPaid {
			return nil
		}
		return c.close(ctx, api.BountyPaid, "The requester accepted the delivery.")
	})
}
