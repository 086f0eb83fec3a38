package payout

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/costs"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A MoveKind is a reason for a transaction within the treasury.
type MoveKind string

// The kinds of move.
const (
	// OpenAccount opens the USDC account of a new address.
	OpenAccount MoveKind = "open"
	// Sweep takes money from the active address to the cold one.
	Sweep MoveKind = "sweep"
	// KeyMove takes money from a retired address to the active one.
	KeyMove MoveKind = "key"
)

var moveFlows = map[MoveKind]costs.Flow{OpenAccount: costs.TreasuryOpening, Sweep: costs.Sweep, KeyMove: costs.KeyMove}

// A Move is a signed transaction of the market's own within the treasury.
type Move struct {
	chain.Batch
	Kind   MoveKind
	Amount usdc.Amount
}

// Moves records the moves on one network, of which at most one is being sent. It books nothing: reconciliation books
// a move by what the chain shows, so a move that the book has forgotten does no harm.
type Moves struct {
	DB      *pgxpool.Pool
	Network string
	Now     func() time.Time
}

// Save records m before it is sent. It returns ErrOvertaken if another move is being sent.
func (ms Moves) Save(ctx context.Context, m Move) error {
	tag, err := ms.DB.Exec(ctx, `
		INSERT INTO treasury_moves (signature, network, kind, amount, transaction, signed_at, signed_slot, last_valid_height)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
		m.Signature, ms.Network, m.Kind, m.Amount, m.Transaction, ms.Now(), m.SignedSlot, m.LastValidHeight)
	if err != nil {
		return fmt.Errorf("save move %s: %w", m.Signature, err)
	}
	if tag.RowsAffected() == 0 {
		return ErrOvertaken
	}
	return nil
}

// Sending returns the move whose outcome is not final yet, if there is one.
func (ms Moves) Sending(ctx context.Context) (m Move, found bool, err error) {
	err = ms.DB.QueryRow(ctx, `
		SELECT signature, transaction, signed_slot, last_valid_height, kind, amount FROM treasury_moves
		WHERE network = $1 AND state = 'sending'`,
		ms.Network).Scan(&m.Signature, &m.Transaction, &m.SignedSlot, &m.LastValidHeight, &m.Kind, &m.Amount)
	if errors.Is(err, pgx.ErrNoRows) {
		return m, false, nil
	}
	if err != nil {
		return m, false, fmt.Errorf("read the move that is being sent: %w", err)
	}
	return m, true, nil
}

// MarkExpired ends a move that can never land.
func (ms Moves) MarkExpired(ctx context.Context, m Move) error {
	_, err := ms.DB.Exec(ctx, `UPDATE treasury_moves SET state = 'expired' WHERE signature = $1 AND state = 'sending'`, m.Signature)
	return err
}

// MarkFinal ends a move whose transaction is in a finalized block, where it may have failed.
func (ms Moves) MarkFinal(ctx context.Context, m Move, landed chain.Transaction) error {
	return pgx.BeginFunc(ctx, ms.DB, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			UPDATE treasury_moves SET state = CASE WHEN $2 THEN 'failed' ELSE 'landed' END
			WHERE signature = $1 AND state = 'sending'`, m.Signature, landed.Failed)
		if err != nil {
			return err
		}
		return costs.Record(ctx, tx, costs.Spent{Network: ms.Network, Flow: moveFlows[m.Kind], Landed: landed, At: ms.Now()})
	})
}

// Demand is what the next move has to allow for.
type Demand struct {
	// Owed is the payouts that are due or being sent, and WaitsForFunds is set if some wait for the hot wallet.
	Owed          usdc.Amount
	WaitsForFunds bool
	// OldestBatchSlot is when the oldest batch that is being sent was signed, or nil.
	OldestBatchSlot *int64
	// Opened, KeyMoves and Failed count the moves of the last 24 hours that cost a fee.
	Opened, KeyMoves, Failed int
}

// Demand reads it from the payouts and the recent moves.
func (ms Moves) Demand(ctx context.Context) (d Demand, err error) {
	err = ms.DB.QueryRow(ctx, `
		SELECT (SELECT coalesce(sum(amount), 0) FROM payouts WHERE state = 'due')
				+ (SELECT coalesce(sum(amount), 0) FROM payouts WHERE state = 'sending'),
			EXISTS (SELECT FROM payouts WHERE state = 'due' AND waits_for = 'funds'),
			(SELECT min(signed_slot) FROM payout_batches WHERE state = 'sending'),
			count(*) FILTER (WHERE kind = 'open'), count(*) FILTER (WHERE kind = 'key'), count(*) FILTER (WHERE state = 'failed')
		FROM treasury_moves WHERE network = $1 AND state <> 'expired' AND signed_at > $2`, ms.Network, ms.Now().Add(-24*time.Hour),
	).Scan(&d.Owed, &d.WaitsForFunds, &d.OldestBatchSlot, &d.Opened, &d.KeyMoves, &d.Failed)
	if err != nil {
		return d, fmt.Errorf("read what the treasury owes: %w", err)
	}
	return d, nil
}

// bookColdTransfer books a sweep, or a refill if toCold is negative.
func bookColdTransfer(ctx context.Context, tx pgx.Tx, network string, landed chain.Transaction, toCold usdc.Amount) error {
	if toCold == 0 {
		return nil
	}
	signature := landed.Signature.String()
	tag, err := tx.Exec(ctx, `
		INSERT INTO cold_transfers (signature, network, slot, amount) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		signature, network, landed.Slot, toCold)
	if err != nil || tag.RowsAffected() == 0 {
		return err
	}
	entry := ledger.Entry{Key: accounts.ColdTransfer.Key(signature), Kind: "sweep", Postings: accounts.ToCold(toCold)}
	if toCold < 0 {
		entry.Kind = "refill"
	}
	return ledger.Post(ctx, tx, entry)
}
