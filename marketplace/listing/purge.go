package listing

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// EraseVersion empties what a skill's row repeats of its current version, which is being purged. Follow it with
// RollBack or Withdraw.
func EraseVersion(ctx context.Context, tx pgx.Tx, id string) error {
	if _, err := tx.Exec(ctx, `
		UPDATE skills SET name = '', description = '', inputs = '[]', caveats = '{}', probes = '[]', answer = '{}',
			drift = '{}', result_fields = '{}', digest = '', origin = '', product = NULL
		WHERE id = $1`, id); err != nil {
		return fmt.Errorf("erase the listing of %s: %w", id, err)
	}
	return nil
}

// EraseRenewedProbes undoes RenewProbe for submissions that are being purged: each skill that is still checked with the
// probe of one of them goes back to its current version's own probe. Call it before the submissions are erased.
func EraseRenewedProbes(ctx context.Context, tx pgx.Tx, submissions []string) error {
	if _, err := tx.Exec(ctx, `
		UPDATE skills SET probes = versions.probes, answer = '{}' FROM versions, submissions
		WHERE submissions.id = ANY($1) AND submissions.state = 'listed' AND submissions.skill = skills.id
			AND (versions.skill, versions.number) = (skills.id, skills.version)
			AND (skills.probes -> 0)::jsonb = submissions.probe::jsonb AND skills.probes::jsonb <> versions.probes::jsonb`,
		submissions); err != nil {
		return fmt.Errorf("erase the probes of purged submissions: %w", err)
	}
	return nil
}

// ReplaceReason rewords the public reason for a skill's state, if replacements has that reason as a key. A purge uses
// it when an admin's reason quotes a purged value.
func ReplaceReason(ctx context.Context, tx pgx.Tx, id string, replacements map[string]string) error {
	if _, err := tx.Exec(ctx, `UPDATE skills SET reason = $2::jsonb ->> reason WHERE id = $1 AND $2::jsonb ? reason`,
		id, replacements); err != nil {
		return fmt.Errorf("replace the reason of %s: %w", id, err)
	}
	return nil
}
