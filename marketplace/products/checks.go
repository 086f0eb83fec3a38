package products

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// A Check is a conclusive check of a skill on one installation of its product.
type Check struct {
	On     Installation
	Passed bool
}

// RecordChecks keeps the latest check of a skill's version on each installation, and forgets those older than lasts.
func RecordChecks(ctx context.Context, tx pgx.Tx, id string, version int, checks []Check, now time.Time, lasts time.Duration) error {
	batch := &pgx.Batch{}
	for _, c := range checks {
		batch.Queue(`
			INSERT INTO installation_checks (skill, version, origin, product_version, passed, checked_at)
			VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (skill, version, origin) DO UPDATE SET (product_version, passed, checked_at) = ($4, $5, $6)`,
			id, version, c.On.Origin, c.On.Version, c.Passed, now)
	}
	batch.Queue(`DELETE FROM installation_checks WHERE skill = $1 AND checked_at < $2`, id, now.Add(-lasts))
	if err := tx.SendBatch(ctx, batch).Close(); err != nil {
		return fmt.Errorf("record the checks of %s on each installation: %w", id, err)
	}
	return nil
}
