package payout

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
)

// logSubject is what the admin log calls payouts as a whole.
const logSubject = "payouts"

// Freeze stops new batches until Resume. A batch that is already signed may still land.
func (s *Service) Freeze(ctx context.Context, by adminlog.By) error {
	return by.Act(ctx, s.DB, s.Now(), "freeze", logSubject, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE treasury SET frozen_because = $1`, by.Reason); err != nil {
			return fmt.Errorf("freeze payouts: %w", err)
		}
		return nil
	})
}

// Resume lets payouts go out again. It refuses while a loss is not booked, because that loss may be a payout that
// the book still lists as due, and would pay again.
//
// seen is the reason for the freeze as the operator saw it. If it is not empty, a later freeze is not lifted.
func (s *Service) Resume(ctx context.Context, seen string, by adminlog.By) error {
	return by.Act(ctx, s.DB, s.Now(), "resume", logSubject, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `UPDATE treasury SET frozen_because = '' WHERE $1 IN ('', btrim(frozen_because))`, seen)
		if err != nil {
			return fmt.Errorf("resume payouts: %w", err)
		}
		if seen != "" && tag.RowsAffected() == 0 {
			return fault.Conflict.Errorf("payouts have been resumed or frozen again since: look at them again")
		}
		var loss *string
		if err := tx.QueryRow(ctx, `
			SELECT min(signature) FROM stray_transfers WHERE amount < 0 AND NOT resolved`).Scan(&loss); err != nil {
			return fmt.Errorf("resume payouts: %w", err)
		}
		if loss != nil {
			return fault.Conflict.Errorf("payouts stay frozen until the loss in transaction %s is booked", *loss)
		}
		return nil
	})
}

// rescanMargin is some hours of slots. A node that prunes may forget that many before the next reconciliation ends.
const rescanMargin = 50_000

// Rescan makes reconciliation go back to slot, to find a deposit that a node with a gap in its history left out.
func (s *Service) Rescan(ctx context.Context, slot int64, by adminlog.By) error {
	first, err := s.Chain.FirstSlot(ctx)
	if err != nil {
		return err
	}
	return by.Act(ctx, s.DB, s.Now(), "rescan from", fmt.Sprint("slot ", slot), func(tx pgx.Tx) error {
		var opened int64
		if err := tx.QueryRow(ctx, `SELECT opened_slot FROM treasury`).Scan(&opened); err != nil {
			return fmt.Errorf("rescan: %w", err)
		}
		// Reconciliation could never finish from a slot that the node has forgotten, and payouts would wait for ever.
		if first > opened && slot < first+rescanMargin {
			return fault.Invalid.Errorf("the node's history begins at slot %d: rescan from %d or later, or use a node with more",
				first, first+rescanMargin)
		}
		if _, err := tx.Exec(ctx, `
			UPDATE treasury SET reconciled_slot = least(reconciled_slot, greatest($1, opened_slot) - 1)`, slot); err != nil {
			return fmt.Errorf("rescan: %w", err)
		}
		return nil
	})
}

// FrozenBecause is empty while payouts go out.
func (s *Service) FrozenBecause(ctx context.Context) (reason string, err error) {
	if err := s.DB.QueryRow(ctx, `SELECT frozen_because FROM treasury`).Scan(&reason); err != nil {
		return "", fmt.Errorf("read whether payouts are frozen: %w", err)
	}
	return reason, nil
}

// Retry ends the wait of a due payout. A payout that is being sent is left alone, so a retry cannot pay twice.
func (s *Service) Retry(ctx context.Context, id string, by adminlog.By) error {
	return by.Act(ctx, s.DB, s.Now(), "retry payout", id, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `UPDATE payouts SET due_at = least(due_at, $2) WHERE id = $1 AND state = 'due'`, id, s.Now())
		if err != nil {
			return fmt.Errorf("retry payout %s: %w", id, err)
		}
		if tag.RowsAffected() == 0 {
			return fault.Conflict.Errorf(
				"no payout %.80q is due: one that is being sent is signed again only once it can never land", id)
		}
		return nil
	})
}
