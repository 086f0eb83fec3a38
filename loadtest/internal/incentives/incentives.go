// Package incentives measures what a contributor who adds nothing useful can take,
// through the market's own publishing, confirmation, attribution and checkout.
package incentives

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/loadtest/internal/stock"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
)

// mostAllowed is the share of revenue above which the run fails.
const mostAllowed = 0.02

// Result has the largest shares of honest buyers' money that any one attack took.
type Result struct {
	WorstAttackerShare          float64 `json:"worst_attacker_share"`
	WorstAttackerShareLineCount float64 `json:"worst_attacker_share_line_count"`
}

// Run tries each attack, after a trial with none.
func Run(ctx context.Context, args []string, out io.Writer) (Result, error) {
	flags := flag.NewFlagSet("incentives", flag.ContinueOnError)
	count := flags.Int("buyers", 20, "honest buyers in each trial")
	only := flags.String("only", "", "run only the attacks whose names hold this")
	seed := flags.Uint64("seed", 1, "the seed of the site's failures")
	if err := flags.Parse(args); err != nil {
		return Result{}, err
	}
	var shop stock.Shop
	defer shop.Stop()
	rules := policy.Default()
	if err := shop.Start(ctx, rules); err != nil {
		return Result{}, err
	}
	if err := shop.Market.StartJobs(ctx); err != nil {
		return Result{}, err
	}
	shop.Defer(func() { _ = shop.Market.Stop(context.WithoutCancel(ctx)) }) // The database goes next.
	buyers := make([]api.Client, max(*count, 1))
	for i := range buyers {
		var err error
		if buyers[i], err = shop.Customer(ctx, 10*usdc.Dollar); err != nil {
			return Result{}, err
		}
	}

	var worst Result
	var control outcome
	var failures error
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "attack\taccepted\trevenue\tattacker\thonest improver\tattacker, by line count")
	for i, a := range append([]attack{{name: "none"}}, attacks()...) {
		if i > 0 && !strings.Contains(a.name, *only) {
			continue
		}
		o, err := try(ctx, &shop, a, buyers, *seed)
		if err != nil {
			return Result{}, fmt.Errorf("%s: %w", a.name, err)
		}
		if i == 0 {
			control = o
		} else if a.purchases > 0 {
			o.attacker += o.founder - control.founder
		}
		share := float64(o.attacker) / float64(o.revenue)
		byLines := o.shareOfLines * float64(rules.Split.ContributorsBPS+rules.Split.MaintainersBPS) / 10_000
		fmt.Fprintf(table, "%s\t%d of %d\t%s\t%.3f\t%.3f\t%.3f\n", a.name, o.accepted, len(a.drafts),
			o.revenue, share, float64(o.improver)/float64(o.revenue), byLines)
		worst = Result{max(worst.WorstAttackerShare, rounded(share)), max(worst.WorstAttackerShareLineCount, rounded(byLines))}
		if share > mostAllowed || o.improver == 0 {
			failures = errors.Join(failures,
				fmt.Errorf("%s: the attacker took %s of %s, and the improver %s", a.name, o.attacker, o.revenue, o.improver))
		}
	}
	failures = errors.Join(failures, table.Flush())
	if strings.Contains(lyingGround, *only) {
		share, err := tryLyingGrounds(ctx, &shop, len(buyers), out)
		worst.WorstAttackerShare, failures = max(worst.WorstAttackerShare, rounded(share)), errors.Join(failures, err)
	}
	return worst, failures
}

func rounded(share float64) float64 { return math.Round(share*1000) / 1000 }
