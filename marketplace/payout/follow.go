package payout

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// expiryMargin is in blocks. A cluster takes a transaction one block past the height that its RPC calls the last.
const expiryMargin = 10

// A batch is a signed transaction whose outcome is not final yet.
type batch struct {
	Signature   string
	Transaction []byte
	// SignedSlot is no later than any slot that could hold it.
	SignedSlot      int64
	LastValidHeight int64
}

func (s *Service) followBatches(ctx context.Context, final chain.Position) error {
	rows, _ := s.DB.Query(ctx, `
		SELECT signature, transaction, signed_slot, last_valid_height FROM payout_batches WHERE state = 'sending' ORDER BY signed_at`)
	sending, err := pgx.CollectRows(rows, pgx.RowToStructByPos[batch])
	if err != nil {
		return fmt.Errorf("list batches: %w", err)
	}
	for _, b := range sending {
		if failure := s.follow(ctx, b, final); failure != nil {
			err = errors.Join(err, fmt.Errorf("follow batch %s: %w", b.Signature, failure))
		}
	}
	return err
}

// follow needs final to have been read before it is called: only absence that
// is seen after the blockhash expired proves that a batch will never land.
func (s *Service) follow(ctx context.Context, b batch, final chain.Position) error {
	signature, err := chain.ParseTxID(b.Signature)
	if err != nil {
		return err
	}
	landed, err := s.Chain.Transaction(ctx, signature, chain.Finalized)
	switch {
	case err == nil && landed.Failed:
		return s.reopen(ctx, b, "failed", &landed.Slot, landed.FeeLamports)
	case err == nil:
		return s.bookPaid(ctx, landed)
	case !errors.Is(err, chain.ErrNotSeen):
		return err
	}
	absent, err := s.Chain.Absent(ctx, signature, b.SignedSlot, final.Slot)
	if err != nil || !absent {
		return err
	}
	if final.Height > b.LastValidHeight+expiryMargin {
		// A node with a gap in its ledger also answers null, so the treasury's
		// history is asked too. If it has the batch, this books it as paid.
		if err := s.reconcileThrough(ctx, final.Slot); err != nil {
			return err
		}
		return s.reopen(ctx, b, "expired", nil, 0)
	}
	return s.Chain.Send(ctx, b.Transaction)
}

// reopen makes due again the payouts of a batch that moved nothing. The first
// retries go at once; later ones wait longer each time, up to about an hour.
func (s *Service) reopen(ctx context.Context, b batch, state string, slot *int64, feeLamports int64) error {
	_, err := s.DB.Exec(ctx, `
		WITH ended AS (
			UPDATE payout_batches SET state = $2, slot = $3, fee_lamports = $4
			WHERE signature = $1 AND state = 'sending' RETURNING signature
		)
		UPDATE payouts SET state = 'due', batch = NULL, opening_charge = 0, reason = 'its last transaction ' || $2,
			due_at = $5::timestamptz + interval '1 minute' * (2 ^ least(greatest(attempts - 3, 0), 6) - 1)
		WHERE batch = (SELECT signature FROM ended)`, b.Signature, state, slot, feeLamports, s.Now())
	return err
}

func (s *Service) bookPaid(ctx context.Context, landed chain.Transaction) error {
	signature := landed.Signature.String()
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		var sent, charges usdc.Amount
		err := tx.QueryRow(ctx, `
			WITH ended AS (
				UPDATE payout_batches SET state = 'paid', slot = $2, fee_lamports = $3
				WHERE signature = $1 AND state = 'sending' RETURNING signature, amount
			), paid AS (
				UPDATE payouts SET state = 'paid', reason = '' WHERE batch = (SELECT signature FROM ended)
				RETURNING small_charge + opening_charge AS charges
			)
			SELECT amount, (SELECT sum(charges)::bigint FROM paid) FROM ended`, signature, landed.Slot, landed.FeeLamports).Scan(&sent, &charges)
		if errors.Is(err, pgx.ErrNoRows) {
			// Another replica booked it.
			return nil
		}
		if err != nil {
			return err
		}
		return ledger.Post(ctx, tx, ledger.Entry{Key: accounts.Batch.Key(signature), Kind: "payout", Postings: accounts.Postings(
			ledger.Posting{From: accounts.PayoutsInFlight, To: accounts.Treasury, Amount: sent},
			ledger.Posting{From: accounts.PayoutsInFlight, To: accounts.PayoutCharges, Amount: charges},
		)})
	})
}
