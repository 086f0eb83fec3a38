package review

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river/rivertype"

	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/listing"
)

// Erase removes the content of some of a site's submissions, in a purge's transaction. A submission that is no version
// is withdrawn too.
func (svc *Service) Erase(ctx context.Context, tx pgx.Tx, site string, ids []string) error {
	if err := listing.EraseRenewedProbes(ctx, tx, ids); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `
		UPDATE submissions SET source = $2, probe = '{}', error_probes = '[]', caveats = '{}', reason = '', purged = true,
			state = CASE WHEN version IS NULL THEN 'withdrawn' ELSE state END
		WHERE id = ANY($1)`, ids, catalog.Tombstone("purged", site)); err != nil {
		return fmt.Errorf("erase submissions: %w", err)
	}
	return svc.deleteJobs(ctx, tx, ids)
}

// deleteJobs deletes the submissions' review jobs, since the error that a failed job keeps may quote the skill. River
// does not delete a job that is running.
func (svc *Service) deleteJobs(ctx context.Context, tx pgx.Tx, submissions []string) error {
	rows, _ := tx.Query(ctx, `
		SELECT id FROM river_job WHERE kind = $1 AND args ->> 'submission' = ANY($2) AND state <> 'running' ORDER BY id`,
		Args{}.Kind(), submissions)
	jobs, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	if err != nil {
		return fmt.Errorf("find the jobs of purged submissions: %w", err)
	}
	for _, job := range jobs {
		_, err := svc.Jobs.JobDeleteTx(ctx, tx, job)
		changedMeanwhile := errors.Is(err, rivertype.ErrJobRunning) || errors.Is(err, rivertype.ErrNotFound)
		if err != nil && !changedMeanwhile {
			return fmt.Errorf("delete job %d: %w", job, err)
		}
	}
	return nil
}
