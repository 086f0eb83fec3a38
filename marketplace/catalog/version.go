package catalog

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/review"
	"github.com/wayfare-market/wayfare/pricing"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/verify"
)

// A version is a skill as it enters the catalogue.
type version struct {
	*skill.Skill
	number     int
	submission string
	wallet     string
	probes     []map[string]string
	caveats    []string
	runnable   bool
	repair     bool
}

// add records v, and makes it its skill's current version. passed is nil if it cannot be run.
func (v version) add(ctx context.Context, tx pgx.Tx, passed *review.Pass, current policy.Policy, now time.Time) error {
	source, err := v.Marshal()
	if err != nil {
		return err
	}
	v.probes, v.caveats = []map[string]string{}, append([]string{}, v.caveats...)
	if v.runnable = passed != nil; v.runnable {
		v.probes = append(v.probes, passed.Probe)
	}
	batch := &pgx.Batch{}
	batch.Queue(`INSERT INTO sites (site) VALUES ($1) ON CONFLICT DO NOTHING`, v.Site)
	batch.Queue(`INSERT INTO contributors (wallet) VALUES ($1) ON CONFLICT DO NOTHING`, v.wallet)
	batch.Queue(`
		INSERT INTO versions (skill, number, digest, source, submission, wallet, repair, probes, caveats, runnable, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
		v.ID, v.number, v.Digest(), source, v.submission, v.wallet, v.repair, v.probes, v.caveats, v.runnable, now)
	v.queueCurrent(batch, current, now)
	if v.runnable {
		queuePass(batch, v.ID, passed, current, now)
	}
	return sendAndReprice(ctx, tx, batch, v.ID, current, now)
}

// restore makes an earlier version current again, with its check due at once. One that needed a repair is not sold until it passes.
func (v version) restore(ctx context.Context, tx pgx.Tx, current policy.Policy, now time.Time) error {
	batch := &pgx.Batch{}
	v.queueCurrent(batch, current, now)
	batch.Queue(`
		UPDATE skills SET state = 'disabled', reason = 'Its repair was withdrawn.', failing = greatest(failing, $3)
		WHERE id = $1 AND for_sale AND runnable AND EXISTS (SELECT FROM versions WHERE skill = $1 AND number > $2 AND repair)`,
		v.ID, v.number, current.Trust.DisableAfter)
	batch.Queue(`
		UPDATE skills SET due_at = CASE WHEN runnable AND state <> 'taken_down' THEN $2::timestamptz END,
			state = CASE WHEN state = 'active' THEN 'unverified' ELSE state END
		WHERE id = $1`, v.ID, now)
	return sendAndReprice(ctx, tx, batch, v.ID, current, now)
}

// renewProbe has a skill checked from now on with the probe that it has just passed.
func renewProbe(ctx context.Context, tx pgx.Tx, id string, passed *review.Pass, current policy.Policy, now time.Time) error {
	batch := &pgx.Batch{}
	queuePass(batch, id, passed, current, now)
	return sendAndReprice(ctx, tx, batch, id, current, now)
}

func sendAndReprice(ctx context.Context, tx pgx.Tx, batch *pgx.Batch, id string, current policy.Policy, now time.Time) error {
	if err := tx.SendBatch(ctx, batch).Close(); err != nil {
		return fmt.Errorf("list %s: %w", id, err)
	}
	return Reprice(ctx, tx, id, current, now)
}

// queueCurrent makes v the version that is listed and sold.
func (v version) queueCurrent(batch *pgx.Batch, current policy.Policy, now time.Time) {
	q := qualityOf(v.Skill)
	// The market runs a POST only if the site's page shows it to be a search.
	shownToSearch := v.runnable && verify.MayBeSearch(v.Skill)
	writes := effects.MayWrite(v.Skill) && !shownToSearch
	rediscovery := pricing.Estimate(pricing.Shape{Steps: len(v.Steps), Inputs: len(v.Inputs), Login: v.NeedsLogin()})
	batch.Queue(`
		INSERT INTO skills (id, site, publisher, listed_at, version, author, digest, name, description, inputs, caveats, writes, needs_login,
			runnable, completeness, schema_quality, rediscovery, probes, state, measured, reliability, price, origin, result_fields)
		VALUES ($1, $2, $3, $4, $5, $3, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, 'unverified', $18, $18, $19, $20, $21)
		ON CONFLICT (id) DO UPDATE SET (version, author, digest, name, description, inputs, caveats, writes, needs_login,
			runnable, completeness, schema_quality, rediscovery, probes, drift) = (excluded.version, excluded.author, excluded.digest, excluded.name,
			excluded.description, excluded.inputs, excluded.caveats, excluded.writes, excluded.needs_login,
			excluded.runnable, excluded.completeness, excluded.schema_quality, excluded.rediscovery, excluded.probes, '{}'), origin = excluded.origin,
			result_fields = excluded.result_fields,
			state = CASE WHEN skills.state = 'withdrawn' THEN 'unverified' ELSE skills.state END,
			founded = CASE WHEN skills.state = 'withdrawn' OR skills.runnable <> excluded.runnable THEN excluded.version ELSE skills.founded END,
			publisher = CASE WHEN skills.state = 'withdrawn' OR skills.runnable <> excluded.runnable THEN excluded.publisher ELSE skills.publisher END`,
		v.ID, v.Site, v.wallet, now, v.number, v.Digest(), v.Name, v.Description, append([]skill.Input{}, v.Inputs...), v.caveats,
		writes, v.NeedsLogin(), v.runnable, q.completeness, q.schema, rediscovery.Total, v.probes,
		q.startingReliability(v.runnable, len(v.caveats)), current.InstallPrice.Lowest, api.CanonicalOrigin(api.TermsOrigin(v.Skill)),
		v.ResultFields())
	if v.repair {
		// The failures were the old version's.
		batch.Queue(`UPDATE skills SET measured = greatest(measured, $2), reliability = greatest(reliability, $2) WHERE id = $1`,
			v.ID, q.startingReliability(true, len(v.caveats)))
	}
	batch.Queue(`DELETE FROM skill_routes WHERE skill = $1`, v.ID)
	for _, route := range v.Routes() {
		batch.Queue(`
			WITH route AS (
				INSERT INTO routes (hash, key, facts) VALUES ($2, $3, $4)
				ON CONFLICT (hash) DO UPDATE SET key = excluded.key,
					facts = ARRAY(SELECT DISTINCT line COLLATE "C" FROM unnest(routes.facts || excluded.facts) line ORDER BY 1)
				RETURNING id)
			INSERT INTO skill_routes SELECT $1, id FROM route`, v.ID, RouteHash(route.Key()), route.Key(), linesOf(route))
	}
}

// queuePass notes that the current version has just answered. Only the first such pass adds
// to the count, or publishing would be a way to raise a price.
func queuePass(batch *pgx.Batch, id string, passed *review.Pass, current policy.Policy, now time.Time) {
	batch.Queue(`
		UPDATE skills SET passes = greatest(passes, 1), failing = 0, drift = '{}', verified_at = $2, due_at = $3, probes = $6, answer = $7,
			p50_ms = coalesce(p50_ms, $4), p95_ms = coalesce(p95_ms, $4),
			state = CASE WHEN moderated THEN state ELSE $5 END, reason = CASE WHEN moderated THEN reason ELSE '' END
		WHERE id = $1`, id, now, now.Add(current.Trust.SweepEvery()), float64(passed.Took.Microseconds())/1000, api.SkillActive,
		[]map[string]string{passed.Probe}, passed.Answer)
}

func linesOf(route skill.Route) []string {
	lines := make([]string, len(route.Facts))
	for i, fact := range route.Facts {
		lines[i] = fact.Line
	}
	return lines
}
