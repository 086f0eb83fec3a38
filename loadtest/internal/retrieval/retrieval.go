// Package retrieval measures how well the market's search finds labelled
// endpoints, beside BM25 and embeddings alone, and how often it abstains.
package retrieval

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"runtime"
	"slices"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/loadtest/internal/stock"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/search"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const depth = 10

// rankings hold, for each query, the ids of endpoints, best first.
type rankings struct {
	market, bm25, embeddings, lexical [][]string
	// wrongSite is the search limited to a site with no relevant endpoint. removed is the search with every relevant
	// site disabled.
	wrongSite, removed [][]string
}

type bench struct {
	stock.Stock
	*corpus
	queries []query
}

// Run loads the endpoints and asks every query. It returns nil if it fails.
func Run(ctx context.Context, args []string, out io.Writer) (*Result, error) {
	flags := flag.NewFlagSet("retrieval", flag.ContinueOnError)
	endpointsPath := flags.String("endpoints", "", "a JSON Lines `file` of {id, domain, method, path, description}")
	queriesPath := flags.String("queries", "", "a JSON Lines `file` of {query, relevant, source}; only query is needed")
	rankingsPath := flags.String("rankings", os.DevNull, "the `file` that gets {query, ids} for each query")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if *endpointsPath == "" || *queriesPath == "" {
		return nil, errors.New("retrieval needs --endpoints and --queries")
	}
	var b bench
	var err error
	if b.corpus, err = readCorpus(*endpointsPath); err != nil {
		return nil, err
	}
	if b.queries, err = readQueries(*queriesPath); err != nil {
		return nil, err
	}
	// The file is created first, so that a bad path is reported before the long run and not after it.
	file, err := os.Create(*rankingsPath)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	defer b.Stop()
	if err := b.Start(ctx); err != nil {
		return nil, err
	}
	fmt.Fprintf(os.Stderr, "Indexing %d endpoints ...\n", len(b.skills))
	if err := b.Load(ctx, b.Model, b.skills); err != nil {
		return nil, err
	}
	r, err := b.rank(ctx)
	if err != nil {
		return nil, err
	}
	if err := writeRankings(file, b.queries, r.market); err != nil {
		return nil, err
	}
	result := summarize(b.queries, r)
	return result, result.print(out)
}

func (b *bench) rank(ctx context.Context) (r rankings, err error) {
	service := b.Search(b.Model)
	anywhere := func(query) (string, bool) { return "", true }
	if r.market, err = b.find(ctx, service, anywhere); err != nil {
		return r, err
	}
	if !slices.ContainsFunc(b.queries, query.labelled) {
		return r, nil
	}
	if r.lexical, err = b.find(ctx, b.Search(nil), anywhere); err != nil {
		return r, err
	}
	if r.bm25, err = b.byBM25(ctx); err != nil {
		return r, err
	}
	if r.embeddings, err = b.byEmbeddings(ctx, service); err != nil {
		return r, err
	}
	var served []string
	for _, q := range b.queries {
		for _, id := range q.Relevant {
			if i, ok := b.byID[id]; ok && !slices.Contains(served, b.skills[i].Site) {
				served = append(served, b.skills[i].Site)
			}
		}
	}
	others := slices.DeleteFunc(slices.Clone(b.skills), func(s *skill.Skill) bool { return slices.Contains(served, s.Site) })
	if r.wrongSite, err = b.find(ctx, service, func(q query) (string, bool) {
		if len(others) == 0 {
			return "", false
		}
		return others[int(crc32.ChecksumIEEE([]byte(q.Query)))%len(others)].Site, q.labelled()
	}); err != nil {
		return r, err
	}
	if _, err := b.DB.Exec(ctx, `UPDATE skills SET state = 'disabled' WHERE site = ANY($1)`, served); err != nil {
		return r, err
	}
	r.removed, err = b.find(ctx, service, func(q query) (string, bool) { return "", q.labelled() })
	return r, err
}

// find asks the market's search. A query that siteOf leaves out has a nil ranking.
func (b *bench) find(ctx context.Context, service *search.Service, siteOf func(query) (site string, ask bool)) ([][]string, error) {
	return b.each(ctx, func(ctx context.Context, i int) ([]int, error) {
		site, ask := siteOf(b.queries[i])
		if !ask {
			return nil, nil
		}
		found, err := service.Find(ctx, chain.Address{}, api.SearchRequest{Query: b.queries[i].Query, Site: site, Limit: depth})
		if err == nil && found.Lexical && service.Embedder != nil {
			err = errors.New("the embedding model did not answer")
		}
		places := []int{}
		for _, result := range found.Results {
			places = append(places, b.bySkill[result.ID])
		}
		return places, err
	})
}

func (b *bench) byBM25(ctx context.Context) ([][]string, error) {
	var texts []string
	for _, e := range b.endpoints {
		texts = append(texts, e.Domain+" "+e.Path+" "+e.Description)
	}
	for _, q := range b.queries {
		texts = append(texts, q.Query)
	}
	stems, err := stemmed(ctx, b.DB, texts)
	if err != nil {
		return nil, err
	}
	index := newBM25(stems[:len(b.endpoints)])
	return b.each(ctx, func(_ context.Context, i int) ([]int, error) { return index.top(stems[len(b.endpoints)+i], depth), nil })
}

func (b *bench) byEmbeddings(ctx context.Context, service *search.Service) ([][]string, error) {
	return b.each(ctx, func(ctx context.Context, i int) (places []int, err error) {
		entries, err := service.Nearest(ctx, b.queries[i].Query, search.Neighbours)
		if err != nil {
			return nil, err
		}
		rows, _ := b.DB.Query(ctx, `SELECT skill FROM search_entries WHERE id = ANY($1)
			ORDER BY array_position($1, id) LIMIT $2`, entries, depth)
		return pgx.CollectRows(rows, func(row pgx.CollectableRow) (int, error) {
			id, err := pgx.RowTo[string](row)
			return b.bySkill[id], err
		})
	})
}

// each ranks every query, on all cores, and turns places in the corpus into ids.
func (b *bench) each(ctx context.Context, rank func(ctx context.Context, query int) ([]int, error)) ([][]string, error) {
	all := make([][]string, len(b.queries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range b.queries {
		group.Go(func() error {
			places, err := rank(ctx, i)
			if places != nil {
				all[i] = make([]string, len(places))
			}
			for j, place := range places {
				all[i][j] = b.endpoints[place].ID
			}
			return err
		})
	}
	return all, group.Wait()
}
