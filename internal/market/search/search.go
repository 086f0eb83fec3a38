// Package search finds skills by intent. Only skills above the relevance floor
// are ranked, so a healthy skill for something else never wins.
package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	sol "github.com/gagliardetto/solana-go"
	"github.com/jackc/pgx/v5"
	"github.com/pgvector/pgvector-go"

	"github.com/wayfare-market/wayfare/internal/market/catalog"
	"github.com/wayfare-market/wayfare/internal/market/fault"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/pricing"
)

const (
	maxQueryBytes = 2000
	defaultLimit  = 10
	maxLimit      = 50
)

// Check refuses a request that could not be answered, before it is paid for.
func Check(request api.SearchRequest) error {
	switch {
	case strings.TrimSpace(request.Query) == "" || len(request.Query) > maxQueryBytes:
		return fault.Invalid.Errorf("the query must be 1 to %d bytes of text", maxQueryBytes)
	case strings.ContainsRune(request.Query+request.Site, 0):
		return fault.Invalid.Errorf("the request holds a NUL character")
	case request.Limit < 0 || request.Limit > maxLimit:
		return fault.Invalid.Errorf("the limit must be 1 to %d", maxLimit)
	}
	return nil
}

// Search ranks the catalogue's skills for buyer.
func Search(ctx context.Context, c *catalog.Catalog, buyer sol.PublicKey, request api.SearchRequest) (api.SearchResults, error) {
	found := api.SearchResults{Results: []api.Result{}, Lexical: c.Embedder == nil}
	current, err := c.Policy.Current(ctx)
	if err != nil {
		return found, err
	}
	similarity, err := candidates(ctx, c, request)
	if err != nil {
		return found, fmt.Errorf("search: %w", err)
	}
	var ids []string
	for id, s := range similarity {
		if s >= current.Rank.Floor {
			ids = append(ids, id)
		}
	}
	listings, err := c.Listings(ctx, ids)
	if err != nil {
		return found, err
	}
	owned, err := c.Owned(ctx, buyer, ids)
	if err != nil {
		return found, err
	}
	for _, listing := range listings {
		s := api.Score{Similarity: similarity[listing.ID], Reliability: listing.Reliability}
		if listing.VerifiedAt != nil {
			s.Freshness, s.Verification = pricing.Freshness(catalog.DaysSince(listing.VerifiedAt, c.Now())), 1
		}
		w := current.Rank
		s.Total = w.Similarity*s.Similarity + w.Reliability*s.Reliability + w.Freshness*s.Freshness + w.Verification*s.Verification
		found.Results = append(found.Results, api.Result{Listing: listing, Score: s, Owned: slices.Contains(owned, listing.ID)})
	}
	slices.SortFunc(found.Results, func(a, b api.Result) int {
		return cmp.Or(cmp.Compare(b.Score.Total, a.Score.Total), strings.Compare(a.ID, b.ID))
	})
	found.Results = found.Results[:min(len(found.Results), cmp.Or(request.Limit, defaultLimit))]
	return found, nil
}

// candidates returns the nearest skills' similarities: the cosine of their
// embeddings or, with no model, the share of the query's words that they hold.
func candidates(ctx context.Context, c *catalog.Catalog, request api.SearchRequest) (map[string]float64, error) {
	query := `
		WITH q AS (SELECT tsvector_to_array(to_tsvector('english', $1)) AS terms)
		SELECT id, (length(words) - length(ts_delete(words, terms)))::float8 / cardinality(terms) FROM skills, q
		WHERE words @@ replace(plainto_tsquery('english', $1)::text, '&', '|')::tsquery AND $2 IN ('', site)
		ORDER BY 2 DESC LIMIT $3`
	var subject any = request.Query
	if c.Embedder != nil {
		vectors, err := c.Embedder.Embed(ctx, request.Query)
		if err != nil {
			return nil, err
		}
		query = `SELECT id, 1 - (embedding <=> $1) FROM skills WHERE embedding IS NOT NULL AND $2 IN ('', site) ORDER BY embedding <=> $1 LIMIT $3`
		subject = pgvector.NewVector(vectors[0])
	}
	rows, _ := c.DB.Query(ctx, query, subject, request.Site, maxLimit)
	similarity := map[string]float64{}
	var id string
	var s float64
	_, err := pgx.ForEachRow(rows, []any{&id, &s}, func() error { similarity[id] = s; return nil })
	return similarity, err
}
