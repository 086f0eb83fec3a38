package search

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// ForgetPurged takes out of the index each of the skills whose current version is purged. It also deletes the terms
// that no entry has any more, since a term may be a purged secret.
func ForgetPurged(ctx context.Context, tx pgx.Tx, skills []string) error {
	rows, _ := tx.Query(ctx, `
		SELECT id FROM skills JOIN versions ON (skill, number) = (id, version)
		WHERE id = ANY($1) AND purged_at IS NOT NULL`, skills)
	purged, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err == nil {
		batch := &pgx.Batch{}
		// Every writer of the index first locks the row that counts the entries, as Prepare explains.
		batch.Queue(`SELECT FROM search_terms WHERE term = '' FOR NO KEY UPDATE`)
		batch.Queue(removeEntries, purged)
		batch.Queue(`DELETE FROM search_terms WHERE entries = 0 AND term <> ''`)
		err = tx.SendBatch(ctx, batch).Close()
	}
	if err != nil {
		return fmt.Errorf("remove purged skills from the index: %w", err)
	}
	return nil
}
