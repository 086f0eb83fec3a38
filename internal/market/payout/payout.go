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

	"github.com/wayfare-market/wayfare/internal/market/checkout"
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
func (s *Service) Open(ctx context.Context) error {
	first, err := s.Chain.FirstSlot(ctx)
	if err != nil {
		return err
	}
	network, address := s.Chain.Network().ID, s.Treasury.PublicKey().String()
	if _, err := s.DB.Exec(ctx, `
		INSERT INTO treasury (network, address, opened_slot, reconciled_slot, fee_payer) VALUES ($1, $2, $3, $3::bigint - 1, $4)
		ON CONFLICT (only_row) DO UPDATE SET fee_payer = $4 WHERE treasury.network = $1 AND treasury.address = $2`,
		network, address, first, s.FeePayer.PublicKey().String()); err != nil {
		return fmt.Errorf("open the book: %w", err)
	}
	var bookNetwork, bookAddress string
	if err := s.DB.QueryRow(ctx, `SELECT network, address FROM treasury`).Scan(&bookNetwork, &bookAddress); err != nil {
		return fmt.Errorf("open the book: %w", err)
	}
	if bookNetwork != network || bookAddress != address {
		return fmt.Errorf("this database is the book of treasury %s on %s, not of %s on %s", bookAddress, bookNetwork, address, network)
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
	return s.setFrozen(ctx, reason)
}

// Resume lets payouts go out again.
func (s Desk) Resume(ctx context.Context) error { return s.setFrozen(ctx, "") }

func (s Desk) setFrozen(ctx context.Context, reason string) error {
	if _, err := s.DB.Exec(ctx, `UPDATE treasury SET frozen_because = $1`, reason); err != nil {
		return fmt.Errorf("freeze or resume payouts: %w", err)
	}
	return nil
}
