package approvals

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// check refuses an action that could not be carried out now, before admins sign it and wait. It runs again just before an
// order on the book is carried out, so that the amount which moves is the one that they signed.
func (s *Service) check(ctx context.Context, action orders.Action) error {
	switch action := action.(type) {
	case *orders.TakeRevenue:
		return errors.Join(s.requireNetwork(action.Network), s.checkRevenue(ctx, action))
	case *orders.Refund:
		price, err := s.Sales.RefundOf(ctx, action.Purchase)
		return requireAmount("purchase", price, action.Amount, err)
	case *orders.Assign:
		amount, err := s.stray(ctx, action.Deposit, deposit)
		return errors.Join(s.requireNetwork(action.Network), requireAmount("deposit", amount, action.Amount, err))
	case *orders.WriteOff:
		amount, err := s.stray(ctx, action.Loss, loss)
		// A part may be written off. Only booking it shows whether that is the part which its recipients do not cover.
		amount = min(amount, action.Amount)
		return errors.Join(s.requireNetwork(action.Network), requireAmount("loss", amount, action.Amount, err))
	case *orders.GrantAdmin, *orders.RevokeAdmin:
		admins, err := s.admins(ctx)
		if err == nil {
			_, err = orders.AdminsAfter(admins, action)
		}
		return asFault(fault.Conflict, err)
	}
	return nil
}

func (s *Service) requireNetwork(id string) error {
	if id != s.Network {
		return fault.Invalid.Errorf("the market has no treasury on %s", id)
	}
	return nil
}

func requireAmount(of string, actual, ordered usdc.Amount, err error) error {
	if err == nil && actual != ordered {
		return fault.Invalid.Errorf("the %s is of %s, not %s", of, actual, ordered)
	}
	return err
}

// RevenuePayout is the id of the payout by which revenue is taken under a name.
func RevenuePayout(name string) string { return "revenue-" + name }

func (s *Service) checkRevenue(ctx context.Context, take *orders.TakeRevenue) error {
	statement, err := s.Statement(ctx)
	if err != nil {
		return err
	}
	switch treasury := statement.Treasuries[take.Network]; {
	case treasury == nil:
		return fault.Invalid.Errorf("the signer has no treasury on %s", take.Network)
	case slices.Contains(treasury.Addresses(), take.To):
		return fault.Invalid.Errorf("the treasury cannot pay itself")
	case take.Amount > treasury.Limits.PerPayout:
		return fault.Invalid.Errorf("one payout may be at most %s: take %s in parts", treasury.Limits.PerPayout, take.Amount)
	}
	entry := ledger.Entry{Key: accounts.Payout.Key(RevenuePayout(take.Name)), Kind: "payout-request", Postings: []ledger.Posting{
		{From: accounts.Drawings, To: accounts.PayoutsInFlight, Amount: take.Amount},
	}}
	if entry.Validate() != nil {
		return fault.Invalid.Errorf("%.80q is no name for a payout: use a few letters, digits, dots and dashes", take.Name)
	}
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		taken, err := ledger.Booked(ctx, tx, entry.Key)
		if err != nil {
			return err
		}
		if taken {
			return fault.Conflict.Errorf("that name belongs to another payout")
		}
		return sales.RequireRevenue(ctx, tx, take.Amount)
	})
}

// A strayKind is the word for a stray transfer into the treasury, or out of it.
type strayKind string

const (
	deposit strayKind = "deposit"
	loss    strayKind = "loss"
)

// stray returns the size of a deposit or a loss that still waits.
func (s *Service) stray(ctx context.Context, transaction chain.TxID, kind strayKind) (amount usdc.Amount, _ error) {
	err := s.DB.QueryRow(ctx, `SELECT abs(amount) FROM stray_transfers WHERE signature = $1 AND (amount > 0) = $2 AND NOT resolved`,
		transaction.String(), kind == deposit).Scan(&amount)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, fault.NotFound.Errorf("no %s is waiting under %.100q", kind, transaction)
	}
	if err != nil {
		return 0, fmt.Errorf("read the %s %s: %w", kind, transaction, err)
	}
	return amount, nil
}
