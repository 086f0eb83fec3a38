package search

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// A call of the model may take embedTimeout, and timeoutPerText more for each text after the first.
	embedTimeout   = 2 * time.Second
	timeoutPerText = time.Second / 2
	// slowModelPause is how long searches do without the model after it has timed out, so that they do not each wait
	// for the timeout again.
	slowModelPause = 10 * time.Second
	// maxDimensions is the most that pgvector indexes.
	maxDimensions = 4000
)

var errNoModel = errors.New("there is no embedding model")

// embed returns vectors of one length that PostgreSQL can store, or an error.
func (s *Service) embed(ctx context.Context, texts ...string) ([][]float32, error) {
	if s.Embedder == nil {
		return nil, errNoModel
	}
	ctx, cancel := context.WithTimeout(ctx, embedTimeout+time.Duration(len(texts)-1)*timeoutPerText)
	defer cancel()
	vectors, err := s.Embedder.Embed(ctx, texts...)
	if err != nil {
		return nil, errors.Join(err, ctx.Err())
	}
	isMalformed := func(v []float32) bool { return len(v) != len(vectors[0]) || !isUnit(v) }
	if len(vectors) != len(texts) || slices.ContainsFunc(vectors, isMalformed) {
		return nil, fmt.Errorf("the model %s did not give one unit vector for each text", s.Embedder.Name())
	}
	if len(vectors[0]) > maxDimensions {
		return nil, fmt.Errorf("the model %s has %d dimensions, and the limit is %d",
			s.Embedder.Name(), len(vectors[0]), maxDimensions)
	}
	return vectors, nil
}

func isUnit(vector []float32) bool {
	var squares float32
	for _, value := range vector {
		squares += value * value
	}
	return math.Abs(float64(squares)-1) < 0.01
}

// embedQuery returns nil if the model is missing, down or slow.
func (s *Service) embedQuery(ctx context.Context, text string) []float32 {
	if s.Embedder == nil || s.Now().UnixNano() < s.pausedUntil.Load() {
		return nil
	}
	vectors, err := s.embed(ctx, text)
	if err == nil {
		return vectors[0]
	}
	if ctx.Err() == nil {
		s.Logger.WarnContext(ctx, "searching by words alone", "error", err)
		if errors.Is(err, context.DeadlineExceeded) {
			s.pausedUntil.Store(s.Now().Add(slowModelPause).UnixNano())
		}
	}
	return nil
}

// vectorTable returns the name of the table that holds the model's vectors, and creates the table if it is missing.
func (s *Service) vectorTable(ctx context.Context, dimensions int) (string, error) {
	model := s.Embedder.Name()
	table := fmt.Sprintf("search_vectors_%.8x", sha256.Sum256(fmt.Appendf(nil, "%d %s", dimensions, model)))
	if _, made := s.vectorTables.Load(table); made {
		return table, nil
	}
	if err := pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `
			INSERT INTO search_models (vectors, model, dimensions) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
			table, model, dimensions)
		if err != nil || tag.RowsAffected() == 0 {
			return err
		}
		// Half precision halves the index, and moves a cosine by less than 0.001.
		_, err = tx.Exec(ctx, fmt.Sprintf(`
			CREATE TABLE %[1]s (entry bigint PRIMARY KEY REFERENCES search_entries ON DELETE CASCADE,
				embedding halfvec(%[2]d) STORAGE MAIN NOT NULL);
			CREATE INDEX %[1]s_hnsw ON %[1]s USING hnsw (embedding halfvec_ip_ops)`, table, dimensions))
		return err
	}); err != nil {
		return "", fmt.Errorf("make room for the vectors of %s: %w", model, err)
	}
	s.vectorTables.Store(table, true)
	return table, nil
}
