package treasury

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// A Shortage says why due payouts wait, as of the last round of payouts.
type Shortage struct {
	// ShortBy is what must be moved to the hot wallet for them all to go out.
	ShortBy usdc.Amount `json:"hot_short_by"`
	// OverLimit is the payouts that wait for room in the signer's daily limit.
	OverLimit usdc.Amount `json:"over_daily_limit"`
}

// ReadShortage returns the zero Shortage while no payout waits.
func ReadShortage(ctx context.Context, db ledger.Querier) (Shortage, error) {
	rows, _ := db.Query(ctx, `
		SELECT CASE WHEN bool_or(waits_for = 'funds') THEN (SELECT short_by FROM treasury) ELSE 0 END,
			coalesce(sum(amount) FILTER (WHERE waits_for = 'limit'), 0)::bigint
		FROM payouts WHERE state = 'due'`)
	shortage, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Shortage])
	if err != nil {
		return shortage, fmt.Errorf("read why payouts wait: %w", err)
	}
	return shortage, nil
}
