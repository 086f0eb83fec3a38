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
	// The model gets patience for a call, and patiencePerText more for each text after the first.
	patience        = 2 * time.Second
	patiencePerText = time.Second / 2
	// rest is how long queries go around a model that was too slow, so that each does not wait in turn.
	rest = 10 * time.Second
	// maxDimensions is the most that pgvector indexes.
	maxDimensions = 4000
)

var errNoModel = errors.New("there is no embedding model")

// embed returns vectors of one length that PostgreSQL can store, or an error.
func (s *Service) embed(ctx context.Context, texts ...string) ([][]float32, error) {
	if s.Embedder == nil {
		return nil, errNoModel
	}
	ctx, cancel := context.WithTimeout(ctx, patience+time.Duration(len(texts)-1)*patiencePerText)
	defer cancel()
	vectors, err := s.Embedder.Embed(ctx, texts...)
	if err != nil {
		return nil, errors.Join(err, ctx.Err())
	}
	if len(vectors) != len(texts) || slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) != len(vectors[0]) || !isUnit(v) }) {
		return nil, fmt.Errorf("the model %s did not give one unit vector for each text", s.Embedder.Name())
	}
	if len(vectors[0]) > maxDimensions {
		return nil, fmt.Errorf("the model %s has %d dimensions, and the limit is %d", s.Embedder.Name(), len(vectors[0]), maxDimensions)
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
	if s.Embedder == nil || s.Now().UnixNano() < s.restUntil.Load() {
		return nil
	}
	vectors, err := s.embed(ctx, text)
	if err == nil {
		return vectors[0]
	}
	if ctx.Err() == nil {
		s.Logger.WarnContext(ctx, "searching by words alone", "error", err)
		if errors.Is(err, context.DeadlineExceeded) {
			s.restUntil.Store(s.Now().Add(rest).UnixNano())
		}
	}
	return nil
}

// space returns the name of the table of the model's vectors, and makes the table if need be.
func (s *Service) space(ctx context.Context, dimensions int) (string, error) {
	model := s.Embedder.Name()
	table := fmt.Sprintf("search_vectors_%.8x", sha256.Sum256(fmt.Appendf(nil, "%d %s", dimensions, model)))
	if _, made := s.spaces.Load(table); made {
		return table, nil
	}
	if err := pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `INSERT INTO search_models (vectors, model, dimensions) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, table, model, dimensions)
		if err != nil || tag.RowsAffected() == 0 {
			return err
		}
		// Half precision halves the index, and moves a cosine by less than 0.001.
		_, err = tx.Exec(ctx, fmt.Sprintf(`
			CREATE TABLE %[1]s (entry bigint PRIMARY KEY REFERENCES search_entries ON DELETE CASCADE, embedding halfvec(%[2]d) STORAGE MAIN NOT NULL);
			CREATE INDEX %[1]s_hnsw ON %[1]s USING hnsw (embedding halfvec_ip_ops)`, table, dimensions))
		return err
	}); err != nil {
		return "", fmt.Errorf("make room for the vectors of %s: %w", model, err)
	}
	s.spaces.Store(table, true)
	return table, nil
}
