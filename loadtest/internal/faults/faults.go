// Package faults holds the two scenarios that trade on a market while it fails.
// In one, replicas, signer, database, chain and callers all have faults. In the other, the primary database is lost.
//
// The verdict rests on the chain and on the market's HTTP answers alone. A run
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
	"slices"
	"strings"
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

// parse reads a scenario's flags. operations is the default number of operations, and defects lists the values of
// -break, as in "a or b".
func parse(flags *flag.FlagSet, operations int, defects string, args []string, out io.Writer) (s settings, _ error) {
	flags.SetOutput(out)
	flags.Uint64Var(&s.seed, "seed", 1, "the seed of operations and faults")
	flags.IntVar(&s.operations, "operations", operations, "how many purchases, top-ups and withdrawals to attempt")
	flags.StringVar(&s.broken, "break", "", "a `defect`, "+defects+", which must fail the run")
	flags.StringVar(&s.keep, "keep", "", "a new `folder` in which to leave the logs, database and chain")
	if err := flags.Parse(args); err != nil {
		return s, err
	}
	switch {
	case flags.NArg() > 0:
		return s, fmt.Errorf("%s takes only flags, not %q", flags.Name(), flags.Arg(0))
	case s.operations < minOperations || s.operations > maxOperations:
		return s, fmt.Errorf("-operations must be from %d to %d", minOperations, maxOperations)
	case s.broken != "" && !slices.Contains(strings.Split(defects, " or "), s.broken):
		return s, fmt.Errorf("-break takes %s, not %q", defects, s.broken)
	}
	s.wallets = s.operations / operationsPerWallet
	return s, nil
}

// Run prints a table to out. If the market fails the scenario, it returns both the Result and an error.
func Run(ctx context.Context, args []string, out io.Writer) (Result, error) {
	s, err := parse(flag.NewFlagSet("faults", flag.ContinueOnError), 6000, "claim or resign", args, out)
	if err != nil {
		return Result{}, err
	}
	c := &chaos{seed: s.seed}
	defer c.close()
	r, err := run(ctx, s, rig.Config{}, c)
	if err != nil {
		return Result{}, err
	}
	return r.result(), errors.Join(r.print(out), r.failure())
}

// A saboteur disrupts what the market runs on: its replicas, signer, database and chain.
type saboteur interface {
	begin(context.Context, *rig.Rig) error
	// disruptions returns the disruptions for a run of that many operations, over which they are spread evenly.
	disruptions(operations int) []func(context.Context) error
	endFaults(context.Context) error
	count(context.Context) ([]tally, error)
}

func run(ctx context.Context, s settings, config rig.Config, c saboteur) (report, error) {
	folder, err := scratch.New("wayfare-faults")
	if err != nil {
		return report{}, err
	}
	defer folder.Remove()
	config.Dir, config.SlotTime = folder.Dir, slotTime
	if s.keep != "" {
		config.Dir = s.keep
		if err := os.Mkdir(s.keep, 0o755); err != nil {
			return report{}, fmt.Errorf("-keep: %w", err)
		}
	}
	if config.Program, err = rig.Build(ctx, folder.Dir, breaks[s.broken]...); err != nil {
		return report{}, err
	}
	market, err := rig.Start(ctx, config)
	if err != nil {
		return report{}, err
	}
	defer market.Stop()
	return play(ctx, s, market, config.Dir, c)
}

func play(ctx context.Context, s settings, market *rig.Rig, dir string, c saboteur) (r report, err error) {
	t, err := openTrade(ctx, market, dir, s.wallets)
	if err != nil {
		return r, err
	}
	defer t.close()
	if err := c.begin(ctx, market); err != nil {
		return r, err
	}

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
	if r.audit, err = market.Audit(ctx); err != nil {
		return r, err
	}
	uncounted, err := auditSigner(ctx, market.Signer, seen)
	r.audit = append(r.audit, uncounted...)
	return r, err
}
