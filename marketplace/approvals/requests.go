package approvals

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Day is the span over which refunds and assignments count as one, so that splitting a large one gains nothing.
const Day = 24 * time.Hour

// Refund refunds a purchase at once and returns nil, or opens an order if that would be large.
func (s *Service) Refund(ctx context.Context, purchase string, by adminlog.By) (*api.Order, error) {
	price, err := s.Sales.RefundOf(ctx, purchase)
	if err != nil {
		return nil, err
	}
	return s.doOrOpen(ctx, &orders.Refund{Purchase: purchase, Amount: price}, price, by)
}

// Assign gives a deposit to owner at once and returns nil, or opens an order if that would be large.
// owner is a wallet's address, or "revenue".
func (s *Service) Assign(ctx context.Context, transaction chain.TxID, owner string, by adminlog.By) (*api.Order, error) {
	if strings.EqualFold(owner, orders.Revenue) {
		owner = orders.Revenue
	} else if _, err := accounts.ParseWallet(owner); err != nil {
		return nil, err
	}
	amount, err := s.stray(ctx, transaction, deposit)
	if err != nil {
		return nil, err
	}
	return s.doOrOpen(ctx, &orders.Assign{Network: s.Network, Deposit: transaction, Amount: amount, To: owner}, amount, by)
}

// WriteOff opens an order to write a loss off.
func (s *Service) WriteOff(ctx context.Context, transaction chain.TxID, by adminlog.By) (api.Order, error) {
	amount, err := s.stray(ctx, transaction, loss)
	if err != nil {
		return api.Order{}, err
	}
	return s.Open(ctx, &orders.WriteOff{Network: s.Network, Loss: transaction, Amount: amount}, by)
}

func (s *Service) doOrOpen(ctx context.Context, action orders.Action, amount usdc.Amount, by adminlog.By) (*api.Order, error) {
	statement, err := s.Statement(ctx)
	if err != nil {
		return nil, err
	}
	treasury, err := statement.On(s.Network)
	if err != nil {
		return nil, err
	}
	if done, err := s.doIfSmall(ctx, action, treasury.Limits.Large-amount, by); done || err != nil {
		return nil, err
	}
	order, err := s.Open(ctx, action, by)
	return &order, err
}

// doIfSmall carries action out unless more than room was refunded and assigned in the last day with no order.
func (s *Service) doIfSmall(ctx context.Context, action orders.Action, room usdc.Amount, by adminlog.By) (done bool, _ error) {
	// Otherwise the action would be logged as an order's, and not count.
	if orderActor.MatchString(by.Actor) {
		return false, nil
	}
	s.counting.Lock()
	defer s.counting.Unlock()
	// This transaction only holds the lock. The action has committed in its own before the next caller adds up the day.
	err := pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('small refunds and assignments'))`); err != nil {
			return err
		}
		var today usdc.Amount
		if err := tx.QueryRow(ctx, `
			SELECT coalesce(sum(amount), 0) FROM admin_log
			JOIN ledger_postings ON entry = CASE action WHEN 'refund' THEN $1 ELSE $2 END || subject
			WHERE action IN ('refund', 'book deposit') AND acted_at > $3 AND actor !~ $4`,
			accounts.Refund.Prefix(), accounts.Stray.Prefix(), s.Now().Add(-Day), orderActor.String()).Scan(&today); err != nil {
			return fmt.Errorf("add up the day's refunds and assignments: %w", err)
		}
		if done = today <= room; !done {
			return nil
		}
		return s.do(ctx, action, by)
	})
	return done, err
}

// Grant opens an order to make wallet an admin. It needs none, and returns nil, for a wallet that the signer lists
// already, and for the first admin of a signer that was started with none.
func (s *Service) Grant(ctx context.Context, wallet chain.Address, by adminlog.By) (*api.Order, error) {
	admins, err := s.admins(ctx)
	if err != nil {
		return nil, err
	}
	if len(admins) > 0 && !slices.Contains(admins, wallet) {
		order, err := s.Open(ctx, &orders.GrantAdmin{Wallet: wallet}, by)
		return &order, err
	}
	if listed, err := s.Admins.Wallets(ctx); err != nil || slices.Contains(listed, wallet) {
		return nil, err
	}
	return nil, s.Admins.Grant(ctx, wallet, by)
}

// Revoke opens an order to remove an admin. A wallet that only the database lists is removed at once, and nil is returned.
func (s *Service) Revoke(ctx context.Context, wallet chain.Address, by adminlog.By) (*api.Order, error) {
	admins, err := s.admins(ctx)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(admins, wallet) {
		return nil, s.Admins.Revoke(ctx, wallet, by)
	}
	order, err := s.Open(ctx, &orders.RevokeAdmin{Wallet: wallet}, by)
	return &order, err
}
