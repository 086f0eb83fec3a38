package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/attribution"
)

// An Addition is what a version brings to one route.
type Addition struct {
	// Route is the route's key. Replaces is the key of the route whose place it takes, if any.
	Route, Replaces string
	// Lines are the facts that the version before lacked. Confirmed are those of them that the market's own runs bore
	// out, and only these earn credit.
	Lines, Confirmed []string
}

// A routeCredit is what an addition earns.
type routeCredit struct {
	Addition
	credits       []attribution.Credit
	dissimilarity float64
}

// planCredits works out what the confirmed lines of each addition earn.
func (e *Editor) planCredits(ctx context.Context, additions []Addition, rules attribution.Rules) ([]routeCredit, error) {
	routes := make([]routeCredit, len(additions))
	for i, addition := range additions {
		rows, _ := e.DB.Query(ctx, `
			SELECT DISTINCT line COLLATE "C" FROM credits WHERE route IN `+lineage("$1")+` ORDER BY 1`,
			[][]byte{RouteHash(addition.Route), RouteHash(addition.Replaces)})
		before, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if err != nil {
			return nil, fmt.Errorf("read the credits of a route: %w", err)
		}
		// A purge leaves only the hash of a credited line. If the same line is published again, recognise it by that
		// hash, so that it does not earn twice.
		for _, line := range slices.Concat(addition.Lines, addition.Confirmed) {
			if at := slices.Index(before, sealedLine(line)); at >= 0 {
				before[at] = line
			}
		}
		before = slices.Compact(slices.Sorted(slices.Values(before)))
		after := slices.Compact(slices.Sorted(slices.Values(slices.Concat(before, addition.Confirmed))))
		dissimilarity, err := e.dissimilarity(ctx, before, after)
		if err != nil {
			return nil, err
		}
		routes[i] = routeCredit{addition, rules.Credit(before, after, dissimilarity), dissimilarity}
	}
	return routes, nil
}

// credit stores what v earns. The version and its routes must have been stored already.
func (v NewVersion) credit(ctx context.Context, tx pgx.Tx, number int, routes []routeCredit, rules attribution.Rules) error {
	batch := &pgx.Batch{}
	if v.Founding {
		// The skill starts afresh, so credit for its earlier routes no longer shares in its sales. Otherwise a publisher
		// could pile up credit by withdrawing the skill and listing another route under its id, again and again.
		batch.Queue(`
			DELETE FROM skill_credits USING credits
			WHERE skill_credits.skill = $1 AND credits.id = credit AND route IS NOT NULL`, v.ID)
	}
	if v.Founding && rules.Founding > 0 {
		batch.Queue(`
			WITH founding AS (
				INSERT INTO credits (line, wallet, submission, skill, version, points, dissimilarity, delta)
				VALUES ('first publisher', $1, $2, $3, $4, $5, 0, $6)
				ON CONFLICT DO NOTHING RETURNING id)
			INSERT INTO skill_credits SELECT $3, id FROM founding`,
			v.Author, v.Submission, v.ID, number, rules.Founding, attribution.Delta(rules.Founding)*attribution.Point)
	}
	for _, route := range routes {
		route.queue(batch, v, number)
	}
	return tx.SendBatch(ctx, batch).Close()
}

func (r routeCredit) queue(batch *pgx.Batch, v NewVersion, number int) {
	hash := RouteHash(r.Route)
	if r.Replaces != "" {
		batch.Queue(`UPDATE routes SET succeeds = ARRAY(SELECT unnest(succeeds) UNION `+lineage("$2")+`) WHERE hash = $1`,
			hash, [][]byte{RouteHash(r.Replaces)})
	}
	// A purged line that this version publishes again is no secret any more, so its credit gets its text back.
	batch.Queue(`
		UPDATE credits SET line = published FROM unnest($2::text[]) published
		WHERE route IN `+lineage("$1")+` AND line = sealed_line(published)`, [][]byte{hash}, r.Lines)
	for _, credit := range r.credits {
		batch.Queue(`
			INSERT INTO credits (route, line, wallet, submission, skill, version, points, dissimilarity, delta)
			SELECT id, $2, $3, $4, $5, $6, $7, $8, $9 FROM routes WHERE hash = $1`,
			hash, credit.Line, v.Author, v.Submission, v.ID, number, credit.Points, r.dissimilarity, credit.Delta)
	}
	// A credit shares in this skill's sales only if this skill has the credited line. Adding lines to the same route
	// through another skill therefore earns nothing here.
	batch.Queue(`
		INSERT INTO skill_credits SELECT DISTINCT ON (line) $1::text, id FROM credits
		WHERE route IN `+lineage("$2")+` AND line = ANY($3) ORDER BY line, id
		ON CONFLICT DO NOTHING`, v.ID, [][]byte{hash}, r.Lines)
}

// ErrModelDown means that the embedding model failed. The caller should try again later: a credit is written once, so
// one that was worked out without the model would stay too small for good.
var ErrModelDown = errors.New("embed a route's lines")

// dissimilarity measures how much a route's lines have changed. It is 1 for a new route, and 0 in a market with no
// model.
func (e *Editor) dissimilarity(ctx context.Context, before, after []string) (float64, error) {
	if len(before) == 0 {
		return 1, nil
	}
	if e.Embedder == nil || len(after) == len(before) {
		return 0, nil
	}
	vectors, err := e.Embedder.Embed(ctx, strings.Join(before, "\n"), strings.Join(after, "\n"))
	if err != nil {
		return 0, fmt.Errorf("%w: %w", ErrModelDown, err)
	}
	return attribution.Dissimilarity(vectors[0], vectors[1]), nil
}
