package payout

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/treasury"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Funds is the hot money that payouts can draw on.
type Funds struct {
	Treasury
	// Available is what the active address holds, less what is signed and has not landed yet.
	Available usdc.Amount
	// Retired is what is still to be moved to it from earlier keys.
	Retired usdc.Amount
}

// RequireNoUnknownLoss fails if money has left the treasury without the book knowing. It is the last check before
// anything is signed. Beyond reconciling up to finalSlot, it reads the blocks that are not final yet, and compares
// the treasury's balance with the book: a gap in a node's history can hide a transaction, but not its effect on that.
func (r *Reconciler) RequireNoUnknownLoss(ctx context.Context, finalSlot int64) (Funds, error) {
	if err := r.ReconcileThrough(ctx, finalSlot); err != nil {
		return Funds{}, err
	}
	t, err := r.Treasury.Follow(ctx)
	if err != nil {
		return Funds{}, err
	}
	holdings, err := t.Set.Holdings(ctx)
	if err != nil {
		return Funds{}, err
	}
	// A payout becomes due again only after reconciliation has passed its batch's expiry. A balance from before that
	// slot would not show whether the batch landed after all.
	reopenedThrough, err := reconciledSlot(ctx, r.DB)
	if err != nil {
		return Funds{}, err
	}
	if holdings.Slot < reopenedThrough {
		return Funds{}, fmt.Errorf("payouts wait: the node is at slot %d, behind the book's %d", holdings.Slot, reopenedThrough)
	}
	recent, err := r.requireNoRecentLoss(ctx, t.Set, reopenedThrough, holdings.Slot)
	if err != nil {
		return Funds{}, err
	}
	expected, leaving, err := r.expectedAt(ctx, holdings.Slot, recent)
	if err != nil {
		return Funds{}, err
	}
	if expected > holdings.Total() {
		// Reconciliation has missed a loss. Go back to the last slot at which book and chain agreed, so that a node
		// with the whole history finds the loss next time.
		if _, err := r.DB.Exec(ctx, `UPDATE treasury SET reconciled_slot = least(reconciled_slot, sound_slot)`); err != nil {
			return Funds{}, err
		}
		return Funds{}, fmt.Errorf("payouts wait: the treasury holds %s less than the book says", expected-holdings.Total())
	}
	_, err = r.DB.Exec(ctx, `UPDATE treasury SET sound_slot = greatest(sound_slot, $1)`, reopenedThrough)
	active := holdings.Of[t.Address].Amount
	return Funds{Treasury: t, Available: active - leaving, Retired: holdings.Hot - active}, err
}

// recentTransfers are transactions that are not final yet, and what the whole treasury gained by each.
type recentTransfers struct {
	signatures []string
	changes    []usdc.Amount
}

func (r *Reconciler) requireNoRecentLoss(
	ctx context.Context, set treasury.Set, reconciled, last int64,
) (recent recentTransfers, err error) {
	err = r.eachUnbooked(ctx, set, reconciled, last, func(landed chain.Transaction) error {
		change := set.EffectOf(landed).Total()
		recent.signatures, recent.changes = append(recent.signatures, landed.Signature.String()), append(recent.changes, change)
		if change >= 0 {
			return nil
		}
		if sent, err := r.sentInBatch(ctx, landed); change+sent >= 0 || err != nil {
			return err
		}
		return fmt.Errorf("payouts wait: %s", describeLoss(landed.Signature.String(), change))
	})
	return recent, err
}

// expectedAt is what the treasury should hold at slot, and leaving is what was signed to leave the hot addresses but
// had not by then. Whatever of recent has been booked since is counted once. A loss that froze payouts counts as known.
func (r *Reconciler) expectedAt(
	ctx context.Context, slot int64, recent recentTransfers,
) (expected, leaving usdc.Amount, err error) {
	err = pgx.BeginTxFunc(ctx, r.DB, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) error {
		book, err := ledger.Balances(ctx, tx, accounts.Treasury, accounts.Cold)
		if err != nil {
			return err
		}
		// The recent transactions count by what the chain shows, in place of whatever the book has of them.
		return tx.QueryRow(ctx, `
			WITH seen AS (SELECT * FROM unnest($2::text[], $3::bigint[]) AS seen (signature, change))
			SELECT $4::bigint - (SELECT coalesce(sum(amount), 0) FROM `+treasury.Booked+` WHERE slot > $1)
				- (SELECT coalesce(sum(amount), 0) FROM `+treasury.Booked+` WHERE signature = ANY($2) AND slot <= $1)
				+ (SELECT coalesce(sum(change), 0) FROM seen)
				+ (SELECT coalesce(sum(amount), 0) FROM stray_transfers
					WHERE slot <= $1 AND amount < 0 AND NOT resolved AND signature NOT IN (SELECT signature FROM seen)),
				(SELECT coalesce(sum(amount), 0) FROM (
					SELECT signature, amount FROM payout_batches WHERE state = 'sending'
					UNION ALL SELECT signature, amount FROM treasury_moves m WHERE state = 'sending' AND kind = 'sweep'
						AND NOT EXISTS (SELECT FROM cold_transfers WHERE signature = m.signature)) signed
				WHERE signature NOT IN (SELECT signature FROM seen))`,
			slot, recent.signatures, recent.changes, book[0]+book[1]).Scan(&expected, &leaving)
	})
	return expected, leaving, err
}
