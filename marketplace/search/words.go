package search

import (
	"context"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/internal/words"
)

const (
	// maxTerms bounds the work for a long query, which keeps its rarest terms.
	maxTerms = 16
	// postingsPerTerm is how many entries a search reads for each term, starting with those in which the term weighs
	// most.
	postingsPerTerm = 128
	// spareMatches is how many more word matches are ranked than the caller asked for.
	spareMatches = 10
)

// A term is a stem of the query.
type term struct {
	stem string
	// weight is its inverse document frequency, halved if it looks like an input's value.
	weight float64
}

// spaced splits text into plain words. PostgreSQL's parser would otherwise treat a URL, a tag or a path as a single
// token.
func spaced(text string) string { return strings.Join(words.Of(text), " ") }

// likelyValue matches text that is quoted, or capitalised in the middle of a sentence. In "who directed Blue Velvet",
// the rarest words are an input's value, and say the least about which skill is wanted.
var likelyValue = regexp.MustCompile(`[^.?!\s]\s+\p{Lu}\pL*(?:\s+\p{Lu}\pL*)*|\B['"‘“][^'"’”]{1,40}['"’”]`)

func likelyValues(text string) string {
	var values []string
	for _, match := range likelyValue.FindAllString(text, -1) {
		// The first character only marks where the value begins.
		_, size := utf8.DecodeRuneInString(match)
		values = append(values, match[size:])
	}
	return strings.Join(values, " ")
}

// termsSQL begins a query with the terms of the text in $5 and their weights. $9 has the text's likely values. Terms
// that some skill has come first, and then the heaviest. The queries below complete it with an array of entries.
const termsSQL = `
	WITH terms AS MATERIALIZED (
		SELECT lexeme, ln((coalesce(total, 0) + 1) / (coalesce(entries, 0) + 0.5::float8))
			* CASE WHEN lexeme = ANY((SELECT tsvector_to_array(to_tsvector('english', $9)))::text[]) THEN 0.5 ELSE 1 END AS idf
		FROM unnest(tsvector_to_array(to_tsvector('english', $5))) lexeme
		LEFT JOIN LATERAL (SELECT entries FROM search_terms
			WHERE term = lexeme COLLATE "C" AND entries > 0 LIMIT 1) known ON true,
			LATERAL (SELECT (SELECT entries FROM search_terms WHERE term = '') AS total) catalogue
		ORDER BY entries IS NULL, idf DESC, lexeme LIMIT $6)
	SELECT ARRAY(SELECT lexeme FROM terms), ARRAY(SELECT idf FROM terms), ARRAY`

// isFindable is SQL for whether the entry in the column "entry" passes the filter.
const isFindable = `(SELECT ` + filter + ` FROM search_entries JOIN skills ON skills.id = skill WHERE search_entries.id = entry)`

// Each of these queries finds the best matches by a partial BM25 score. fuse works out the whole score later.
const (
	// heaviestPostings applies the filter only to the best sums. It is the cheapest, and is enough unless the filter
	// rejects many.
	heaviestPostings = termsSQL + `(
		SELECT entry FROM (
			SELECT entry FROM terms, LATERAL (
				SELECT entry, weight FROM search_postings WHERE term = lexeme COLLATE "C" ORDER BY weight DESC LIMIT $8) postings
			GROUP BY entry ORDER BY sum(idf * weight) DESC, entry OFFSET 0) best
		WHERE ` + isFindable + ` LIMIT $7)`
	// findablePostings applies the filter to each posting that it reads.
	findablePostings = termsSQL + `(
		SELECT entry FROM terms, LATERAL (
			SELECT entry, weight FROM search_postings WHERE term = lexeme COLLATE "C" AND ` + isFindable + `
			ORDER BY weight DESC LIMIT $8) postings
		GROUP BY entry ORDER BY sum(idf * weight) DESC, entry LIMIT $7)`
	// shortlistPostings scores each of the skills in $8.
	shortlistPostings = termsSQL + `(
		SELECT entry FROM unnest($8::text[]) few, LATERAL (
			SELECT id AS entry, (SELECT sum(idf * weights[array_position(terms, lexeme)]) FROM terms) AS score
			FROM search_entries WHERE skill = few LIMIT 1) scored
		WHERE score > 0 AND ` + isFindable + ` ORDER BY score DESC, entry LIMIT $7)`
)

// matchWords returns the query's terms, and the entries that BM25 puts first.
func (s *Service) matchWords(ctx context.Context, q query) (terms []term, entries []int64, err error) {
	wanted := q.limit + spareMatches
	queries, among := []string{heaviestPostings, findablePostings}, any(postingsPerTerm)
	if q.shortlist != nil {
		queries, among = []string{shortlistPostings}, q.shortlist
	} else if q.filtered() {
		queries = queries[1:]
	}
	for _, sql := range queries {
		var stems []string
		var idfs []float64
		scan := func(row pgx.CollectableRow) (struct{}, error) { return struct{}{}, row.Scan(&stems, &idfs, &entries) }
		args := q.filterArgs(spaced(q.text), maxTerms, wanted, among, spaced(likelyValues(q.text)))
		_, err = collect(ctx, s.DB, scan, q.withStateFilter(sql), args...)
		terms = make([]term, len(idfs))
		for i, idf := range idfs {
			terms[i] = term{stems[i], idf}
		}
		if err != nil || len(entries) == wanted {
			break
		}
	}
	return terms, entries, err
}
