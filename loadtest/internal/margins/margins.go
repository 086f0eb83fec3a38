// Package margins holds the scenario that asks whether any way of using the market loses its operator money.
//
// Each condition of gas gets a real wayfared and a chain of its own, and the flows run on it one at a time. A flow's
// cost is what the fee payer's balance lost on the chain. Its revenue is what the treasury's gained there, less what
// the market then owes the flow's wallets, and less the price of what they bought. The market's own record of costs is
// read only afterwards, to check it.
package margins

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/internal/scratch"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
)

// Result is the scenario's last line.
type Result struct {
	Flows      int `json:"flows"`
	Conditions int `json:"conditions"`
	// Losing counts the flows that lost more than their bound under any condition.
	Losing int `json:"losing"`
}

// A condition is a state of the market for gas.
type condition struct {
	name string
	// coin is what one SOL is really worth.
	coin usdc.Amount
	// priorityFee is what the operator allows and every payer offers, in micro-lamports for each compute unit.
	priorityFee int64
	// unstated is set if the operator never says what SOL is worth.
	unstated bool
}

var conditions = []condition{
	{name: "50", coin: 50 * usdc.Dollar, priorityFee: 1},
	{name: "200", coin: 200 * usdc.Dollar, priorityFee: 1},
	{name: "1000", coin: 1000 * usdc.Dollar, priorityFee: 1},
	{name: "priority", coin: 200 * usdc.Dollar, priorityFee: 50_000},
	{name: "unstated", coin: 1000 * usdc.Dollar, priorityFee: 1, unstated: true},
}

// The controls. Each is a mistake in the market's settings that must fail the run.
const (
	// wrongPrice tells the market half of what SOL is worth.
	wrongPrice = "price"
	// wrongBound gives the market a hundred times the daily bound that the run holds it to.
	wrongBound = "bound"
)

type settings struct {
	conditions []condition
	flows      []flow
	broken     string
}

func parse(args []string, out io.Writer) (s settings, err error) {
	flags := flag.NewFlagSet("margins", flag.ContinueOnError)
	flags.SetOutput(out)
	onlyConditions := flags.String("conditions", "", "run only these conditions, given as a `list` with commas")
	onlyFlows := flags.String("flows", "", "run only these flows, given as a `list` with commas")
	flags.StringVar(&s.broken, "break", "", "a wrong `setting`, price or bound, which must fail the run")
	if err := flags.Parse(args); err != nil {
		return s, err
	}
	if flags.NArg() > 0 {
		return s, fmt.Errorf("margins takes only flags, not %q", flags.Arg(0))
	}
	if !slices.Contains([]string{"", wrongPrice, wrongBound}, s.broken) {
		return s, fmt.Errorf("-break takes price or bound, not %q", s.broken)
	}
	if s.conditions, err = pick("-conditions", *onlyConditions, conditions, func(c condition) string { return c.name }); err != nil {
		return s, err
	}
	s.flows, err = pick("-flows", *onlyFlows, flows, func(f flow) string { return f.name })
	return s, err
}

// pick returns the items that list names, in their own order. An empty list names them all.
func pick[T any](flagName, list string, all []T, nameOf func(T) string) (picked []T, _ error) {
	if list == "" {
		return all, nil
	}
	wanted, known := strings.Split(list, ","), []string{}
	for _, item := range all {
		if known = append(known, nameOf(item)); slices.Contains(wanted, nameOf(item)) {
			picked = append(picked, item)
		}
	}
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s takes %s, not %q", flagName, strings.Join(known, ", "), name)
		}
	}
	return picked, nil
}

// Run prints a table to out. If the market fails the scenario, it returns both the Result and an error.
func Run(ctx context.Context, args []string, out io.Writer) (Result, error) {
	s, err := parse(args, out)
	if err != nil {
		return Result{}, err
	}
	folder, err := scratch.New("wayfare-margins")
	if err != nil {
		return Result{}, err
	}
	defer folder.Remove()
	program, err := rig.Build(ctx, folder.Dir)
	if err != nil {
		return Result{}, err
	}
	// The markets run side by side, since each spends most of its time waiting for blocks.
	r := make(report, len(s.conditions))
	markets, ctx := errgroup.WithContext(ctx)
	for i, c := range s.conditions {
		markets.Go(func() (err error) {
			config := rig.Config{Dir: folder.Path(c.name), Program: program, SlotTime: slotTime, Replicas: 1, RealCharges: true}
			if r[i], err = try(ctx, config, c, s); err != nil {
				return fmt.Errorf("condition %s: %w", c.name, err)
			}
			return nil
		})
	}
	if err := markets.Wait(); err != nil {
		return Result{}, err
	}
	return Result{Flows: len(s.flows), Conditions: len(r), Losing: len(r.losing())}, errors.Join(r.print(out), r.failure())
}
