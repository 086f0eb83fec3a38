// Package cataloguebench stocks a market with the catalogue, buys each skill with another wallet, and runs it on a
// second installation that has other data and another account. Every outcome is judged by that installation's own data.
package cataloguebench

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/dev/apps"
	"github.com/wayfare-market/wayfare/dev/catalogue"
	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/internal/chromium"
	"github.com/wayfare-market/wayfare/internal/scratch"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
)

// Run tries every script, and fails if one was wrong or too few were right.
func Run(ctx context.Context, args []string, out io.Writer) (Result, error) {
	flags := flag.NewFlagSet("catalogue", flag.ContinueOnError)
	only := flags.String("only", "", "try only these, as `PRODUCT[/SCRIPT],...`")
	seed := flags.Uint64("seed", 1, "chooses the data and the accounts of both installations")
	bin := flags.String("bin", "", "the `folder` that holds wayfare and wayfared (default: built from this checkout)")
	sandbox := flags.String("sandbox", "", "the `folder` of a running sandbox to use (default: a new one)")
	keep := flags.String("keep", "", "a new `folder` in which to leave the homes, recordings and installations")
	pages := flags.Int("pages", 150, "the budget of wayfare explore on each product; 0 leaves exploring out")
	jobs := flags.Int("jobs", min(runtime.NumCPU(), 4), "how many products are tried at once")
	if err := flags.Parse(args); err != nil {
		return Result{}, err
	}
	if flags.NArg() > 0 {
		return Result{}, errors.New("catalogue takes only flags")
	}
	if *pages < 0 || *jobs < 1 {
		return Result{}, errors.New("-pages must be at least 0, and -jobs at least 1")
	}
	suites, err := catalogue.Load(*only)
	if err != nil {
		return Result{}, err
	}
	folder, err := scratch.New("loadtest")
	if err != nil {
		return Result{}, err
	}
	defer folder.Remove()
	b := bench{seed: *seed, pages: *pages, market: catalogue.Market{Bin: *bin, Dir: *sandbox}}
	if b.dir, err = filepath.Abs(cmp.Or(*keep, folder.Dir)); err != nil {
		return Result{}, err
	}
	stop, err := b.openMarket(ctx, folder)
	if err != nil {
		return Result{}, err
	}
	defer stop()
	// A lesson mostly waits for its page to settle, and products share nothing but the market.
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(*jobs)
	trials := make([]trial, len(suites))
	for i, suite := range suites {
		group.Go(func() (err error) {
			if trials[i], err = b.try(ctx, suite); err != nil {
				return fmt.Errorf("%s: %w", suite.Product.Name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return Result{}, err
	}
	result := summarise(trials...)
	return result, errors.Join(printTables(out, trials), result.check())
}

// A bench is what the trials of all products share.
type bench struct {
	market catalogue.Market
	dir    string
	seed   uint64
	pages  int
}

// openMarket builds the programs and starts a sandbox, unless they were given.
func (b *bench) openMarket(ctx context.Context, folder *scratch.Folder) (stop func(), err error) {
	m := &b.market
	if m.Browser, err = chromium.Install(ctx, os.Stderr); err != nil {
		return nil, err
	}
	if m.Bin == "" {
		m.Bin = folder.Dir
		if _, err := rig.Build(ctx, m.Bin); err != nil {
			return nil, err
		}
		if _, err := rig.BuildAgent(ctx, m.Bin); err != nil {
			return nil, err
		}
	}
	if m.Bin, err = filepath.Abs(m.Bin); err != nil {
		return nil, err
	}
	if m.Dir != "" {
		urls, err := catalogue.ReadSandbox(m.Dir)
		m.URL = urls.MarketURL
		return func() {}, err
	}
	m.Dir = folder.Path("sandbox")
	cmd := catalogue.Command(filepath.Join(m.Bin, "wayfared"), nil, "sandbox", "--dir", m.Dir, "--listen", apps.Address(0))
	cmd.Stderr = os.Stderr
	sandbox, err := child.Start(cmd)
	if err != nil {
		return nil, err
	}
	urls, err := catalogue.AwaitSandbox(ctx, sandbox, m.Dir)
	if err != nil {
		sandbox.Stop()
		return nil, err
	}
	m.URL = urls.MarketURL
	return sandbox.Stop, nil
}

// try stocks and explores one product, and has a stranger use each of its skills elsewhere.
func (b *bench) try(ctx context.Context, suite catalogue.Suite) (t trial, _ error) {
	name := suite.Product.Name
	t.product = name
	dir := filepath.Join(b.dir, name)
	shelf, err := b.market.Stock(ctx, suite, apps.NewData(b.seed), dir, os.Stderr)
	if err != nil {
		return t, err
	}
	if b.pages > 0 {
		t.explored, err = b.explore(ctx, shelf, dir)
	}
	// A skill that still called its first installation would now fail, and could not pass by luck.
	shelf.Stop()
	if err != nil {
		return t, err
	}

	config := apps.Config{Dir: filepath.Join(dir, "elsewhere"), Data: apps.NewData(b.seed + 1), Furnished: true}
	elsewhere, err := suite.Product.Start(ctx, config, os.Stderr)
	if err != nil {
		return t, err
	}
	defer elsewhere.Stop()
	customer, err := b.market.NewCustomer(ctx, filepath.Join(dir, "buyer"))
	if err != nil {
		return t, err
	}
	if err := customer.SaveLogin(ctx, elsewhere); err != nil {
		return t, err
	}
	for _, item := range shelf.Items {
		r := row{item: item, err: item.Err}
		if r.err == nil {
			r.err = buyer{customer, elsewhere}.try(ctx, item)
			fmt.Fprintf(os.Stderr, "%s/%s elsewhere: %s %s\n", name, item.Name, catalogue.VerdictOf(r.err), r.why())
		}
		t.rows = append(t.rows, r)
	}
	return t, ctx.Err()
}
