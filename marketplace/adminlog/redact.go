package adminlog

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Redact replaces with a mark the texts that quotes finds in the reason of each of a subject's entries.
// The database allows no other change. It returns what each changed reason has become.
func Redact(ctx context.Context, tx pgx.Tx, subject string, quotes func(Entry) []string) (changed map[string]string, _ error) {
	rows, _ := tx.Query(ctx, `SELECT id, actor, action, subject, reason, acted_at FROM admin_log WHERE subject = $1`, subject)
	entries, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Entry])
	if err != nil {
		return nil, fmt.Errorf("read the log of %s: %w", subject, err)
	}
	changed = map[string]string{}
	for _, entry := range entries {
		var pairs []string
		for _, quote := range quotes(entry) {
			pairs = append(pairs, quote, "[purged]")
		}
		if len(pairs) == 0 {
			continue
		}
		changed[entry.Reason] = strings.NewReplacer(append([]string{"[purged]", "[purged]"}, pairs...)...).Replace(entry.Reason)
		if _, err := tx.Exec(ctx, `UPDATE admin_log SET reason = $2 WHERE id = $1`, entry.ID, changed[entry.Reason]); err != nil {
			return nil, fmt.Errorf("redact the log of %s: %w", subject, err)
		}
	}
	return changed, nil
}
