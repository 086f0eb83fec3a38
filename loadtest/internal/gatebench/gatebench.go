// Package gatebench compares the gate, with its PostgreSQL store and the ledger
// behind it, to the x402 SDK's stock middleware, which keeps nothing. Both use
// the same facilitator, chain and buyers, and take turns.
package gatebench

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math"
	"slices"
	"sync/atomic"
	"text/tabwriter"
	"time"

	"golang.org/x/sync/errgroup"
)

// Result is the gate's throughput over the stock middleware's. It is measured with few buyers, who wait on the chain,
// and with enough to saturate the CPU, and the lower ratio is given.
type Result struct {
	OverStockMiddleware float64 `json:"over_stock_middleware"`
}

var crowds = []int{16, 128}

// Run measures paid requests per second.
func Run(ctx context.Context, args []string, out io.Writer) (Result, error) {
	flags := flag.NewFlagSet("gate", flag.ContinueOnError)
	rounds := flags.Int("rounds", 5, "rounds for each seller and crowd; the median counts")
	length := flags.Duration("round", 4*time.Second, "the length of a round")
	if err := flags.Parse(args); err != nil {
		return Result{}, err
	}
	w := &world{}
	defer w.stop()
	if err := w.start(ctx, slices.Max(crowds)); err != nil {
		return Result{}, err
	}

	lowest := math.Inf(1)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "buyers\tstock, paid/s\tgate, paid/s\tgate over stock")
	for _, crowd := range crowds {
		rates := map[string][]float64{}
		for range max(*rounds, 1) {
			for _, url := range []string{w.stockURL, w.gateURL} {
				rate, err := w.round(ctx, url, crowd, *length)
				if err != nil {
					return Result{}, err
				}
				rates[url] = append(rates[url], rate)
			}
		}
		stock, gate := median(rates[w.stockURL]), median(rates[w.gateURL])
		fmt.Fprintf(table, "%d\t%.0f\t%.0f\t%.2f\n", crowd, stock, gate, gate/stock)
		lowest = min(lowest, gate/stock)
	}
	if err := w.audit(ctx); err != nil {
		return Result{}, err
	}
	return Result{math.Round(lowest*100) / 100}, table.Flush()
}

// round has each buyer pay one request after another, and returns how many were delivered per second.
func (w *world) round(ctx context.Context, url string, crowd int, length time.Duration) (float64, error) {
	var paid atomic.Int64
	began := time.Now()
	group, ctx := errgroup.WithContext(ctx)
	for _, buyer := range w.buyers[:crowd] {
		group.Go(func() error {
			for time.Since(began) < length {
				if err := w.buy(ctx, buyer, url); err != nil {
					return err
				}
				paid.Add(1)
			}
			return nil
		})
	}
	err := group.Wait()
	return float64(paid.Load()) / time.Since(began).Seconds(), err
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
