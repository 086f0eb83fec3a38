package payout

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// largestPayout is the most that one payout may be requested for. A limit of zero is an operator's brake: payouts are
// then still taken, and wait. With no Stated it sets no bound, and the sender returns a payout that is too large.
func (s *Service) largestPayout(ctx context.Context) (usdc.Amount, error) {
	if s.Stated == nil {
		return math.MaxInt64, nil
	}
	stated, err := s.Stated(ctx)
	return cmp.Or(stated.Limits.LargestPayout(), math.MaxInt64), err
}

// Waiting are the due payouts that a round could not send, by what they wait for.
type Waiting struct {
	ForFunds, ForLimit []string
	// Spare is the hot money that the round left over, which goes towards the payouts that wait for funds.
	Spare usdc.Amount
}

// Wait records why payouts wait, where their payees and the operator see it, and how much the hot wallet lacks.
// They stay due, so the next round tries them again.
func (q Queue) Wait(ctx context.Context, w Waiting) error {
	if len(w.ForFunds)+len(w.ForLimit) == 0 {
		return nil
	}
	// The treasury's row is locked before any payout's, as in SaveBatch.
	err := pgx.BeginFunc(ctx, q.DB, func(tx pgx.Tx) error {
		var short usdc.Amount
		if err := tx.QueryRow(ctx, `
			UPDATE treasury SET short_by = greatest(0, (
				SELECT coalesce(sum(amount - small_charge), 0) FROM payouts
				WHERE state = 'due' AND (waits_for = 'funds' OR id = ANY($1)) AND id <> ALL(coalesce($2::text[], '{}'))) - $3::bigint)
			RETURNING short_by`, w.ForFunds, w.ForLimit, w.Spare).Scan(&short); err != nil {
			return err
		}
		forFunds := fmt.Sprintf("it waits for the operator to move %s to the market's hot wallet", short)
		if short == 0 {
			forFunds = "it waits for money that is on its way to the market's new key"
		}
		const mark = `
			UPDATE payouts SET waits_for = $2, reason = $3 WHERE id = ANY($1) AND state = 'due' AND (waits_for, reason) <> ($2, $3)`
		if _, err := tx.Exec(ctx, mark, w.ForFunds, "funds", forFunds); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, mark, w.ForLimit, "limit", "it waits for room in the limit on what the market pays out in 24 hours")
		return err
	})
	if err != nil {
		return fmt.Errorf("record why payouts wait: %w", err)
	}
	return nil
}
