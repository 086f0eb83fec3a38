package catalog

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/wayfare-market/wayfare/attribution"
	"github.com/wayfare-market/wayfare/marketplace/review"
)

// An Embedder turns texts into unit vectors.
type Embedder interface {
	Embed(ctx context.Context, texts ...string) ([][]float32, error)
}

// RouteHash is how the table routes finds a route's key.
func RouteHash(key string) []byte {
	hash := sha256.Sum256([]byte(key))
	return hash[:]
}

// lineage is SQL for the ids of the routes whose hashes are in a placeholder, with those that they succeed.
func lineage(placeholder string) string {
	return `(SELECT unnest(succeeds || id) FROM routes WHERE hash = ANY(` + placeholder + `))`
}

type routeCredit struct {
	review.Addition
	credits       []attribution.Credit
	dissimilarity float64
}

// planCredits works out what a version's confirmed lines earn. The result commits after v.add.
func (c *Catalog) planCredits(ctx context.Context, v *version, d review.Decision, rules attribution.Rules) (commit, error) {
	routes := make([]routeCredit, len(d.Additions))
	for i, addition := range d.Additions {
		rows, _ := c.DB.Query(ctx, `SELECT DISTINCT line COLLATE "C" FROM credits WHERE route IN `+lineage("$1")+` ORDER BY 1`,
			[][]byte{RouteHash(addition.Route), RouteHash(addition.Replaces)})
		before, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if err != nil {
			return nil, fmt.Errorf("read the credits of a route: %w", err)
		}
		// A purged line has earned already, and is known again by its hash.
		for _, line := range slices.Concat(addition.Lines, addition.Confirmed) {
			if at := slices.Index(before, sealedLine(line)); at >= 0 {
				before[at] = line
			}
		}
		before = slices.Compact(slices.Sorted(slices.Values(before)))
		after := slices.Compact(slices.Sorted(slices.Values(slices.Concat(before, addition.Confirmed))))
		dissimilarity, err := c.dissimilarity(ctx, before, after)
		if err != nil {
			return nil, err
		}
		routes[i] = routeCredit{addition, rules.Credit(before, after, dissimilarity), dissimilarity}
	}
	return func(ctx context.Context, tx pgx.Tx) error {
		batch := &pgx.Batch{}
		if d.Founding {
			// Or a publisher could pile up credit by listing one route after another under the id.
			batch.Queue(`DELETE FROM skill_credits USING credits WHERE skill_credits.skill = $1 AND credits.id = credit AND route IS NOT NULL`, v.ID)
		}
		if d.Founding && rules.Founding > 0 {
			batch.Queue(`
				WITH founding AS (
					INSERT INTO credits (line, wallet, submission, skill, version, points, dissimilarity, delta) VALUES ('first publisher', $1, $2, $3, $4, $5, 0, $6)
					ON CONFLICT DO NOTHING RETURNING id)
				INSERT INTO skill_credits SELECT $3, id FROM founding`,
				v.wallet, v.submission, v.ID, v.number, rules.Founding, attribution.Delta(rules.Founding)*attribution.Point)
		}
		for _, route := range routes {
			route.queue(batch, v)
		}
		return tx.SendBatch(ctx, batch).Close()
	}, nil
}

func (r routeCredit) queue(batch *pgx.Batch, v *version) {
	hash := RouteHash(r.Route)
	if r.Replaces != "" {
		batch.Queue(`UPDATE routes SET succeeds = ARRAY(SELECT unnest(succeeds) UNION `+lineage("$2")+`) WHERE hash = $1`, hash, [][]byte{RouteHash(r.Replaces)})
	}
	batch.Queue(`
		UPDATE credits SET line = published FROM unnest($2::text[]) published
		WHERE route IN `+lineage("$1")+` AND line = sealed_line(published)`, [][]byte{hash}, r.Lines)
	for _, credit := range r.credits {
		batch.Queue(`
			INSERT INTO credits (route, line, wallet, submission, skill, version, points, dissimilarity, delta)
			SELECT id, $2, $3, $4, $5, $6, $7, $8, $9 FROM routes WHERE hash = $1`,
			hash, credit.Line, v.wallet, v.submission, v.ID, v.number, credit.Points, r.dissimilarity, credit.Delta)
	}
	// Only lines that this skill takes up share in its sales, so padding a route through another skill earns nothing here.
	batch.Queue(`
		INSERT INTO skill_credits SELECT DISTINCT ON (line) $1::text, id FROM credits WHERE route IN `+lineage("$2")+` AND line = ANY($3) ORDER BY line, id
		ON CONFLICT DO NOTHING`, v.ID, [][]byte{hash}, r.Lines)
}

// dissimilarity is 1 for a new route, and 0 in a market with no model. A model that
// fails puts the review off, since a credit is written once and would be short for good.
func (c *Catalog) dissimilarity(ctx context.Context, before, after []string) (float64, error) {
	if len(before) == 0 {
		return 1, nil
	}
	if c.Embedder == nil || len(after) == len(before) {
		return 0, nil
	}
	vectors, err := c.Embedder.Embed(ctx, strings.Join(before, "\n"), strings.Join(after, "\n"))
	if err != nil {
		return 0, errors.Join(fmt.Errorf("embed a route's lines: %w", err), river.JobSnooze(modelDelay))
	}
	return attribution.Dissimilarity(vectors[0], vectors[1]), nil
}
