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
	// postingsPerTerm is how far down each term's entries a search reads.
	postingsPerTerm = 128
	// spareMatches is how many more matches than results are ranked.
	spareMatches = 10
)

// A term is a stem of the query.
type term struct {
	stem string
	// weight is its inverse document frequency, halved if it looks like an input's value.
	weight float64
}

// spaced gives PostgreSQL's parser plain words, in which it sees no URL, tag or path.
func spaced(text string) string { return strings.Join(words.Of(text), " ") }

// likelyValue finds what is quoted, or capitalised within a sentence. In "who directed
// Blue Velvet" the rarest words are a value, and say least about the skill.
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

// termsSQL names the terms of the text in $5, whose likely values are in $9. Those that some skill has come first, by weight.
const termsSQL = `
	WITH terms AS MATERIALIZED (
		SELECT lexeme, ln((coalesce(total, 0) + 1) / (coalesce(entries, 0) + 0.5::float8))
			* CASE WHEN lexeme = ANY((SELECT tsvector_to_array(to_tsvector('english', $9)))::text[]) THEN 0.5 ELSE 1 END AS idf
		FROM unnest(tsvector_to_array(to_tsvector('english', $5))) lexeme
		LEFT JOIN LATERAL (SELECT entries FROM search_terms WHERE term = lexeme COLLATE "C" AND entries > 0 LIMIT 1) known ON true,
			LATERAL (SELECT (SELECT entries FROM search_terms WHERE term = '') AS total) catalogue
		ORDER BY entries IS NULL, idf DESC, lexeme LIMIT $6)
	SELECT ARRAY(SELECT lexeme FROM terms), ARRAY(SELECT idf FROM terms), ARRAY`

// isFindable is SQL for whether the entry in the column "entry" passes the filter.
const isFindable = `(SELECT ` + filter + ` FROM search_entries JOIN skills ON skills.id = skill WHERE search_entries.id = entry)`

// Each way sums, over the terms, a part of their postings. A candidate's whole score is worked out later.
const (
	// heaviestPostings filters only its best sums, which is enough unless many are refused.
	heaviestPostings = termsSQL + `(
		SELECT entry FROM (
			SELECT entry FROM terms, LATERAL (
				SELECT entry, weight FROM search_postings WHERE term = lexeme COLLATE "C" ORDER BY weight DESC LIMIT $8) postings
			GROUP BY entry ORDER BY sum(idf * weight) DESC, entry OFFSET 0) best
		WHERE ` + isFindable + ` LIMIT $7)`
	findablePostings = termsSQL + `(
		SELECT entry FROM terms, LATERAL (
			SELECT entry, weight FROM search_postings WHERE term = lexeme COLLATE "C" AND ` + isFindable + ` ORDER BY weight DESC LIMIT $8) postings
		GROUP BY entry ORDER BY sum(idf * weight) DESC, entry LIMIT $7)`
	fewPostings = termsSQL + `(
		SELECT entry FROM unnest($8::text[]) few, LATERAL (
			SELECT id AS entry, (SELECT sum(idf * weights[array_position(terms, lexeme)]) FROM terms) AS score FROM search_entries WHERE skill = few LIMIT 1) scored
		WHERE score > 0 AND ` + isFindable + ` ORDER BY score DESC, entry LIMIT $7)`
)

// matchWords returns the query's terms, and the entries that BM25 puts first.
func (s *Service) matchWords(ctx context.Context, q query) (terms []term, entries []int64, err error) {
	wanted := q.limit + spareMatches
	ways, among := []string{heaviestPostings, findablePostings}, any(postingsPerTerm)
	if q.few != nil {
		ways, among = []string{fewPostings}, q.few
	} else if q.filtered() {
		ways = ways[1:]
	}
	for _, sql := range ways {
		var stems []string
		var idfs []float64
		scan := func(row pgx.CollectableRow) (struct{}, error) { return struct{}{}, row.Scan(&stems, &idfs, &entries) }
		_, err = collect(ctx, s.DB, scan, q.narrowed(sql), q.filterArgs(spaced(q.text), maxTerms, wanted, among, spaced(likelyValues(q.text)))...)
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
