package search

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

const missesKept = 90 * 24 * time.Hour

// A Demand is how many searches of a site found nothing.
type Demand struct {
	Site     string `json:"site"`
	Searches int64  `json:"searches"`
}

// countMiss counts a search of a site that found nothing. The caller has paid for that search, so this neither waits
// for the write to reach the disk, nor returns an error.
func (s *Service) countMiss(ctx context.Context, site string) {
	if _, err := s.DB.Exec(ctx, `
		INSERT INTO search_misses (day, site, searches) SELECT $1, $2, 1 FROM set_config('synchronous_commit', 'off', true)
		ON CONFLICT (day, site) DO UPDATE SET searches = search_misses.searches + 1`, s.Now().UTC(), site); err != nil {
		s.Logger.WarnContext(ctx, "a search that found nothing was not counted", "error", err)
	}
}

// Unmet returns the sites with the most searches that found nothing, counted from the UTC day of since.
func (s *Service) Unmet(ctx context.Context, since time.Time, limit int) ([]Demand, error) {
	rows, _ := s.DB.Query(ctx, `
		SELECT site, sum(searches)::bigint FROM search_misses WHERE day >= $1
		GROUP BY site ORDER BY 2 DESC, 1 LIMIT $2`, since.UTC(), limit)
	unmet, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Demand])
	if err != nil {
		return nil, fmt.Errorf("read the searches that found nothing: %w", err)
	}
	return unmet, nil
}

// PruneMisses forgets the counts of more than 90 days ago.
func (s *Service) PruneMisses(ctx context.Context) error {
	if _, err := s.DB.Exec(ctx, `DELETE FROM search_misses WHERE day < $1`, s.Now().Add(-missesKept).UTC()); err != nil {
		return fmt.Errorf("prune the searches that found nothing: %w", err)
	}
	return nil
}
