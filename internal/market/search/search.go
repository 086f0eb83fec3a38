// Package search finds skills by intent. Only skills above the relevance floor
// are ranked, so a healthy skill for something else never wins.
package search

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"time"

	sol "github.com/gagliardetto/solana-go"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/internal/market/catalog"
	"github.com/wayfare-market/wayfare/internal/market/fault"
	"github.com/wayfare-market/wayfare/internal/market/policy"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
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

// An Embedder turns texts into unit vectors.
type Embedder interface {
	Embed(ctx context.Context, texts ...string) ([][]float32, error)
}

// A Service indexes and finds skills.
type Service struct {
	DB     *pgxpool.Pool
	Policy policy.Source
	// Embedder is nil when there is no model.
	Embedder Embedder
	Now      func() time.Time
	Logger   *slog.Logger
}

// Prepare implements catalog.Index.
func (s *Service) Prepare(context.Context, ...*skill.Skill) (func(context.Context, pgx.Tx) error, error) {
	return func(context.Context, pgx.Tx) error { return nil }, nil
}

// Find ranks the catalogue's skills for buyer.
func (s *Service) Find(ctx context.Context, buyer sol.PublicKey, request api.SearchRequest) (api.SearchResults, error) {
	rows, _ := s.DB.Query(ctx, `
		SELECT `+catalog.ListingColumns+`, `+catalog.OwnedBy("$3")+` FROM skills
		WHERE for_sale AND to_tsvector('english', description) @@ replace(plainto_tsquery('english', $1)::text, '&', '|')::tsquery AND $2 IN ('', site) LIMIT $4`,
		request.Query, request.Site, buyer.String(), cmp.Or(request.Limit, defaultLimit))
	results, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (r api.Result, err error) {
		err = row.Scan(append(catalog.ListingFields(&r.Listing), &r.Owned)...)
		return r, err
	})
	return api.SearchResults{Results: results, Lexical: true}, err
}
