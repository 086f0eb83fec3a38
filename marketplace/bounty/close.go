package bounty

import (
	"context"
	"fmt"
	"time"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// close ends the bounty. It pays the fee to the worker or returns it to the requester, and pays the validators of any
// dispute.
func (c *change) close(ctx context.Context, state api.BountyState, note string) error {
	escrow := accounts.Escrow.Of(c.requester)
	entry := ledger.Entry{
		Key: accounts.BountyClose.Key(c.ID), Kind: Refunds,
		Postings: []ledger.Posting{{From: escrow, To: accounts.Balance.Of(c.requester), Amount: c.Fee}},
	}
	var listAt *time.Time
	if state == api.BountyPaid {
		worker, err := chain.ParseAddress(c.Worker)
		if err != nil {
			return fmt.Errorf("pay the worker of bounty %s: %w", c.ID, err)
		}
		entry.Kind, entry.Postings[0].To, listAt = Payments, accounts.Earnings.Of(worker), &c.now
	}
	if c.wasDisputed() {
		wages, total, err := c.wages(ctx, escrow)
		if err != nil {
			return err
		}
		if c.rejected {
			wages = append(wages, ledger.Posting{From: escrow, To: accounts.Reserve, Amount: c.RejectionFee - total})
		} else {
			// The requester stayed silent, so there is no rejection fee to pay the validators from. Their wages come
			// out of the bounty's fee whichever party wins, so that neither verdict pays them better.
			entry.Postings[0].Amount -= total
		}
		entry.Postings = accounts.Postings(append(entry.Postings, wages...)...)
	}
	c.closedAt = &c.now
	if err := c.moveTo(ctx, state, listAt, note); err != nil {
		return err
	}
	return ledger.Post(ctx, c.tx, entry)
}

// wages pays a third of the rejection fee to each validator that gave a verdict, whichever verdict it was.
func (c *change) wages(ctx context.Context, escrow ledger.Account) (postings []ledger.Posting, total usdc.Amount, _ error) {
	verdicts, err := verdictsOn(ctx, c.tx, c.ID)
	if err != nil {
		return nil, 0, err
	}
	wage := c.RejectionFee / seats
	for _, v := range verdicts {
		if v.Works == nil {
			continue
		}
		validator, err := chain.ParseAddress(v.Validator)
		if err != nil {
			return nil, 0, fmt.Errorf("pay a validator of bounty %s: %w", c.ID, err)
		}
		postings = append(postings, ledger.Posting{From: escrow, To: accounts.Earnings.Of(validator), Amount: wage})
		total += wage
	}
	return postings, total, nil
}
