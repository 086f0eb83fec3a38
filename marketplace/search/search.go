// Package search finds skills by intent. Only skills above the relevance floor are ranked, so a healthy skill for some
// other task never wins. No number of unverified listings can hide or outrank a verified one. A query's vector is
// compared only with vectors from the same model.
package search

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// An Embedder turns texts into unit vectors.
type Embedder interface {
	// Name identifies the model. Two models have the same name only if their vectors can be compared.
	Name() string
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

	// vectorTables holds the tables of vectors that are known to exist.
	vectorTables sync.Map
	// pausedUntil is when, in Unix nanoseconds, searches use the model again after it has timed out.
	pausedUntil atomic.Int64
}

// Find ranks the catalogue's skills for buyer.
func (s *Service) Find(ctx context.Context, buyer chain.Address, request api.SearchRequest) (api.SearchResults, error) {
	q, ranked, err := s.ranked(ctx, request)
	if err != nil {
		return api.SearchResults{}, err
	}
	results, err := s.results(ctx, buyer, page(ranked, q.limit))
	markUnvouched(results, request.Reads)
	return api.SearchResults{
		Results: results, Lexical: q.vector == nil, TooNew: q.tooNew, Message: q.message(len(results)),
	}, err
}

// Resolve chooses the skill to install if one surely fits, and otherwise gives candidates.
func (s *Service) Resolve(ctx context.Context, buyer chain.Address, request api.SearchRequest) (api.Resolution, error) {
	q, ranked, err := s.ranked(ctx, request)
	if err != nil {
		return api.Resolution{}, err
	}
	contenders, sure := choose(ranked)
	results, err := s.results(ctx, buyer, contenders)
	markUnvouched(results, request.Reads)
	r := api.Resolution{Status: api.NoFit, Lexical: q.vector == nil, Message: q.message(len(results))}
	if sure && len(results) == 1 {
		r.Status, r.Best = api.Resolved, &results[0]
	} else if len(results) > 0 {
		r.Status, r.Candidates = api.Ambiguous, results
		r.Message = strings.TrimSpace("No one skill surely fits. Choose among these, or name a site. " + r.Message)
	}
	return r, err
}

func (s *Service) ranked(ctx context.Context, request api.SearchRequest) (query, []candidate, error) {
	q, err := parse(request)
	if err != nil {
		return q, nil, err
	}
	current, err := s.Policy.Current(ctx)
	if err != nil {
		return q, nil, err
	}
	if q.shortlist, err = s.shortlistFor(ctx, q); err != nil {
		return q, nil, fmt.Errorf("apply the filters: %w", err)
	}
	var embedding sync.WaitGroup
	var vector []float32
	embedding.Go(func() { vector = s.embedQuery(ctx, request.Query) })
	terms, matches, err := s.matchWords(ctx, q)
	var verified verifiedSearch
	if err == nil {
		// This runs while the model is still embedding the query, so it adds little to the search's time.
		verified, err = s.beginIfCrowded(ctx, q, matches)
	}
	embedding.Wait()
	if err != nil {
		return q, nil, fmt.Errorf("match words: %w", err)
	}
	q.terms, q.vector = terms, vector
	candidates, err := s.candidates(ctx, q, matches)
	if err != nil {
		return q, nil, fmt.Errorf("find candidates: %w", err)
	}
	if candidates, err = s.withVerified(ctx, q, candidates, verified); err != nil {
		return q, nil, fmt.Errorf("find verified candidates: %w", err)
	}
	fuse(q.terms, candidates)
	ranked := rank(q, candidates, current.Rank, s.Now())
	if len(ranked) == 0 && q.site != "" {
		s.countMiss(ctx, q.site)
	}
	ranked, q.tooNew, err = s.readable(ctx, ranked, request.Reads)
	return q, ranked, err
}

// results reads the listings of the ranked skills. It leaves out any that has gone off sale since it was ranked.
func (s *Service) results(ctx context.Context, buyer chain.Address, ranked []candidate) ([]api.Result, error) {
	if len(ranked) == 0 {
		return []api.Result{}, nil
	}
	ids := make([]string, len(ranked))
	for i, c := range ranked {
		ids[i] = c.skill
	}
	results, err := collect(ctx, s.DB, func(row pgx.CollectableRow) (r api.Result, err error) {
		if err = row.Scan(append(catalog.ListingFields(&r.Listing), &r.Owned)...); err == nil {
			r.Score = ranked[slices.Index(ids, r.ID)].score
		}
		return r, err
	}, `SELECT `+catalog.ListingColumns+`, `+catalog.OwnedBy("$2")+` FROM skills WHERE id = ANY($1) AND `+onSale,
		ids, buyer.String())
	if err != nil {
		return nil, fmt.Errorf("read the results' listings: %w", err)
	}
	slices.SortFunc(results, func(a, b api.Result) int { return cmp.Compare(slices.Index(ids, a.ID), slices.Index(ids, b.ID)) })
	return results, nil
}

// settings apply to one query. Planning these queries would take longer than running them, so generic plans are cached.
// Sequential scans are off because a plan that was cached while the catalogue was small must use the indexes too.
const settings = `
	SELECT set_config('plan_cache_mode', 'force_generic_plan', true), set_config('enable_seqscan', 'off', true),
		set_config('jit', 'off', true),
		set_config('hnsw.iterative_scan', 'relaxed_order', true), set_config('hnsw.ef_search', '100', true)`

// collect runs a query under settings, in one round trip.
func collect[T any](ctx context.Context, db *pgxpool.Pool, scan pgx.RowToFunc[T], sql string, args ...any) (all []T, err error) {
	batch := &pgx.Batch{}
	batch.Queue(settings)
	batch.Queue(sql, args...).Query(func(rows pgx.Rows) (err error) {
		all, err = pgx.CollectRows(rows, scan)
		return err
	})
	err = db.SendBatch(ctx, batch).Close()
	return all, err
}
