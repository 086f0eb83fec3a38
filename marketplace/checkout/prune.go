package checkout

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// failedPaymentRetention leaves reconciliation time to find a payment that landed after it was marked as failed.
const failedPaymentRetention = 90 * 24 * time.Hour

// Prune deletes the answers that can no longer be collected, and old failed payments. Neither is in the ledger.
func (c *Checkout) Prune(ctx context.Context) error {
	batch := &pgx.Batch{}
	batch.Queue(`DELETE FROM answers WHERE stored_at < $1`, c.now().Add(-answerLifetime))
	batch.Queue(deletePurgedAnswers, c.now().Add(-answerLifetime))
	batch.Queue(`DELETE FROM payments WHERE state = 'failed' AND claimed_at < $1`, c.now().Add(-failedPaymentRetention))
	if err := c.db.SendBatch(ctx, batch).Close(); err != nil {
		return fmt.Errorf("prune answers and payments: %w", err)
	}
	return nil
}
