package adminlog

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Redact removes purged values from the reasons of a subject's entries. quotes returns the texts to remove from one
// entry, and each becomes "[purged]". The result maps each old reason that changed to its new text.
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
		// An existing mark is matched first and kept, so that a quoted text such as "urge" does not break it up.
		changed[entry.Reason] = strings.NewReplacer(append([]string{"[purged]", "[purged]"}, pairs...)...).Replace(entry.Reason)
		if _, err := tx.Exec(ctx, `UPDATE admin_log SET reason = $2 WHERE id = $1`, entry.ID, changed[entry.Reason]); err != nil {
			return nil, fmt.Errorf("redact the log of %s: %w", subject, err)
		}
	}
	return changed, nil
}
