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

// RequireNoUnknownLoss fails if money has left the treasury without the book knowing. It is the last check before
// anything is signed. Beyond reconciling up to finalSlot, it reads the blocks that are not final yet, and compares
// the treasury's balance with the book: a gap in a node's history can hide a transaction, but not its effect on that.
func (r *Reconciler) RequireNoUnknownLoss(ctx context.Context, finalSlot int64) error {
	if err := r.ReconcileThrough(ctx, finalSlot); err != nil {
		return err
	}
	holding, err := r.Chain.Holding(ctx, r.Treasury)
	if err != nil {
		return err
	}
	// A payout becomes due again only after reconciliation has passed its batch's expiry. A balance from before that
	// slot would not show whether the batch landed after all.
	reopenedThrough, err := r.reconciledSlot(ctx)
	if err != nil {
		return err
	}
	if holding.Slot < reopenedThrough {
		return fmt.Errorf("payouts wait: the node is at slot %d, behind the book's %d", holding.Slot, reopenedThrough)
	}
	var signatures []string
	var changes []usdc.Amount
	if err := r.eachUnbooked(ctx, reopenedThrough, holding.Slot, func(landed chain.Transaction, change usdc.Amount) error {
		signatures, changes = append(signatures, landed.Signature.String()), append(changes, change)
		if change >= 0 {
			return nil
		}
		if ours, err := r.isLiveBatch(ctx, landed); ours || err != nil {
			return err
		}
		return fmt.Errorf("payouts wait: %s", describeLoss(landed.Signature.String(), change))
	}); err != nil {
		return err
	}
	expected, err := r.expectedAt(ctx, holding.Slot, signatures, changes)
	if err != nil {
		return err
	}
	if expected <= holding.Amount {
		_, err := r.DB.Exec(ctx, `UPDATE treasury SET sound_slot = greatest(sound_slot, $1)`, reopenedThrough)
		return err
	}
	// Reconciliation has missed a loss. Go back to the last slot at which book and chain agreed, so that a node
	// with the whole history finds the loss next time.
	if _, err := r.DB.Exec(ctx, `UPDATE treasury SET reconciled_slot = least(reconciled_slot, sound_slot)`); err != nil {
		return err
	}
	return fmt.Errorf("payouts wait: the treasury holds %s less than the book says", expected-holding.Amount)
}

// expectedAt is what the treasury should hold at slot. signatures and changes are the transfers up to then that the
// caller found unbooked; any that has been booked since is counted once. A loss that froze payouts counts as known.
func (r *Reconciler) expectedAt(
	ctx context.Context, slot int64, signatures []string, changes []usdc.Amount,
) (expected usdc.Amount, err error) {
	err = pgx.BeginTxFunc(ctx, r.DB, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) error {
		book, err := ledger.Balances(ctx, tx, accounts.Treasury)
		if err != nil {
			return err
		}
		return tx.QueryRow(ctx, `
			SELECT $4::bigint - (SELECT coalesce(sum(amount), 0) FROM payments WHERE slot > $1)
				+ (SELECT coalesce(sum(amount), 0) FROM payout_batches WHERE state = 'paid' AND slot > $1)
				- (SELECT coalesce(sum(amount), 0) FROM stray_transfers WHERE slot > $1 AND (amount > 0 OR resolved))
				+ (SELECT coalesce(sum(amount), 0) FROM stray_transfers WHERE slot <= $1 AND amount < 0 AND NOT resolved)
				+ (SELECT coalesce(sum(change), 0) FROM unnest($2::text[], $3::bigint[]) AS seen (signature, change)
					WHERE `+seenIsUnbooked+`)`,
			slot, signatures, changes, book[0]).Scan(&expected)
	})
	return expected, err
}
