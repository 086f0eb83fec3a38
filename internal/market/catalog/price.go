package catalog

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/internal/market/policy"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/pricing"
)

// demandWindow is how long a buyer counts towards a skill's price.
const demandWindow = 30 * 24 * time.Hour

// Reprice sets a skill's price from its row. Whoever changes the row calls it before committing.
func Reprice(ctx context.Context, tx pgx.Tx, id string, current policy.Policy, now time.Time) error {
	var e pricing.Evidence
	var state api.SkillState
	var verifiedAt *time.Time
	if err := tx.QueryRow(ctx, `
		SELECT state, rediscovery, passes, reliability, verified_at, (SELECT count(*) FROM sales WHERE skill = $1 AND sold_at > $2 AND state <> 'refunded')
		FROM skills WHERE id = $1 FOR NO KEY UPDATE`, id, now.Add(-demandWindow)).Scan(&state, &e.Rediscovery, &e.Passes, &e.Reliability, &verifiedAt, &e.Buyers); err != nil {
		return fmt.Errorf("price %s: %w", id, err)
	}
	e.DaysSincePass = DaysSince(verifiedAt, now)
	if state == api.Unverified {
		// Passes of long ago give no confidence, which leaves the lowest price.
		e.Passes = 0
	}
	if _, err := tx.Exec(ctx, `UPDATE skills SET price = $2 WHERE id = $1 AND price <> $2`, id, current.InstallPrice.Price(e).Amount); err != nil {
		return fmt.Errorf("price %s: %w", id, err)
	}
	return nil
}

// DaysSince counts whole days, so that neither a price nor a rank moves by the second.
func DaysSince(verifiedAt *time.Time, now time.Time) float64 {
	if verifiedAt == nil {
		return 0
	}
	return float64(now.Sub(*verifiedAt) / (24 * time.Hour))
}
