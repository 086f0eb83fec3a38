package retrieval

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
)

// Result has a line for each source of labelled queries, and for each half of it.
type Result struct {
	Queries int `json:"queries"`
	// Abstained is the share of all queries that found nothing.
	Abstained float64 `json:"abstained"`
	Sets      []Set   `json:"sets"`
}

// A Set scores some labelled queries: the share that had a relevant endpoint among the first five results, and the
// share that found nothing.
type Set struct {
	Source         string  `json:"source"`
	Part           string  `json:"part"`
	Queries        int     `json:"queries"`
	HitAt1         float64 `json:"hit_at_1"`
	HitAt5         float64 `json:"hit_at_5"`
	BM25           float64 `json:"bm25_hit_at_5"`
	Embeddings     float64 `json:"embeddings_hit_at_5"`
	Lexical        float64 `json:"model_down_hit_at_5"`
	AbstainServed  float64 `json:"abstained_servable"`
	AbstainSite    float64 `json:"abstained_wrong_site"`
	AbstainRemoved float64 `json:"abstained_sites_removed"`
}

func (q query) labelled() bool { return len(q.Relevant) > 0 }

// half assigns a query, by its hash, to the tuning half or the other. Search's constants are chosen on the tuning half
// alone.
func (q query) half() string {
	if sha256.Sum256([]byte(q.Query))[0]%2 == 0 {
		return "tuning"
	}
	return "held out"
}

// set counts RestBench's two APIs together, since each alone is too few queries.
func (q query) set() string {
	if strings.HasPrefix(q.Source, "restbench") {
		return "restbench"
	}
	return cmp.Or(q.Source, "unnamed")
}

func summarize(queries []query, r rankings) *Result {
	var all []int
	members := map[[2]string][]int{}
	for i, q := range queries {
		all = append(all, i)
		if q.labelled() {
			for _, key := range [][2]string{{q.set(), "all"}, {q.set(), q.half()}} {
				members[key] = append(members[key], i)
			}
		}
	}
	abstained := func(among []int, ranked [][]string) float64 {
		return share(among, func(i int) bool { return ranked[i] != nil && len(ranked[i]) == 0 })
	}
	hit := func(among []int, ranked [][]string, n int) float64 {
		return share(among, func(i int) bool {
			return slices.ContainsFunc(ranked[i][:min(n, len(ranked[i]))],
				func(id string) bool { return slices.Contains(queries[i].Relevant, id) })
		})
	}
	result := &Result{Queries: len(queries), Abstained: abstained(all, r.market), Sets: []Set{}}
	for _, key := range slices.SortedFunc(maps.Keys(members), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		among := members[key]
		result.Sets = append(result.Sets, Set{
			Source: key[0], Part: key[1], Queries: len(among), HitAt1: hit(among, r.market, 1), HitAt5: hit(among, r.market, 5),
			BM25: hit(among, r.bm25, 5), Embeddings: hit(among, r.embeddings, 5), Lexical: hit(among, r.lexical, 5),
			AbstainServed: abstained(among, r.market), AbstainSite: abstained(among, r.wrongSite),
			AbstainRemoved: abstained(among, r.removed),
		})
	}
	return result
}

func share(among []int, holds func(int) bool) float64 {
	count := 0
	for _, i := range among {
		if holds(i) {
			count++
		}
	}
	return math.Round(1000*float64(count)/float64(len(among))) / 1000
}

func (r *Result) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "source\tpart\tqueries\thit@1\thit@5\tBM25\tembeddings\tmodel down\tabstains: "+
		"servable\twrong site\tsites removed")
	for _, s := range r.Sets {
		fmt.Fprintf(table, "%s\t%s\t%d\t%.3f\t%.3f\t%.3f\t%.3f\t%.3f\t%.3f\t%.3f\t%.3f\n",
			s.Source, s.Part, s.Queries, s.HitAt1, s.HitAt5, s.BM25, s.Embeddings, s.Lexical, s.AbstainServed, s.AbstainSite, s.AbstainRemoved)
	}
	fmt.Fprintf(table, "%d queries, of which a share of %.3f found nothing.\n", r.Queries, r.Abstained)
	return table.Flush()
}
