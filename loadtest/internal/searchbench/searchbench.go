// Package searchbench compares a whole search over HTTP with its floor, the bare
// embedding and HNSW query, and prepaid search with the same search unpaid.
package searchbench

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"sync/atomic"
	"text/tabwriter"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/loadtest/internal/stock"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/search"
)

// Result has the worse ratio of the two sizes.
type Result struct {
	P50OverFloor      float64 `json:"p50_over_floor"`
	PrepaidOverUnpaid float64 `json:"prepaid_over_unpaid"`
}

const (
	callers = 16
	samples = 1000
	warmUp  = 200
	// filteredSamples is fewer, since a filter that nothing passes reads the whole catalogue.
	filteredSamples = 40
)

// Run measures at a tenth of the routes, and at all of them.
func Run(ctx context.Context, args []string, out io.Writer) (Result, error) {
	flags := flag.NewFlagSet("search", flag.ContinueOnError)
	routes := flags.Int("routes", 100_000, "the size of the larger catalogue")
	rounds := flags.Int("rounds", 15, "pairs of an unpaid and a prepaid round; the pair with the median ratio counts")
	length := flags.Duration("round", time.Second, "the length of a round")
	if err := flags.Parse(args); err != nil {
		return Result{}, err
	}
	if *routes < 1000 || *rounds < 1 || *length <= 0 {
		return Result{}, errors.New("search needs at least 1000 routes, and one round of some length")
	}
	w := &world{}
	defer w.Stop()
	if err := w.start(ctx); err != nil {
		return Result{}, err
	}
	text := stock.Writer{Rand: rand.New(rand.NewPCG(1, 0))}
	model := &copier{Embedder: w.Model, random: rand.New(rand.NewPCG(2, 0))}
	queries := make([]string, samples+warmUp)
	for i := range queries {
		queries[i] = text.Query()
	}

	result, loaded := Result{PrepaidOverUnpaid: math.Inf(1)}, 0
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "routes\tfloor p50\tsearch p50\tp95\tover floor\tone site p50\t"+
		"nothing passes p50\tunpaid/s\tprepaid/s\tover unpaid")
	for _, size := range []int{*routes / 10, *routes} {
		fmt.Fprintf(os.Stderr, "Indexing %d routes ...\n", size)
		skills, err := text.Skills(loaded, size)
		if err == nil {
			err = w.load(ctx, model, skills)
		}
		if err != nil {
			return Result{}, err
		}
		loaded = size
		l, err := w.latencies(ctx, queries)
		if err != nil {
			return Result{}, err
		}
		unpaid, prepaid, err := w.throughputs(ctx, queries, *rounds, *length)
		if err != nil {
			return Result{}, err
		}
		over := quantile(l.whole, 0.5) / quantile(l.floor, 0.5)
		fmt.Fprintf(table, "%d\t%.1f ms\t%.1f ms\t%.1f ms\t%.2f\t%.1f ms\t%.1f ms\t%.0f\t%.0f\t%.2f\n",
			size, quantile(l.floor, 0.5), quantile(l.whole, 0.5),
			quantile(l.whole, 0.95), over, quantile(l.oneSite, 0.5), quantile(l.nothingPasses,
				0.5), unpaid, prepaid, prepaid/unpaid)
		result = Result{
			max(result.P50OverFloor, math.Round(over*100)/100), min(result.PrepaidOverUnpaid, math.Round(prepaid/unpaid*100)/100),
		}
	}
	return result, table.Flush()
}

// latencies are in milliseconds.
type latencies struct{ floor, whole, oneSite, nothingPasses []float64 }

// latencies asks one query at a time, alternating between the floor and the whole search. The two are half the list of
// queries apart, so that neither finds pages that the other has just cached.
func (w *world) latencies(ctx context.Context, queries []string) (l latencies, err error) {
	timed := func(into *[]float64, call func() error) {
		if began := time.Now(); err == nil {
			err = call()
			*into = append(*into, float64(time.Since(began))/float64(time.Millisecond))
		}
	}
	for i, query := range queries {
		timed(&l.whole, func() error { return w.unpaid.search(ctx, api.SearchRequest{Query: query}) })
		timed(&l.floor, func() error {
			_, err := w.Market.Search.Nearest(ctx, queries[(i+len(queries)/2)%len(queries)], search.Neighbours)
			return err
		})
	}
	for _, query := range queries[:filteredSamples] {
		timed(&l.oneSite, func() error { return w.unpaid.search(ctx, api.SearchRequest{Query: query, Site: "site1.invalid"}) })
		timed(&l.nothingPasses, func() error {
			return w.unpaid.search(ctx, api.SearchRequest{Query: query, Writes: new(true), NeedsLogin: new(true)})
		})
	}
	if err == nil {
		l.floor, l.whole = l.floor[warmUp:], l.whole[warmUp:]
	}
	return l, err
}

// throughputs also checks that the book charged each prepaid search once.
func (w *world) throughputs(
	ctx context.Context, queries []string, rounds int, length time.Duration,
) (unpaid, prepaid float64, err error) {
	before, err := ledger.Balances(ctx, w.DB, accounts.SearchRevenue)
	if err != nil {
		return 0, 0, err
	}
	rates, served := map[searcher][]float64{}, map[searcher]int64{}
	for range rounds {
		for _, d := range []searcher{w.unpaid, w.prepaid} {
			began := time.Now()
			count, err := d.underLoad(ctx, queries, length)
			if err != nil {
				return 0, 0, err
			}
			rates[d], served[d] = append(rates[d], float64(count)/time.Since(began).Seconds()), served[d]+count
		}
	}
	after, err := ledger.Balances(ctx, w.DB, accounts.SearchRevenue)
	if err == nil && after[0]-before[0] != usdc.Amount(served[w.prepaid])*policy.Default().SearchFee {
		err = fmt.Errorf("%d prepaid searches earned %s", served[w.prepaid], after[0]-before[0])
	}
	// Each ratio is of two neighbouring rounds, which met about the same other load on the machine.
	ratios := make([]float64, rounds)
	for i := range ratios {
		ratios[i] = rates[w.prepaid][i] / rates[w.unpaid][i]
	}
	middle := slices.Index(ratios, quantile(ratios, 0.5))
	return rates[w.unpaid][middle], rates[w.prepaid][middle], err
}

// underLoad has each caller search again and again, and returns how many searches were served.
func (d searcher) underLoad(ctx context.Context, queries []string, length time.Duration) (int64, error) {
	var asked atomic.Int64
	began := time.Now()
	group, ctx := errgroup.WithContext(ctx)
	for range callers {
		group.Go(func() (err error) {
			for err == nil && time.Since(began) < length {
				err = d.search(ctx, api.SearchRequest{Query: queries[int(asked.Add(1))%len(queries)]})
			}
			return err
		})
	}
	err := group.Wait()
	return asked.Load(), err
}

func quantile(values []float64, share float64) float64 {
	return slices.Sorted(slices.Values(values))[int(share*float64(len(values)))]
}
