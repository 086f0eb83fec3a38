package search

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/pgvector/pgvector-go"

	"github.com/wayfare-market/wayfare/fit"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
)

// A candidate is a skill that matched the query's words or is near its vector, with everything needed to rank it.
type candidate struct {
	skill, site, description string
	writes                   bool
	// vouched is set if its origin is a vouched ground.
	vouched bool
	// near is set if the skill is among the query's nearest neighbours.
	near bool
	// cosine is nil unless both the skill and the query have a vector.
	cosine  *float64
	terms   []string
	weights []float32

	state       api.SkillState
	drifted     bool
	reliability float64
	verifiedAt  *time.Time
	// These break ties, in this order. record is the track record of the version's author.
	completeness, schemaQuality, record float64

	// relevance is what the floor is applied to.
	relevance float64
	score     api.Score
	verdict   fit.Verdict
}

func (c candidate) verified() bool { return c.state == api.SkillActive }

func (c candidate) sure() bool { return c.verdict.Level == fit.Sure }

// candidatesSQL reads the candidates. %s is a query that gives the columns entry, near and cosine.
const candidatesSQL = `
	SELECT skills.id, site, description, writes, ` + catalog.OnVouchedGround + `, near, cosine,
		terms, weights, state, drift <> '{}', reliability, verified_at, completeness, schema_quality,
		coalesce((SELECT (passes + 1.0::float8) / (passes + failures + drifts + 2) FROM contributors WHERE wallet = author), 0.5)
	FROM (%s) found,
		LATERAL (SELECT skill, terms, weights FROM search_entries WHERE id = entry LIMIT 1) entries,
		LATERAL (SELECT * FROM skills WHERE id = skill AND ` + filter + ` LIMIT 1) skills`

// withNearest joins the nearest entries, which the query %[2]s finds in the table %[1]s, with the word matches in $5.
const withNearest = `
	WITH nearest AS MATERIALIZED (%[2]s LIMIT $7)
	SELECT entry, true AS near, -distance AS cosine FROM nearest
	UNION ALL
	SELECT match, false, (SELECT -(embedding <#> $6::vector::halfvec) FROM %[1]s WHERE entry = match)
	FROM unnest($5::bigint[]) match WHERE match NOT IN (SELECT entry FROM nearest)`

// These queries find the entries nearest to the vector $6, in the table %s: through the HNSW index, through that index
// with the filter applied, by comparing every skill that passes the filter, or by comparing the skills listed in $8.
const (
	distances       = `SELECT entry, embedding <#> $6::vector::halfvec AS distance FROM %s `
	byIndex         = distances + `ORDER BY distance`
	byFilteredIndex = distances + `WHERE ` + isFindable + ` ORDER BY distance`
	// OFFSET 0 stops the planner from flattening the subquery, and so from using the HNSW index, which is approximate.
	ownVector = `, LATERAL (` + distances +
		`WHERE entry = (SELECT id FROM search_entries WHERE skill = skills.id) OFFSET 0) vectors `
	byScan      = `SELECT entry, distance FROM skills` + ownVector + `WHERE ` + filter + ` ORDER BY distance`
	byShortlist = `SELECT entry, distance FROM unnest($8::text[]) skills (id)` + ownVector + `ORDER BY distance`
)

// Neighbours is how many of the nearest vectors a search of the default limit ranks.
const Neighbours = 40

// candidates returns the word matches and the query's nearest neighbours. It tries the cheapest query first. If that
// finds too few neighbours that pass the filter, it goes on to the next, and in the end compares every skill.
func (s *Service) candidates(ctx context.Context, q query, matches []int64) (found []candidate, err error) {
	if q.vector == nil {
		sql := fmt.Sprintf(candidatesSQL, `SELECT unnest($5::bigint[]) AS entry, false AS near, NULL::float8 AS cosine`)
		return collect(ctx, s.DB, scanCandidate, q.withStateFilter(sql), q.filterArgs(matches)...)
	}
	table, err := s.vectorTable(ctx, len(q.vector))
	if err != nil {
		return nil, err
	}
	wanted := Neighbours + max(q.limit-defaultLimit, 0)
	queries, args := []string{byIndex, byFilteredIndex, byScan}, q.filterArgs(matches, pgvector.NewVector(q.vector), wanted)
	if q.shortlist != nil {
		queries, args = []string{byShortlist}, append(args, q.shortlist)
	} else if q.filtered() {
		queries = queries[1:]
	}
	for _, nearest := range queries {
		sql := fmt.Sprintf(candidatesSQL, fmt.Sprintf(withNearest, table, fmt.Sprintf(nearest, table)))
		if found, err = collect(ctx, s.DB, scanCandidate, q.withStateFilter(sql), args...); err != nil {
			return nil, err
		}
		near := 0
		for _, c := range found {
			if c.near {
				near++
			}
		}
		// A few neighbours that are no longer for sale are not worth a second query.
		if near >= wanted-Neighbours/4 {
			break
		}
	}
	return found, nil
}

func scanCandidate(row pgx.CollectableRow) (c candidate, err error) {
	err = row.Scan(&c.skill, &c.site, &c.description, &c.writes, &c.vouched, &c.near, &c.cosine, &c.terms, &c.weights,
		&c.state, &c.drifted, &c.reliability, &c.verifiedAt, &c.completeness, &c.schemaQuality, &c.record)
	return c, err
}

// Nearest searches by embeddings alone. It returns the n entries whose vectors the HNSW index finds nearest to text's,
// with no filter, floor or ranking. Benchmarks compare Find with it.
func (s *Service) Nearest(ctx context.Context, text string, n int) ([]int64, error) {
	vectors, err := s.embed(ctx, text)
	if err != nil {
		return nil, err
	}
	table, err := s.vectorTable(ctx, len(vectors[0]))
	if err != nil {
		return nil, err
	}
	return collect(ctx, s.DB, pgx.RowTo[int64],
		`SELECT entry FROM `+table+` ORDER BY embedding <#> $1::vector::halfvec LIMIT $2`, pgvector.NewVector(vectors[0]), n)
}
