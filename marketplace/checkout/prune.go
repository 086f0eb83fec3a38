package checkout

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// deadRowLasts leaves reconciliation time to find a payment that landed after it was given up.
const deadRowLasts = 90 * 24 * time.Hour

// Prune forgets the answers that can no longer be collected, and old failed payments and revoked keys. None of them is in the book.
func (c *Checkout) Prune(ctx context.Context) error {
	batch := &pgx.Batch{}
	batch.Queue(`DELETE FROM answers WHERE stored_at < $1`, c.now().Add(-answerLifetime))
	batch.Queue(purgedAnswers, c.now().Add(-answerLifetime))
	batch.Queue(`DELETE FROM payments WHERE state = 'failed' AND claimed_at < $1`, c.now().Add(-deadRowLasts))
	batch.Queue(`DELETE FROM api_keys WHERE revoked_at < $1`, c.now().Add(-deadRowLasts))
	if err := c.db.SendBatch(ctx, batch).Close(); err != nil {
		return fmt.Errorf("prune answers, payments and keys: %w", err)
	}
	return nil
}
