package listing

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/verify"
)

// Due is SQL for whether a row of skills should be checked at the time in $1.
const Due = `due_at <= $1 AND runnable AND state NOT IN ('taken_down', 'withdrawn') AND NOT ` + sites.SkillDelisted

// A DueSkill is the current version of a skill that is about to be checked.
type DueSkill struct {
	ID      string
	Version int
	Probes  []map[string]string
	Source  []byte
	// Filed is set if the version is filed under a product.
	Filed bool
}

// ClaimDue returns the skill of a site that has been due longest, or pgx.ErrNoRows. It postpones that skill's check to
// until, so that a check whose result is never recorded is tried again then, and does not block the site's other skills.
func ClaimDue(ctx context.Context, tx pgx.Tx, site string, now, until time.Time) (DueSkill, error) {
	rows, _ := tx.Query(ctx, `
		WITH claimed AS (
			UPDATE skills SET due_at = $3 WHERE id = (
				SELECT id FROM skills WHERE site = $2 AND `+Due+` ORDER BY due_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
			RETURNING id, version, probes, product)
		SELECT id, version, claimed.probes, source, product IS NOT NULL
		FROM claimed JOIN versions ON (skill, number) = (id, version)`,
		now, site, until)
	return pgx.CollectOneRow(rows, pgx.RowToStructByPos[DueSkill])
}

// RecordCheck stores what a check adds beyond the row's health. A pass renews the fingerprint of the answer and the
// latency percentiles, which come from the table checks, so add the check there first. The verdict counts in the track
// record of the version's author, and the start of a drift in that of every wallet that wrote a version. Call it before
// Observe, which overwrites the drift that was known.
func (r *Row) RecordCheck(ctx context.Context, v verify.Verdict, answer []int64) error {
	batch := &pgx.Batch{}
	if v.Status == verify.Passed {
		batch.Queue(`
			UPDATE skills SET answer = $2, (p50_ms, p95_ms) = (
				SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY took_ms), percentile_cont(0.95) WITHIN GROUP (ORDER BY took_ms)
				FROM checks WHERE skill = $1 AND status = 'passed')
			WHERE id = $1`, r.ID, answer)
	}
	if startsToDrift := ShowsDrift(v) && len(r.Drift) == 0; startsToDrift {
		batch.Queue(`
			UPDATE contributors SET drifts = drifts + 1 WHERE wallet IN (
				SELECT wallet FROM contributors WHERE wallet IN (SELECT wallet FROM versions WHERE skill = $1)
				ORDER BY wallet FOR NO KEY UPDATE)`, r.ID)
	}
	if v.Status != verify.Inconclusive {
		batch.Queue(`
			UPDATE contributors SET passes = passes + ($2::boolean)::integer, failures = failures + (NOT $2)::integer
			WHERE wallet = (SELECT author FROM skills WHERE id = $1)`, r.ID, v.Status == verify.Passed)
	}
	if err := r.tx.SendBatch(ctx, batch).Close(); err != nil {
		return fmt.Errorf("record the check of %s: %w", r.ID, err)
	}
	return nil
}

// ReadWorksElsewhere brings WorksElsewhere up to date, after checks on other installations were stored or forgotten.
func (r *Row) ReadWorksElsewhere(ctx context.Context) error {
	if err := r.tx.QueryRow(ctx, `SELECT `+sites.PassesElsewhere+` FROM skills WHERE id = $1`, r.ID).
		Scan(&r.WorksElsewhere); err != nil {
		return fmt.Errorf("read the checks of %s on other installations: %w", r.ID, err)
	}
	return nil
}

// AddContributor starts an empty track record for a wallet that has none.
func AddContributor(ctx context.Context, tx pgx.Tx, wallet string) error {
	if _, err := tx.Exec(ctx, `INSERT INTO contributors (wallet) VALUES ($1) ON CONFLICT DO NOTHING`, wallet); err != nil {
		return fmt.Errorf("add the contributor %s: %w", wallet, err)
	}
	return nil
}
