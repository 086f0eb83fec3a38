package trust

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// ReplaceReason gives a skill's listing the new wording of its reason, if replacements has one for it.
func ReplaceReason(ctx context.Context, tx pgx.Tx, id string, replacements map[string]string) error {
	if _, err := tx.Exec(ctx, `UPDATE skills SET reason = $2::jsonb ->> reason WHERE id = $1 AND $2::jsonb ? reason`, id, replacements); err != nil {
		return fmt.Errorf("replace the reason of %s: %w", id, err)
	}
	return nil
}
