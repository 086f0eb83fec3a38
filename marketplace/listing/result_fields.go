package listing

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/skill"
)

// FillResultFields fills in the column result_fields for the skills that an earlier release listed without it.
func FillResultFields(ctx context.Context, db *pgxpool.Pool) error {
	type unfilled struct {
		ID      string
		Version int
		Source  []byte
	}
	for {
		rows, _ := db.Query(ctx, `
			SELECT id, version, source FROM skills JOIN versions ON (skill, number) = (id, version)
			WHERE result_fields IS NULL LIMIT 100`)
		skills, err := pgx.CollectRows(rows, pgx.RowToStructByPos[unfilled])
		if err != nil {
			return fmt.Errorf("find skills without result fields: %w", err)
		}
		if len(skills) == 0 {
			return nil
		}
		for _, s := range skills {
			// A version that cannot be read gets none, so that it does not hold up the rest.
			fields := []string{}
			if parsed, err := skill.Parse(s.Source); err == nil {
				fields = parsed.ResultFields()
			}
			if _, err := db.Exec(ctx, `
				UPDATE skills SET result_fields = $3 WHERE id = $1 AND version = $2 AND result_fields IS NULL`,
				s.ID, s.Version, fields); err != nil {
				return fmt.Errorf("save the result fields of %s: %w", s.ID, err)
			}
		}
	}
}
