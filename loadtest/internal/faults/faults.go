// Package faults is the scenario that trades on a market of two replicas while
// they, their database, their chain and their callers fail.
//
// Its verdict rests on the chain and on the market's HTTP answers alone. It
// passes only if every kind of fault happened and no money was lost or doubled.
// The seed fixes the operations and the draws of faults, but not their timing.
package faults

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/wayfare-market/wayfare/internal/scratch"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
)

const (
	slotTime = 50 * time.Millisecond
	// minOperations leaves every kind of fault time to happen.
	minOperations = 400
	maxOperations = 50_000
)

// Result is the scenario's last line.
type Result struct {
	// Payments counts the purchases, top-ups and withdrawals that went through.
	Payments int `json:"payments"`
	Faults   int `json:"faults"`
	Lost     int `json:"lost"`
	Doubled  int `json:"doubled"`
}

type settings struct {
	seed                uint64
	operations, wallets int
	broken, keep        string
}

func parse(args []string, out io.Writer) (s settings, _ error) {
	flags := flag.NewFlagSet("faults", flag.ContinueOnError)
	flags.SetOutput(out)
	flags.Uint64Var(&s.seed, "seed", 1, "the seed of operations and faults")
	flags.IntVar(&s.operations, "operations", 6000, "how many purchases, top-ups and withdrawals to attempt")
	flags.StringVar(&s.broken, "break", "", "build wayfared with a `defect`, claim or resign, which must fail the run")
	flags.StringVar(&s.keep, "keep", "", "a new `folder` in which to leave the logs, database and chain")
	if err := flags.Parse(args); err != nil {
		return s, err
	}
	switch {
	case flags.NArg() > 0:
		return s, fmt.Errorf("faults takes only flags, not %q", flags.Arg(0))
	case s.operations < minOperations || s.operations > maxOperations:
		return s, fmt.Errorf("-operations must be from %d to %d", minOperations, maxOperations)
	case s.broken != "" && breaks[s.broken] == nil:
		return s, fmt.Errorf("-break takes claim or resign, not %q", s.broken)
	}
	s.wallets = s.operations / operationsPerWallet
	return s, nil
}

// Run prints a table to out. If the market fails the scenario, it returns both the Result and an error.
func Run(ctx context.Context, args []string, out io.Writer) (Result, error) {
	s, err := parse(args, out)
	if err != nil {
		return Result{}, err
	}
	folder, err := scratch.New("wayfare-faults")
	if err != nil {
		return Result{}, err
	}
	defer folder.Remove()
	config := rig.Config{Dir: folder.Dir, SlotTime: slotTime}
	if s.keep != "" {
		config.Dir = s.keep
		if err := os.Mkdir(s.keep, 0o755); err != nil {
			return Result{}, fmt.Errorf("-keep: %w", err)
		}
	}
	if config.Program, err = rig.Build(ctx, folder.Dir, breaks[s.broken]...); err != nil {
		return Result{}, err
	}
	market, err := rig.Start(ctx, config)
	if err != nil {
		return Result{}, err
	}
	defer market.Stop()
	r, err := play(ctx, s, market, config.Dir)
	if err != nil {
		return Result{}, err
	}
	return r.result(), errors.Join(r.print(out), r.failure())
}

func play(ctx context.Context, s settings, market *rig.Rig, dir string) (r report, err error) {
	t, err := openTrade(ctx, market, dir, s.wallets)
	if err != nil {
		return r, err
	}
	defer t.close()
	c, err := startChaos(ctx, market, s.seed)
	if err != nil {
		return r, err
	}
	defer c.db.Close()

	r = report{settings: s, operations: t.plan(s.seed, s.operations)}
	began := time.Now()
	if err := t.perform(ctx, r.operations, c); err != nil {
		return r, err
	}
	seen, err := t.observe(ctx, r.operations)
	if err != nil {
		return r, err
	}
	r.elapsed, r.verdict = time.Since(began), judge(seen)
	if r.faults, err = c.count(ctx); err != nil {
		return r, err
	}
	r.faults = append(r.faults, t.network.count()...)
	r.audit, err = market.Audit(ctx)
	return r, err
}
