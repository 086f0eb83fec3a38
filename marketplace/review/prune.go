package review

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// unlistedRetention is how long a contributor can still read why a submission was not listed.
const unlistedRetention = 30 * 24 * time.Hour

// Prune deletes old submissions that never became a version. It also rejects pending ones that have no job left, which
// happens when a replica crashes during a review's last attempt.
func (svc *Service) Prune(ctx context.Context) error {
	batch := &pgx.Batch{}
	batch.Queue(`
		UPDATE submissions SET state = 'rejected', reason = $1 WHERE state = 'pending' AND submitted_at < $3 AND id NOT IN (
			SELECT args ->> 'submission' FROM river_job WHERE kind = $2 AND finalized_at IS NULL)`,
		reviewFailed, Args{}.Kind(), svc.Now().Add(-time.Hour))
	batch.Queue(`
		DELETE FROM submissions s WHERE state IN ('rejected', 'withdrawn') AND submitted_at < $1
			AND NOT EXISTS (SELECT FROM versions WHERE submission = s.id)
			AND NOT EXISTS (SELECT FROM bounties WHERE submission = s.id)`,
		svc.Now().Add(-unlistedRetention))
	if err := svc.DB.SendBatch(ctx, batch).Close(); err != nil {
		return fmt.Errorf("prune submissions: %w", err)
	}
	return nil
}
