// Package bounties is the scenario in which requesters, workers and validators,
// some of them cheats, share a market of two replicas that keep being killed.
//
// Its verdict rests on the chain and on what the market told each wallet.
// The seed fixes each bounty's fate and each worker's choices, but not their timing.
package bounties

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"time"

	"github.com/wayfare-market/wayfare/internal/scratch"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
)

// Result is the scenario's last line.
type Result struct {
	Bounties int `json:"bounties"`
	// Lost counts the wallets that do not hold what they should, and the bounties that ended wrongly or not at all.
	Lost              int `json:"lost"`
	OverlappingLeases int `json:"overlapping_leases"`
	// LeftInEscrow is the sum of all escrows and stakes at the end.
	LeftInEscrow usdc.Amount `json:"left_in_escrow"`
	// OwnNodeGain is the combined gain of a requester and the workers that it secretly owns.
	OwnNodeGain usdc.Amount `json:"own_node_gain"`
	Crashes     int         `json:"crashes"`
}

// breaks are defects that the scenario must catch.
var breaks = map[string][]rig.Patch{
	"lease": {
		{
			File: "migrations/006_bounties.sql", Old: "CREATE UNIQUE INDEX one_lease_per_site",
			New: "CREATE INDEX one_lease_per_site",
		},
	},
	"payee": {
		{
			File: "marketplace/bounty/close.go", Old: "accounts.Earnings.Of(worker)",
			New: "accounts.Earnings.Of(map[bool]chain.Address{true: c.requester, false: worker}[c.rejected])",
		},
	},
}

type settings struct {
	seed     uint64
	bounties int
	broken   string
}

func parse(args []string, out io.Writer) (s settings, _ error) {
	flags := flag.NewFlagSet("bounties", flag.ContinueOnError)
	flags.SetOutput(out)
	flags.Uint64Var(&s.seed, "seed", 1, "the seed of fates, choices and crashes")
	flags.IntVar(&s.bounties, "bounties", 1000, "how many to post")
	flags.StringVar(&s.broken, "break", "", "build wayfared with a `defect`, lease or payee, which must fail the run")
	switch err := flags.Parse(args); {
	case err != nil:
		return s, err
	case flags.NArg() > 0:
		return s, fmt.Errorf("bounties takes only flags, not %q", flags.Arg(0))
	case s.bounties < 200 || s.bounties > 10_000:
		return s, errors.New("-bounties must be from 200 to 10000")
	case s.broken != "" && breaks[s.broken] == nil:
		return s, fmt.Errorf("-break takes lease or payee, not %q", s.broken)
	}
	return s, nil
}

// Run prints a table to out. If the market fails the scenario, it returns both the Result and an error.
func Run(ctx context.Context, args []string, out io.Writer) (Result, error) {
	s, err := parse(args, out)
	if err != nil {
		return Result{}, err
	}
	folder, err := scratch.New("wayfare-bounties")
	if err != nil {
		return Result{}, err
	}
	defer folder.Remove()
	config := rig.Config{Dir: folder.Dir, SlotTime: 100 * time.Millisecond}
	if config.Program, err = rig.Build(ctx, folder.Dir, breaks[s.broken]...); err != nil {
		return Result{}, err
	}
	market, err := rig.Start(ctx, config)
	if err != nil {
		return Result{}, err
	}
	defer market.Stop()
	w := &world{settings: s, market: market, dir: folder.Dir, tally: map[string]int{}}
	defer w.close()
	if err := w.open(ctx); err != nil {
		return Result{}, err
	}
	began := time.Now()
	if err := w.play(ctx); err != nil {
		return Result{}, err
	}
	r, err := w.judge(ctx)
	if err != nil {
		return Result{}, err
	}
	return r.Result, errors.Join(w.print(out, r, time.Since(began)), r.failure())
}
