// Package stock fills a private catalogue with endpoints, through the market's
// own indexing code. Nothing is verified, so their domains are never called.
package stock

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/internal/scratch"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/search"
	"github.com/wayfare-market/wayfare/marketplace/search/embedding"
	"github.com/wayfare-market/wayfare/migrations"
	"github.com/wayfare-market/wayfare/sandbox/postgres"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/solana"
)

const importBatch = 250

// A Stock is a database and the default embedding model.
type Stock struct {
	DB     *pgxpool.Pool
	Model  search.Embedder
	folder *scratch.Folder
	stops  []func()
}

// Start returns an empty catalogue. Call Stop also if it fails.
func (s *Stock) Start(ctx context.Context) error {
	folder, err := scratch.New("loadtest")
	if err != nil {
		return err
	}
	s.folder, s.stops = folder, append(s.stops, folder.Remove)
	server, err := postgres.Start(ctx, postgres.Config{Dir: folder.Path("postgres"), Progress: os.Stderr, Durable: true})
	if err != nil {
		return err
	}
	s.stops = append(s.stops, server.Stop)
	if s.DB, err = marketplace.Connect(ctx, server.URL); err != nil {
		return err
	}
	s.stops = append(s.stops, s.DB.Close)
	model, err := embedding.Open(ctx, embedding.Config{Progress: os.Stderr})
	if err != nil {
		return err
	}
	s.Model, s.stops = model, append(s.stops, model.Close)
	return migrations.Up(ctx, s.DB)
}

// Defer registers a function for Stop to call. They are called in reverse order.
func (s *Stock) Defer(stop func()) { s.stops = append(s.stops, stop) }

// Stop ends everything that Start began.
func (s *Stock) Stop() {
	for _, stop := range slices.Backward(s.stops) {
		stop()
	}
}

// Search returns the market's search under the default policy. The model may be nil.
func (s *Stock) Search(model search.Embedder) *search.Service {
	return &search.Service{DB: s.DB, Policy: policy.Default(), Embedder: model, Now: time.Now, Logger: slog.Default()}
}

// Load lists skills, and leaves the database as autovacuum would in time.
func (s *Stock) Load(ctx context.Context, model search.Embedder, skills []*skill.Skill) error {
	index := s.Search(model)
	listed := &catalog.Editor{DB: s.DB, Policy: index.Policy, Index: index, Now: time.Now}
	// The model works on one batch while the database works on the one before.
	group, loading := errgroup.WithContext(ctx)
	prepared := make(chan preparedBatch, 1)
	group.Go(func() error {
		defer close(prepared)
		for batch := range slices.Chunk(skills, importBatch) {
			write, err := index.Prepare(loading, batch...)
			if err != nil {
				return err
			}
			select {
			case prepared <- preparedBatch{batch, write}:
			case <-loading.Done():
			}
		}
		return nil
	})
	group.Go(func() error {
		publisher := solana.NewKey().Address()
		for batch := range prepared {
			listed.Index = batch
			if err := listed.Import(loading, publisher, batch.skills...); err != nil {
				return err
			}
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return fmt.Errorf("load the catalogue: %w", err)
	}
	if err := index.EmbedMissing(ctx); err != nil {
		return err
	}
	_, err := s.DB.Exec(ctx, `VACUUM ANALYZE`)
	return err
}

// A preparedBatch is a catalog.Index whose slow part is done.
type preparedBatch struct {
	skills []*skill.Skill
	write  func(context.Context, pgx.Tx) error
}

func (b preparedBatch) Prepare(context.Context, ...*skill.Skill) (func(context.Context, pgx.Tx) error, error) {
	return b.write, nil
}
