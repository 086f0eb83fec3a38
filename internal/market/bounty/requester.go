package bounty

import (
	"context"

	sol "github.com/gagliardetto/solana-go"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

// Cancel refunds a bounty that is open. During a lease it brings the deadline forward, so that no other lease follows.
func (s *Service) Cancel(ctx context.Context, wallet sol.PublicKey, id string) (api.Bounty, error) {
	return s.change(ctx, id, func(c *change) error {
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
			return c.become(ctx, c.State, c.DueAt, "The requester cancelled it, and only this worker may still deliver.")
		default:
			return c.notIn("only a bounty with no delivery can be cancelled")
		}
	})
}

// Delivered gives the requester the skill that passed the market's check.
func (s *Service) Delivered(ctx context.Context, wallet sol.PublicKey, id string) (api.Source, error) {
	b, err := read(ctx, s.DB, id, "")
	if err == nil {
		err = b.requireRequester(wallet)
	}
	switch {
	case err != nil:
		return api.Source{}, err
	case b.source == nil || b.State == api.BountyChecking || b.State == api.BountyRefunded:
		return api.Source{}, b.notIn("there is no delivery to fetch")
	}
	return b.deliveredSource()
}

// Accept pays the worker. It also ends a dispute, once the validators' turn is over.
func (s *Service) Accept(ctx context.Context, wallet sol.PublicKey, id string) (api.Bounty, error) {
	return s.change(ctx, id, func(c *change) error {
		switch err := c.requireRequester(wallet); {
		case err != nil || c.State == api.BountyPaid:
			return err
		case c.State == api.BountyDelivered, c.State == api.BountyReferred:
			return c.close(ctx, api.BountyPaid, "The requester accepted the delivery.")
		default:
			return c.notIn("only a delivery can be accepted")
		}
	})
}
