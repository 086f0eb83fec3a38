package retrieval

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/internal/words"
)

const k1, b = 1.2, 0.75

// bm25 is the baseline: exact Okapi BM25 over each endpoint's domain, path and
// description. It shares only the splitting of words with the market's search.
type bm25 struct {
	// uses counts each stem in each document.
	uses    map[string]map[int]float64
	lengths []float64
	mean    float64
}

func newBM25(documents [][]string) *bm25 {
	index := &bm25{uses: map[string]map[int]float64{}}
	for i, stems := range documents {
		for _, stem := range stems {
			if index.uses[stem] == nil {
				index.uses[stem] = map[int]float64{}
			}
			index.uses[stem][i]++
		}
		index.lengths = append(index.lengths, float64(len(stems)))
		index.mean += float64(len(stems)) / float64(len(documents))
	}
	return index
}

// top returns the best documents, counting each stem of the query once.
func (x *bm25) top(stems []string, n int) []int {
	scores := map[int]float64{}
	for _, stem := range slices.Compact(slices.Sorted(slices.Values(stems))) {
		holders := float64(len(x.uses[stem]))
		idf := math.Log(1 + (float64(len(x.lengths))-holders+0.5)/(holders+0.5))
		for i, uses := range x.uses[stem] {
			scores[i] += idf * uses * (k1 + 1) / (uses + k1*(1-b+b*x.lengths[i]/x.mean))
		}
	}
	best := slices.SortedFunc(maps.Keys(scores), func(i, j int) int { return cmp.Or(cmp.Compare(scores[j], scores[i]), i-j) })
	return best[:min(n, len(best))]
}

// stemmed gives each text's words through PostgreSQL's English stemmer, which drops stop words.
func stemmed(ctx context.Context, db *pgxpool.Pool, texts []string) ([][]string, error) {
	spaced := make([]string, len(texts))
	for i, text := range texts {
		spaced[i] = strings.Join(words.Of(text), " ")
	}
	rows, _ := db.Query(ctx, `
		SELECT ARRAY(SELECT unnest(ts_lexize('english_stem', word)) FROM string_to_table(text, ' ') word)
		FROM unnest($1::text[]) WITH ORDINALITY given (text, place) ORDER BY place`, spaced)
	stems, err := pgx.CollectRows(rows, pgx.RowTo[[]string])
	if err != nil {
		return nil, fmt.Errorf("stem: %w", err)
	}
	return stems, nil
}
