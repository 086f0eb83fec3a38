package catalog

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/review"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
)

// An Erasure is what a purge takes out of the catalogue's tables, on one site.
type Erasure struct {
	Versions    []ErasedVersion
	Submissions []string
	// Routes are the keys of the erased versions' routes.
	Routes []string
	// Lines are those of their facts that no other version has.
	Lines []string
	// Alongside commits with the erasure, after it.
	Alongside func(context.Context, pgx.Tx) error
}

// An ErasedVersion is one version in an Erasure.
type ErasedVersion struct {
	*skill.Skill
	Number int
	// HeldBy are the skill's other versions that have some of its content.
	HeldBy []int
}

// Erase commits what plan returns, and plans again if the site's skills have changed meanwhile.
//
// A skill whose current version is erased falls back as after a withdrawal. An erased version that
// a later one builds on keeps its credit, so that mending a leak gives nobody else its earnings.
func Erase(ctx context.Context, c *Catalog, site string, plan func(context.Context) (Erasure, error)) error {
	// A site that has had only a bounty's delivery has no row yet.
	if _, err := c.DB.Exec(ctx, `INSERT INTO sites (site) VALUES ($1) ON CONFLICT DO NOTHING`, site); err != nil {
		return err
	}
	return c.changeSite(ctx, site, func(ctx context.Context) (commit, error) {
		e, err := plan(ctx)
		if err != nil {
			return nil, err
		}
		numbers := map[string][]int{}
		for _, v := range e.Versions {
			numbers[v.ID] = append(numbers[v.ID], v.Number)
		}
		parts := []commit{func(ctx context.Context, tx pgx.Tx) error {
			batch := &pgx.Batch{}
			e.queueSources(batch, c, site)
			return tx.SendBatch(ctx, batch).Close()
		}}
		for id, erased := range numbers {
			var current int
			if err := c.DB.QueryRow(ctx, `SELECT version FROM skills WHERE id = $1`, id).Scan(&current); err != nil {
				return nil, err
			}
			if slices.Contains(erased, current) {
				fallback, err := c.planFallback(ctx, id, erased...)
				if err != nil {
					return nil, err
				}
				parts = append(parts, blankListing(id), fallback)
			}
		}
		return inTurn(append(parts, e.eraseLines, e.Alongside)...), nil
	})
}

func (e Erasure) queueSources(batch *pgx.Batch, c *Catalog, site string) {
	for _, v := range e.Versions {
		batch.Queue(`
			UPDATE versions SET source = $3, probes = '[]', caveats = '{}', purged_at = $4, outcome_route = $5, held_by = coalesce($6::integer[], '{}')
			WHERE skill = $1 AND number = $2`, v.ID, v.Number, tombstone(v.ID, site), c.Now(), review.OutcomeRouteHash(v.Skill), v.HeldBy)
	}
	// A submission that only renewed a skill's probe left it in the skill's row.
	batch.Queue(`
		UPDATE skills SET probes = versions.probes, answer = '{}' FROM versions, submissions
		WHERE submissions.id = ANY($1) AND submissions.state = 'listed' AND submissions.skill = skills.id
			AND (versions.skill, versions.number) = (skills.id, skills.version)
			AND (skills.probes -> 0)::jsonb = submissions.probe::jsonb AND skills.probes::jsonb <> versions.probes::jsonb`, e.Submissions)
	batch.Queue(`
		UPDATE submissions SET source = $2, probe = '{}', error_probes = '[]', caveats = '{}', reason = '', purged = true,
			state = CASE WHEN version IS NULL THEN 'withdrawn' ELSE state END
		WHERE id = ANY($1)`, e.Submissions, tombstone("purged", site))
	// A review that failed has its error in its job.
	batch.Queue(`DELETE FROM river_job WHERE kind = $1 AND args ->> 'submission' = ANY($2) AND state <> 'running'`, ReviewArgs{}.Kind(), e.Submissions)
}

// blankListing empties what a skill's row repeats of its current version. A fallback fills it again.
func blankListing(id string) commit {
	return func(ctx context.Context, tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			UPDATE skills SET name = '', description = '', inputs = '[]', caveats = '{}', probes = '[]', answer = '{}',
				drift = '{}', result_fields = '{}', digest = '', origin = ''
			WHERE id = $1`, id)
		return err
	}
}

const purgedRoute = "(purged)"

func (e Erasure) eraseLines(ctx context.Context, tx pgx.Tx) error {
	var hashes [][]byte
	batch := &pgx.Batch{}
	for _, key := range e.Routes {
		if hashes = append(hashes, RouteHash(key)); slices.Contains(e.Lines, routeLine(key)) {
			batch.Queue(`UPDATE routes SET key = $2 WHERE hash = $1`, RouteHash(key), purgedRoute)
		}
	}
	batch.Queue(`
		UPDATE routes SET facts = ARRAY(SELECT line FROM unnest(facts) line WHERE line <> ALL($2))
		WHERE hash = ANY($1) AND facts && $2`, hashes, e.Lines)
	batch.Queue(`UPDATE credits SET line = sealed_line(line) WHERE route IN `+lineage("$1")+` AND line = ANY($2)`, hashes, e.Lines)
	return tx.SendBatch(ctx, batch).Close()
}

func routeLine(key string) string {
	return skill.FactRoute + " " + strings.Join(strings.Fields(key), " ")
}

// sealedLine is the database's sealed_line.
func sealedLine(line string) string {
	kind, _, _ := strings.Cut(line, " ")
	return fmt.Sprintf("%s (purged %.16x)", kind, sha256.Sum256([]byte(line)))
}

// tombstone is the source of what was purged: a valid skill that names only its site. It is never sold or run.
func tombstone(id, site string) []byte {
	origin := "https://" + site
	if strings.HasSuffix(site, ":443") {
		origin = "http://" + site
	}
	return fmt.Appendf(nil, `format: wayfare/v1
id: %q
name: purged
description: purged
site: %q
steps: [{method: GET, origin: %q, path: /}]
outcome: {as: text, from: {in: text}}
`, id, site, origin)
}

// awayFromPurgedID makes a submission that asks for a wholly purged id ask for its own derived id instead. Nothing
// is left to show what the purged id meant to its buyers, so only a skill that derives that very id may have it.
func (c *Catalog) awayFromPurgedID(ctx context.Context, s submission) (submission, error) {
	var purged bool
	err := c.DB.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM skills JOIN versions ON (skill, number) = (id, version) WHERE id = $1 AND purged_at IS NOT NULL)`,
		s.target).Scan(&purged)
	if purged {
		own := *s.Skill
		own.ID = identity.Derive(&own)
		s.Skill, s.target = &own, own.ID
	}
	return s, err
}

// purgedTraces returns what is left of the purged versions that had the id or the outcome's route of s.
func (c *Catalog) purgedTraces(ctx context.Context, s *skill.Skill) ([]review.Trace, error) {
	rows, _ := c.DB.Query(ctx, `
		SELECT DISTINCT id, state, moderated, versions.runnable, needs_login, outcome_route
		FROM skills JOIN versions ON skill = id
		WHERE site = $1 AND purged_at IS NOT NULL AND (id = $2 OR outcome_route = $3)`,
		s.Site, s.ID, review.OutcomeRouteHash(s))
	return pgx.CollectRows(rows, pgx.RowToStructByPos[review.Trace])
}
