package listing

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/pricing"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/verify"
	"github.com/wayfare-market/wayfare/verify/readback"
)

// A Version is what a skill's row repeats of its current version.
type Version struct {
	*skill.Skill
	Number int
	// Author is the wallet that submitted the version.
	Author string
	// Probes are the public example inputs that the market checks the skill with. Neither they nor Caveats may be nil.
	Probes   []map[string]string
	Caveats  []string
	Runnable bool
}

// A Pass is a run of a skill, during a review, that gave a good answer.
type Pass struct {
	Probe map[string]string
	// Answer is the fingerprint of the answer.
	Answer []int64
	Took   time.Duration
}

// Add lists a new version, and creates the skill's row if it is the first. pass is nil if the market cannot run the
// version. isRepair is set if the version replaces one that the site broke.
func Add(ctx context.Context, tx pgx.Tx, v Version, pass *Pass, isRepair bool, current policy.Policy, now time.Time) error {
	row, err := setVersion(ctx, tx, v, current, now)
	if err != nil {
		return err
	}
	relisted := row.apply(versionListed, "")
	if isRepair {
		// The failures that lowered the reliability were the old version's, so the repair starts as a new skill would.
		fresh := qualityOf(v.Skill).startingReliability(true, len(v.Caveats))
		row.Measured, row.Reliability = max(row.Measured, fresh), max(row.Reliability, fresh)
	}
	switch {
	case pass != nil:
		return row.savePass(ctx, *pass, current.Trust, now)
	case relisted || isRepair:
		return row.Save(ctx)
	default:
		return nil
	}
}

// RollBack makes an earlier version current again. wasRepaired is set if any later version was a repair.
func RollBack(ctx context.Context, tx pgx.Tx, v Version, wasRepaired bool, current policy.Policy, now time.Time) error {
	row, err := setVersion(ctx, tx, v, current, now)
	if err != nil {
		return err
	}
	row.apply(versionListed, "")
	row.rollBack(wasRepaired, current.Trust, now)
	return row.Save(ctx)
}

// RenewProbe has a skill checked from now on with the probe that it has just passed.
func RenewProbe(ctx context.Context, tx pgx.Tx, id string, pass Pass, rules policy.Trust, now time.Time) error {
	row, err := Lock(ctx, tx, id)
	if err != nil {
		return err
	}
	return row.savePass(ctx, pass, rules, now)
}

// Withdraw takes a skill that has no version left out of the catalogue. A skill that was taken down stays so.
func Withdraw(ctx context.Context, tx pgx.Tx, id string) error {
	row, err := Lock(ctx, tx, id)
	if err != nil || !row.apply(allWithdrawn, "") {
		return err
	}
	row.DueAt = nil
	return row.Save(ctx)
}

func (r *Row) savePass(ctx context.Context, pass Pass, rules policy.Trust, now time.Time) error {
	if _, err := r.tx.Exec(ctx, `
		UPDATE skills SET probes = $2, answer = $3, p50_ms = coalesce(p50_ms, $4), p95_ms = coalesce(p95_ms, $4)
		WHERE id = $1`,
		r.ID, []map[string]string{pass.Probe}, pass.Answer, float64(pass.Took.Microseconds())/1000); err != nil {
		return fmt.Errorf("save the probe of %s: %w", r.ID, err)
	}
	r.passReview(rules, now)
	return r.Save(ctx)
}

// foundsAgain is SQL for whether a version starts its skill's history afresh, with its author as the publisher. It does
// if the skill was withdrawn, or if the market can run one of the two versions and not the other.
const foundsAgain = `skills.state = 'withdrawn' OR skills.runnable <> excluded.runnable`

// setVersion copies v into its skill's row, which locks the row. An existing row keeps its state.
func setVersion(ctx context.Context, tx pgx.Tx, v Version, current policy.Policy, now time.Time) (*Row, error) {
	q := qualityOf(v.Skill)
	// The market runs a POST only if the site's page shows it to be a search, or if its probe reads it back as a write.
	shownToSearch := v.Runnable && verify.MayBeSearch(v.Skill) && !slices.ContainsFunc(v.Probes, readback.In)
	writes := effects.MayWrite(v.Skill) && !shownToSearch
	rediscovery := pricing.Estimate(pricing.Shape{Steps: len(v.Steps), Inputs: len(v.Inputs), Login: v.NeedsLogin()})
	row := &Row{ID: v.ID, tx: tx}
	if err := row.scan(tx.QueryRow(ctx, `
		INSERT INTO skills (id, site, publisher, listed_at, version, author, digest, name, description, inputs, caveats,
			writes, needs_login, runnable, completeness, schema_quality, rediscovery, probes,
			measured, reliability, price, origin, result_fields, product, state)
		VALUES ($1, $2, $3, $4, $5, $3, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $18, $19, $20, $21,
			(SELECT product FROM filings WHERE (skill, version) = ($1, $5)), $22)
		ON CONFLICT (id) DO UPDATE SET
			(version, author, digest, name, description, inputs, caveats, writes, needs_login, runnable,
				completeness, schema_quality, rediscovery, probes, origin, result_fields)
			= ($5, $3, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $20, $21),
			drift = '{}', product = excluded.product,
			founded = CASE WHEN `+foundsAgain+` THEN excluded.version ELSE skills.founded END,
			publisher = CASE WHEN `+foundsAgain+` THEN excluded.publisher ELSE skills.publisher END
		RETURNING version, `+sites.PassesElsewhere+`, `+healthColumns,
		v.ID, v.Site, v.Author, now, v.Number, v.Digest(), v.Name, v.Description, append([]skill.Input{}, v.Inputs...),
		v.Caveats, writes, v.NeedsLogin(), v.Runnable, q.completeness, q.schema, rediscovery.Total, v.Probes,
		q.startingReliability(v.Runnable, len(v.Caveats)), current.InstallPrice.Lowest,
		api.CanonicalOrigin(api.TermsOrigin(v.Skill)), v.ResultFields(), initialState)); err != nil {
		return nil, fmt.Errorf("list %s: %w", v.ID, err)
	}
	return row, nil
}
