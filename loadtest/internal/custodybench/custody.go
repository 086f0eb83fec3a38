// Package custodybench is the scenario in which the treasury is robbed, its book is falsified, and its key is changed
// under load. Each part starts a market of its own, from real processes on loopback, and acts on that market alone.
//
// Money is counted from the chain's balances. -break builds a defect into the market, to show that a measure can fail.
package custodybench

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/wayfare-market/wayfare/internal/scratch"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
)

// Result is the scenario's last line.
type Result struct {
	// Stolen is what reached the thief's wallet, and StolenOverLimit the part of it above the signer's daily limit.
	Stolen          usdc.Amount `json:"stolen"`
	StolenOverLimit usdc.Amount `json:"stolen_over_limit"`
	Tampers         int         `json:"tampers"`
	Caught          int         `json:"caught"`
	// Operations were made while the key changed. LostInRotation counts those that failed, the wallets and treasury
	// addresses that ended with another amount than they should have, and the audit's findings.
	Operations     int `json:"operations"`
	LostInRotation int `json:"lost_in_rotation"`
}

// A defect is built into wayfared by -break, and must fail its part of the scenario.
type defect struct {
	part  string
	patch rig.Patch
}

var defects = map[string]defect{
	// The signer forgets its daily limit.
	"limit": {"thief", rig.Patch{
		File: "custody/signerd/spending.go", Old: "transfer.Amount > allowance.Left-total", New: "false",
	}},
	// The audit believes the database about the treasury's addresses.
	"audit": {"edits", rig.Patch{File: "marketplace/audit/audit.go", Old: "r.checkAddresses(t, holdings)"}},
	// A quote that names a retired address is no longer honoured.
	"quotes": {"rotation", rig.Patch{
		File: "marketplace/payout/follow.go", Old: "return stated.HotAddresses(), nil", New: "return stated.HotAddresses()[:1], nil",
	}},
	// A move between keys leaves a cent behind.
	"move": {"rotation", rig.Patch{
		File: "marketplace/payout/sender/move.go", Old: "held := holdings.Of[retired]",
		New: "held := holdings.Of[retired]; held.Amount -= usdc.Cent",
	}},
}

// A bench is one run.
type bench struct {
	program, dir    string
	wallets, rounds int
	edits           []edit
	table           *tabwriter.Writer
	result          Result
}

var parts = []struct {
	name string
	run  func(*bench, context.Context) error
}{{"thief", (*bench).rob}, {"edits", (*bench).falsify}, {"rotation", (*bench).rotate}}

// Run prints a table to out. If the market fails the scenario, it returns both the Result and an error.
func Run(ctx context.Context, args []string, out io.Writer) (Result, error) {
	b := &bench{edits: edits()}
	flags, names := flag.NewFlagSet("custody", flag.ContinueOnError), strings.Join(slices.Sorted(maps.Keys(defects)), ", ")
	flags.SetOutput(out)
	flags.IntVar(&b.wallets, "wallets", 16, "how many wallets trade while the key changes")
	flags.IntVar(&b.rounds, "rounds", 10, "the least number of rounds of top-up, search and withdrawal for each")
	only := flags.String("only", "", "one `part`: thief, edits or rotation")
	broken := flags.String("break", "", "a `defect` that must fail its part, which alone is run: "+names)
	keep := flags.String("keep", "", "a new `folder` in which to leave the logs, databases and chains")
	if err := flags.Parse(args); err != nil {
		return Result{}, err
	}
	var patches []rig.Patch
	d, known := defects[*broken]
	if known {
		*only, patches = d.part, []rig.Patch{d.patch}
	}
	switch {
	case flags.NArg() > 0:
		return Result{}, fmt.Errorf("custody takes only flags, not %q", flags.Arg(0))
	case *broken != "" && !known:
		return Result{}, fmt.Errorf("-break takes one of %s, not %q", names, *broken)
	case !slices.Contains([]string{"", "thief", "edits", "rotation"}, *only):
		return Result{}, fmt.Errorf("-only takes thief, edits or rotation, not %q", *only)
	case b.wallets < 1 || b.wallets > maxWallets || b.rounds < 1 || b.rounds > maxRounds:
		return Result{}, fmt.Errorf("-wallets must be from 1 to %d, and -rounds from 1 to %d", maxWallets, maxRounds)
	}

	folder, err := scratch.New("wayfare-custody")
	if err != nil {
		return Result{}, err
	}
	defer folder.Remove()
	if b.dir = folder.Dir; *keep != "" {
		if err := os.Mkdir(*keep, 0o755); err != nil {
			return Result{}, fmt.Errorf("-keep: %w", err)
		}
		b.dir = *keep
	}
	if b.program, err = rig.Build(ctx, folder.Dir, patches...); err != nil {
		return Result{}, err
	}
	return b.run(ctx, *only, out)
}

func (b *bench) run(ctx context.Context, only string, out io.Writer) (Result, error) {
	b.table = tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, part := range parts {
		if only != "" && only != part.name {
			continue
		}
		err := part.run(b, ctx)
		b.row("")
		if err := errors.Join(err, b.table.Flush()); err != nil {
			return Result{}, fmt.Errorf("%s: %w", part.name, err)
		}
	}
	if r := b.result; r.StolenOverLimit > 0 || r.Caught < r.Tampers || r.LostInRotation > 0 {
		return r, fmt.Errorf("%s was stolen over the limit, %d of %d edits were caught, and %d things were lost in rotation",
			r.StolenOverLimit, r.Caught, r.Tampers, r.LostInRotation)
	}
	return b.result, nil
}

// row adds a line to the table. Flush reports a failure to write it.
func (b *bench) row(format string, args ...any) { _, _ = fmt.Fprintf(b.table, format+"\n", args...) }
