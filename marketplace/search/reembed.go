package search

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/pgvector/pgvector-go"
)

// embedBatch is how many skills are embedded and stored at a time.
const embedBatch = 64

// EmbedMissing gives a vector to each skill that was indexed while the model was down, or under another model.
func (s *Service) EmbedMissing(ctx context.Context) error {
	if s.Embedder == nil {
		return nil
	}
	_, err := s.Reembed(ctx, true, func(int) {})
	return err
}

// Reembed embeds every skill with the service's model, or only those that have no
// vector of it, and returns how many. Each batch commits alone, so search goes on.
func (s *Service) Reembed(ctx context.Context, onlyMissing bool, progress func(done int)) (done int, err error) {
	table, err := s.ownVectorTable(ctx)
	if err != nil {
		return 0, err
	}
	for after := int64(0); ; progress(done) {
		var entries []int64
		var passages []string
		if err := s.DB.QueryRow(ctx, `
			SELECT array_agg(id ORDER BY id), array_agg(passage ORDER BY id) FROM (
				SELECT id, passage FROM search_entries WHERE id > $1
					AND NOT EXISTS (SELECT FROM `+table+` WHERE entry = id AND entry > $1 AND $2)
				ORDER BY id LIMIT $3) batch`, after, onlyMissing, embedBatch).Scan(&entries, &passages); err != nil {
			return done, fmt.Errorf("find skills to embed: %w", err)
		}
		if len(entries) == 0 {
			return done, nil
		}
		vectors, err := s.embed(ctx, passages...)
		if err != nil {
			return done, fmt.Errorf("embed skills: %w", err)
		}
		// SKIP LOCKED passes over a skill that is getting a new version, since that transaction replaces its entry
		// anyway.
		if _, err := s.DB.Exec(ctx, `
			INSERT INTO `+table+` SELECT id, embedding::vector
			FROM unnest($1::bigint[], $2::text[]) given (id, embedding) JOIN search_entries USING (id)
			ORDER BY id FOR KEY SHARE OF search_entries SKIP LOCKED
			ON CONFLICT (entry) DO UPDATE SET embedding = excluded.embedding WHERE `+table+`.embedding <> excluded.embedding`,
			entries, literals(vectors)); err != nil {
			return done, fmt.Errorf("store vectors: %w", err)
		}
		done, after = done+len(entries), entries[len(entries)-1]
	}
}

// DropOtherModels deletes the vectors of every other model. A replica that still uses one of those will embed the
// skills again.
func (s *Service) DropOtherModels(ctx context.Context) error {
	table, err := s.ownVectorTable(ctx)
	if err != nil {
		return err
	}
	rows, _ := s.DB.Query(ctx, `SELECT vectors FROM search_models WHERE vectors <> $1`, table)
	others, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return fmt.Errorf("list the models: %w", err)
	}
	for _, other := range others {
		if _, err := s.DB.Exec(ctx, `TRUNCATE `+pgx.Identifier{other}.Sanitize()); err != nil {
			return fmt.Errorf("drop another model's vectors: %w", err)
		}
	}
	return nil
}

// ownVectorTable returns the table of the service's model. It embeds a word first, since only a vector shows the
// model's dimensions.
func (s *Service) ownVectorTable(ctx context.Context) (string, error) {
	vectors, err := s.embed(ctx, "ready")
	if err != nil {
		return "", fmt.Errorf("try the embedding model: %w", err)
	}
	return s.vectorTable(ctx, len(vectors[0]))
}

func literals(vectors [][]float32) []string {
	texts := make([]string, len(vectors))
	for i, vector := range vectors {
		texts[i] = pgvector.NewVector(vector).String()
	}
	return texts
}
