// Package ledgerbench measures the ledger's writes to one hot account against
// two baselines. All run on one durable PostgreSQL, in interleaved rounds, and
// a run counts only if the database holds every write that was acknowledged.
package ledgerbench

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"text/tabwriter"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/internal/scratch"
	"github.com/wayfare-market/wayfare/migrations"
	"github.com/wayfare-market/wayfare/sandbox/postgres"
)

// maxClients leaves the server some of its connections.
const maxClients = 256

// A Result is the Writer's median rate over each baseline's.
type Result struct {
	OverRowLocking float64 `json:"over_row_locking"`
	OverBareInsert float64 `json:"over_bare_insert"`
}

type settings struct {
	clients, rounds int
	turn            time.Duration
}

// Run starts a database, measures, and prints a table to out.
func Run(ctx context.Context, args []string, out io.Writer) (Result, error) {
	var s settings
	flags := flag.NewFlagSet("ledger", flag.ContinueOnError)
	flags.SetOutput(out)
	flags.IntVar(&s.clients, "clients", 32, "concurrent clients")
	flags.IntVar(&s.rounds, "rounds", 7, "rounds, in which each design has a turn")
	flags.DurationVar(&s.turn, "turn", 3*time.Second, "the length of a turn")
	if err := flags.Parse(args); err != nil {
		return Result{}, err
	}
	if flags.NArg() > 0 || s.clients < 1 || s.clients > maxClients || s.rounds < 1 || s.turn <= 0 {
		return Result{}, fmt.Errorf("ledger takes only -clients from 1 to %d, and -rounds and -turn above zero", maxClients)
	}
	folder, err := scratch.New("wayfare-ledgerbench")
	if err != nil {
		return Result{}, err
	}
	defer folder.Remove()
	server, err := postgres.Start(ctx, postgres.Config{Dir: folder.Dir, Progress: out, Durable: true})
	if err != nil {
		return Result{}, err
	}
	defer server.Stop()
	db, err := pgxpool.New(ctx, fmt.Sprintf("%s&pool_max_conns=%d", server.URL, max(s.clients, 4)))
	if err != nil {
		return Result{}, err
	}
	defer db.Close()
	if err := migrations.Up(ctx, db); err != nil {
		return Result{}, err
	}
	d, err := setUp(ctx, db)
	if err != nil {
		return Result{}, err
	}
	if err := s.measure(ctx, d.all()); err != nil {
		return Result{}, err
	}
	if err := d.check(ctx, db); err != nil {
		return Result{}, err
	}
	return d.compare(&d.writer), s.print(out, d)
}

// measure begins with a round that is not counted, to open connections and fill caches.
func (s settings) measure(ctx context.Context, all []*design) error {
	for round := range s.rounds + 1 {
		for i := range all {
			d := all[(i+round)%len(all)]
			rate, err := s.takeTurn(ctx, d)
			if err != nil {
				return fmt.Errorf("%s: %w", d.name, err)
			}
			if round > 0 {
				d.rates = append(d.rates, rate)
			}
		}
	}
	return nil
}

func (s settings) takeTurn(ctx context.Context, d *design) (perSecond float64, err error) {
	var paid atomic.Int64
	var clients sync.WaitGroup
	failures := make([]error, s.clients)
	start := time.Now()
	for client := range s.clients {
		clients.Go(func() {
			for more := true; more; more = time.Since(start) < s.turn {
				// Keys are random, as the market's are.
				if failures[client] = d.pay(ctx, "purchase:"+rand.Text(), payer(mathrand.IntN(payers))); failures[client] != nil {
					return
				}
				paid.Add(1)
			}
		})
	}
	clients.Wait()
	d.paid += paid.Load()
	return float64(paid.Load()) / time.Since(start).Seconds(), errors.Join(failures...)
}

func (d *design) median() float64 {
	sorted := slices.Sorted(slices.Values(d.rates))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

func (d *designs) compare(one *design) Result {
	return Result{OverRowLocking: one.median() / d.locking.median(), OverBareInsert: one.median() / d.bare.median()}
}

func (s settings) print(out io.Writer, d *designs) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%d clients, %d payers, one hot account, fsync on, %d rounds of %s\n\n", s.clients, payers, s.rounds, s.turn)
	fmt.Fprintln(table, "design\tmedian a second\tslowest\tfastest\tover row locking\tover bare insert")
	for _, one := range d.all() {
		ratios := d.compare(one)
		fmt.Fprintf(table, "%s\t%.0f\t%.0f\t%.0f\t%.2f\t%.2f\n", one.name, one.median(),
			slices.Min(one.rates), slices.Max(one.rates), ratios.OverRowLocking, ratios.OverBareInsert)
	}
	fmt.Fprintf(table, "\nThe book verifies, and holds all %d acknowledged entries.\n", d.writer.paid+d.writerWith.paid)
	return table.Flush()
}
