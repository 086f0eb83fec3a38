package payout

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// logSubject is what the admin log calls payouts as a whole.
const logSubject = "payouts"

// Freeze stops new batches until Resume. One that was signed may still land.
func (s Desk) Freeze(ctx context.Context, by adminlog.By) error {
	return by.Act(ctx, s.DB, s.Now(), "freeze", logSubject, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE treasury SET frozen_because = $1`, by.Reason); err != nil {
			return fmt.Errorf("freeze payouts: %w", err)
		}
		return nil
	})
}

// Resume lets payouts go out again, once every loss is booked. An unbooked loss may be a payout that is still listed as due.
// If seen is not empty, it is the freeze that the operator means to lift, and no other is.
func (s Desk) Resume(ctx context.Context, seen string, by adminlog.By) error {
	return by.Act(ctx, s.DB, s.Now(), "resume", logSubject, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `UPDATE treasury SET frozen_because = '' WHERE $1 IN ('', btrim(frozen_because))`, seen)
		if err != nil {
			return fmt.Errorf("resume payouts: %w", err)
		}
		if seen != "" && tag.RowsAffected() == 0 {
			return fault.Conflict.Errorf("payouts have been resumed or frozen again since: look at them again")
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

// rescanMargin is some hours of slots, which a node may forget before the next reconciliation has ended.
const rescanMargin = 50_000

// Rescan makes reconciliation go back to slot, for a deposit that a node with a gap in its history left out.
func (s Desk) Rescan(ctx context.Context, chain *solana.Chain, slot int64, by adminlog.By) error {
	first, err := chain.FirstSlot(ctx)
	if err != nil {
		return err
	}
	return by.Act(ctx, s.DB, s.Now(), "rescan from", fmt.Sprint("slot ", slot), func(tx pgx.Tx) error {
		var opened int64
		if err := tx.QueryRow(ctx, `SELECT opened_slot FROM treasury`).Scan(&opened); err != nil {
			return fmt.Errorf("rescan: %w", err)
		}
		// From a slot that the node has forgotten, reconciliation would never end, and payouts would wait for it.
		if first > opened && slot < first+rescanMargin {
			return fault.Invalid.Errorf("the node's history begins at slot %d: rescan from %d or later, or use a node with more", first, first+rescanMargin)
		}
		if _, err := tx.Exec(ctx, `UPDATE treasury SET reconciled_slot = least(reconciled_slot, greatest($1, opened_slot) - 1)`, slot); err != nil {
			return fmt.Errorf("rescan: %w", err)
		}
		return nil
	})
}

// FrozenBecause is empty while payouts go out.
func (s Desk) FrozenBecause(ctx context.Context) (reason string, err error) {
	if err := s.DB.QueryRow(ctx, `SELECT frozen_because FROM treasury`).Scan(&reason); err != nil {
		return "", fmt.Errorf("read whether payouts are frozen: %w", err)
	}
	return reason, nil
}

// Retry ends the wait of a due payout. One that is being sent is left to the chain, so a retry cannot pay twice.
func (s Desk) Retry(ctx context.Context, id string, by adminlog.By) error {
	return by.Act(ctx, s.DB, s.Now(), "retry payout", id, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `UPDATE payouts SET due_at = least(due_at, $2) WHERE id = $1 AND state = 'due'`, id, s.Now())
		if err != nil {
			return fmt.Errorf("retry payout %s: %w", id, err)
		}
		if tag.RowsAffected() == 0 {
			return fault.Conflict.Errorf("no payout %.80q is due: one that is being sent is signed again only once it can never land", id)
		}
		return nil
	})
}
