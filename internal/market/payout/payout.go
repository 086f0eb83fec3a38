// Package payout sends USDC out of the treasury, and keeps the treasury's
// transfers and the book in step.
//
// A transaction is saved before it is first sent, and a payout is signed again
// only when the chain proves that its last transaction can never land. Every
// step may run twice, and on several replicas at once.
package payout

import (
	"context"
	"errors"
	"fmt"
	"time"

	sol "github.com/gagliardetto/solana-go"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/internal/market/accounts"
	"github.com/wayfare-market/wayfare/internal/market/checkout"
	"github.com/wayfare-market/wayfare/internal/market/fault"
	"github.com/wayfare-market/wayfare/internal/market/policy"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// A Desk takes requests for payouts. It holds no key, and never touches the chain.
type Desk struct {
	DB  *pgxpool.Pool
	Now func() time.Time
}

// A Service pays out of one treasury.
type Service struct {
	Desk
	Chain    *solana.Chain
	Payments *checkout.Store
	Policy   policy.Source
	Treasury sol.PrivateKey
	// FeePayer pays the network fees and rent of payouts. It may be the treasury's key.
	FeePayer sol.PrivateKey
}

// Open ties a new book to the treasury, and refuses any other treasury later.
// What the treasury holds before the book begins goes to suspense.
func (s *Service) Open(ctx context.Context) error {
	network, owner := s.Chain.Network(), s.Treasury.PublicKey()
	holding, err := s.Chain.Holding(ctx, owner)
	if err != nil {
		return err
	}
	if !holding.Exists {
		return fmt.Errorf("the treasury has no USDC account to be paid into: open it with `spl-token create-account %s --owner %s`", network.USDC, owner)
	}
	err = pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `
			INSERT INTO treasury (network, address, fee_payer, opened_slot, reconciled_slot, sound_slot) VALUES ($1, $2, '', $3::bigint + 1, $3, $3)
			ON CONFLICT DO NOTHING`, network.ID, owner.String(), holding.Slot)
		if err == nil && tag.RowsAffected() == 1 && holding.Amount > 0 {
			err = s.bookStray(ctx, tx, Stray{Signature: "opening-balance", Slot: holding.Slot, Amount: holding.Amount}, accounts.Suspense)
		}
		if err != nil {
			return err
		}
		var bookNetwork, bookAddress string
		err = tx.QueryRow(ctx, `UPDATE treasury SET fee_payer = $1 RETURNING network, address`, s.FeePayer.PublicKey().String()).Scan(&bookNetwork, &bookAddress)
		if err == nil && (bookNetwork != network.ID || bookAddress != owner.String()) {
			err = fmt.Errorf("this database is the book of treasury %s on %s, not of %s on %s", bookAddress, bookNetwork, owner, network.ID)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("open the book: %w", err)
	}
	return nil
}

// Pay takes every payout one step further: it settles the batches that were
// sent, then signs and sends what is due.
func (s *Service) Pay(ctx context.Context) error {
	final, err := s.Chain.Tip(ctx, solana.Finalized)
	if err != nil {
		return err
	}
	return errors.Join(s.followBatches(ctx, final), s.sendDue(ctx, final))
}

// Recent lists a wallet's latest payouts, newest first.
func (s Desk) Recent(ctx context.Context, wallet sol.PublicKey) ([]api.Payout, error) {
	return s.list(ctx, `wallet = $1 ORDER BY created_at DESC, id LIMIT 100`, wallet.String())
}

func (s Desk) list(ctx context.Context, condition, value string) ([]api.Payout, error) {
	rows, _ := s.DB.Query(ctx, `
		SELECT id, state, amount, CASE WHEN state = 'returned' THEN 0 ELSE small_charge + opening_charge END,
			coalesce(batch, ''), reason, created_at
		FROM payouts WHERE `+condition, value)
	payouts, err := pgx.CollectRows(rows, pgx.RowToStructByPos[api.Payout])
	if err != nil {
		return nil, fmt.Errorf("list payouts: %w", err)
	}
	return payouts, nil
}

// Freeze stops new batches until Resume. One that was signed may still land.
func (s Desk) Freeze(ctx context.Context, reason string) error {
	if reason == "" {
		return errors.New("freezing payouts needs a reason")
	}
	if _, err := s.DB.Exec(ctx, `UPDATE treasury SET frozen_because = $1`, reason); err != nil {
		return fmt.Errorf("freeze payouts: %w", err)
	}
	return nil
}

// Resume lets payouts go out again, once every loss is booked. An unbooked loss may be a payout that is still listed as due.
func (s Desk) Resume(ctx context.Context) error {
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE treasury SET frozen_because = ''`); err != nil {
			return fmt.Errorf("resume payouts: %w", err)
		}
		var loss *string
		if err := tx.QueryRow(ctx, `SELECT min(signature) FROM stray_transfers WHERE amount < 0 AND NOT resolved`).Scan(&loss); err != nil {
			return fmt.Errorf("resume payouts: %w", err)
		}
		if loss != nil {
			return fault.Conflict.Errorf("payouts stay frozen until the loss in transaction %s is booked", *loss)
		}
		return nil
	})
}
