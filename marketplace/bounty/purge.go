package bounty

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// EraseDelivery removes a closed bounty's delivered skill, its trials, and the reasons why its worker's earlier
// deliveries failed. It keeps the skill's digest, which the validators' verdicts are signed over.
func EraseDelivery(ctx context.Context, tx pgx.Tx, id string) error {
	b, err := read(ctx, tx, id, `FOR NO KEY UPDATE`)
	if err != nil {
		return err
	}
	delivered, err := b.deliveredSource()
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `
		WITH tries AS (UPDATE bounty_leases SET reason = '' WHERE bounty = $1 AND worker = $2)
		UPDATE bounties SET source = NULL, route = '', trials = '[]', purged_digest = $3, due_at = NULL WHERE id = $1`,
		id, b.Worker, delivered.Digest); err != nil {
		return fmt.Errorf("erase the delivery of bounty %s: %w", id, err)
	}
	return nil
}
