package search

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
)

// These are BM25's k1, b and average document length. With a fixed average, an entry's weights do not depend on the
// other entries, and so can be stored when it is indexed.
const (
	saturation   = 1.2
	lengthShare  = 0.75
	typicalTerms = 24
)

// maxFieldWords bounds the words that are indexed from result fields. An answer with many fields would otherwise
// outweigh the skill's description.
const maxFieldWords = 12

// Prepare implements catalog.Index. A skill that gets no vector now gets one from EmbedMissing.
func (s *Service) Prepare(ctx context.Context, skills ...*skill.Skill) (func(context.Context, pgx.Tx) error, error) {
	var ids, passages, vocabularies, embeddings []string
	for _, sk := range skills {
		ids, passages, vocabularies = append(ids, sk.ID), append(passages, passage(sk)), append(vocabularies, vocabulary(sk))
	}
	var table string
	for batch := range slices.Chunk(passages, embedBatch) {
		vectors, err := s.embed(ctx, batch...)
		if err != nil {
			if s.Embedder != nil {
				s.Logger.WarnContext(ctx, "indexing by words alone, until the model is back", "error", err)
			}
			break
		}
		if table, err = s.vectorTable(ctx, len(vectors[0])); err != nil {
			return nil, err
		}
		embeddings = append(embeddings, literals(vectors)...)
	}
	return func(ctx context.Context, tx pgx.Tx) error {
		batch := &pgx.Batch{}
		// The row of the empty term counts all entries. Every writer locks that row first, so two writers cannot
		// deadlock on the rows of other terms.
		batch.Queue(`INSERT INTO search_terms VALUES ('', 0) ON CONFLICT (term) DO UPDATE SET entries = search_terms.entries`)
		batch.Queue(removeEntries, ids)
		batch.Queue(addEntries, ids, passages, vocabularies, saturation, lengthShare, typicalTerms)
		if len(embeddings) > 0 {
			batch.Queue(`INSERT INTO `+table+` SELECT id, embedding::vector
				FROM unnest($1::text[], $2::text[]) given (skill, embedding) JOIN search_entries USING (skill)`,
				ids[:len(embeddings)], embeddings)
		}
		if err := tx.SendBatch(ctx, batch).Close(); err != nil {
			return fmt.Errorf("index skills: %w", err)
		}
		return nil
	}, nil
}

const removeEntries = `
	WITH removed AS (DELETE FROM search_entries WHERE skill = ANY($1) RETURNING id, terms, weights),
	postings AS (
		DELETE FROM search_postings USING removed, unnest(terms, weights) old (term, weight)
		WHERE (search_postings.term, search_postings.weight, entry) = (old.term COLLATE "C", old.weight, removed.id))
	UPDATE search_terms SET entries = entries - fewer
	FROM (SELECT term, count(*) AS fewer FROM removed, unnest(terms || ''::text) term GROUP BY term) old
	WHERE search_terms.term = old.term COLLATE "C"`

const addEntries = `
	WITH added AS (
		INSERT INTO search_entries (skill, passage, terms, weights)
		SELECT skill, passage, coalesce(terms, '{}'), coalesce(weights, '{}')
		FROM unnest($1::text[], $2::text[], $3::text[]) given (skill, passage, vocabulary), LATERAL (
			SELECT array_agg(lexeme) AS terms,
				array_agg(uses * ($4::real + 1) / (uses + $4 * (1 - $5::real + $5 * length / $6::real))) AS weights
			FROM (SELECT lexeme, cardinality(positions) AS uses, sum(cardinality(positions)) OVER () AS length
				FROM unnest(to_tsvector('english', vocabulary))) counted) weighed
		RETURNING id, terms, weights),
	postings AS (INSERT INTO search_postings SELECT term, weight, id FROM added, unnest(terms, weights) new (term, weight))
	INSERT INTO search_terms SELECT term, count(*) FROM added, unnest(terms || ''::text) term GROUP BY term
	ON CONFLICT (term) DO UPDATE SET entries = search_terms.entries + excluded.entries`

// passage is the text that is embedded for a skill: its site and route, and then its description.
func passage(s *skill.Skill) string {
	return strings.TrimSpace(spaced(siteName(s.Site)+" "+routeText(s)) + ": " + s.Description)
}

// vocabulary is the text that a skill's terms come from. Words from the site, the route and the description count each
// time they occur. Those from the name, the inputs and the result fields are added only if they are new.
func vocabulary(s *skill.Skill) string {
	all := words.Of(s.Site + " " + routeText(s) + " " + s.Description)
	more := words.Of(s.Name)
	for _, in := range s.Inputs {
		more = append(more, words.Of(in.Name)...)
	}
	var fields []string
	for _, field := range s.Outcome.Fields {
		fields = append(fields, words.Of(field.Path[strings.LastIndexByte(field.Path, '/')+1:])...)
	}
	for _, word := range slices.Concat(more, fields[:min(len(fields), maxFieldWords)]) {
		if !slices.Contains(all, word) {
			all = append(all, word)
		}
	}
	return strings.Join(slices.DeleteFunc(all, func(word string) bool { return len(word) > maxWordBytes }), " ")
}

// maxWordBytes leaves out hashes and the like, which nobody types.
const maxWordBytes = 64

func routeText(s *skill.Skill) string {
	route := s.Steps[len(s.Steps)-1].Route()
	return route.Path + " " + route.Operation
}

// siteName is a site without its suffix or port, such as example for example.com. It is empty for an IP address.
func siteName(site string) string {
	name, _, _ := strings.Cut(site, ".")
	name, _, _ = strings.Cut(name, ":")
	if strings.Trim(name, "[0123456789") == "" {
		return ""
	}
	return name
}
