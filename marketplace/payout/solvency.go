package payout

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// requireNoUnknownLoss is the last check before anything is signed. It looks at
// the blocks that are not final yet too, and at the treasury's balance, which a
// gap in a node's history cannot hide.
func (s *Service) requireNoUnknownLoss(ctx context.Context, final chain.Position) error {
	if err := s.reconcileThrough(ctx, final.Slot); err != nil {
		return err
	}
	holding, err := s.Chain.Holding(ctx, s.Treasury)
	if err != nil {
		return err
	}
	// A payout is reopened only once reconciliation has passed its expiry, so the balance must be at least that new.
	reopenedThrough, err := s.reconciledSlot(ctx)
	if err != nil {
		return err
	}
	if holding.Slot < reopenedThrough {
		return fmt.Errorf("payouts wait: the node is at slot %d, behind the book's %d", holding.Slot, reopenedThrough)
	}
	var signatures []string
	var changes []usdc.Amount
	if err := s.eachUnbooked(ctx, reopenedThrough, holding.Slot, func(landed chain.Transaction, change usdc.Amount) error {
		signatures, changes = append(signatures, landed.Signature.String()), append(changes, change)
		if change >= 0 {
			return nil
		}
		if ours, err := s.isLiveBatch(ctx, landed); ours || err != nil {
			return err
		}
		return fmt.Errorf("payouts wait: %s", describeLoss(landed.Signature.String(), change))
	}); err != nil {
		return err
	}
	expected, err := s.expectedAt(ctx, holding.Slot, signatures, changes)
	if err != nil {
		return err
	}
	if expected <= holding.Amount {
		_, err := s.DB.Exec(ctx, `UPDATE treasury SET sound_slot = greatest(sound_slot, $1)`, reopenedThrough)
		return err
	}
	// Reconciliation missed a loss. A node with the whole history will find it next time.
	if _, err := s.DB.Exec(ctx, `UPDATE treasury SET reconciled_slot = least(reconciled_slot, sound_slot)`); err != nil {
		return err
	}
	return fmt.Errorf("payouts wait: the treasury holds %s less than the book says", expected-holding.Amount)
}

// expectedAt is what the treasury should hold at slot, given the transfers up to
// then that were not booked a moment ago. A loss that froze payouts counts as known.
func (s *Service) expectedAt(ctx context.Context, slot int64, signatures []string, changes []usdc.Amount) (expected usdc.Amount, err error) {
	err = pgx.BeginTxFunc(ctx, s.DB, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) error {
		book, err := ledger.Balances(ctx, tx, accounts.Treasury)
		if err != nil {
			return err
		}
		return tx.QueryRow(ctx, `
			SELECT $4::bigint - (SELECT coalesce(sum(amount), 0) FROM payments WHERE slot > $1)
				+ (SELECT coalesce(sum(amount), 0) FROM payout_batches WHERE state = 'paid' AND slot > $1)
				- (SELECT coalesce(sum(amount), 0) FROM stray_transfers WHERE slot > $1 AND (amount > 0 OR resolved))
				+ (SELECT coalesce(sum(amount), 0) FROM stray_transfers WHERE slot <= $1 AND amount < 0 AND NOT resolved)
				+ (SELECT coalesce(sum(change), 0) FROM unnest($2::text[], $3::bigint[]) AS seen (signature, change) WHERE `+seenIsUnbooked+`)`,
			slot, signatures, changes, book[0]).Scan(&expected)
	})
	return expected, err
}
