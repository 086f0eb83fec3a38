package margins

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/costs"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// An outcome is what one flow did to the operator's money under one condition.
type outcome struct {
	flow          string
	lamports      int64
	revenue, cost usdc.Amount
	// bound is the most that the flow may lose.
	bound usdc.Amount
}

func (o outcome) losing() bool { return o.cost-o.revenue > o.bound }

// A trial is all the flows under one condition.
type trial struct {
	condition
	outcomes []outcome
	// recorded and findings are the market's own account of the same transactions.
	recorded costs.Margins
	findings []string
}

// doubts lists what would make a trial prove nothing, and where the market's account differs from the chain.
func (t trial) doubts() []string {
	doubts := slices.Clone(t.findings)
	var total outcome
	for _, o := range t.outcomes {
		if total.lamports, total.revenue = total.lamports+o.lamports, total.revenue+o.revenue; o.lamports == 0 {
			doubts = append(doubts, o.flow+" sent no transaction")
		}
	}
	if lamports := t.recorded.NativeUnits(solana.Devnet.ID); lamports != total.lamports {
		doubts = append(doubts,
			fmt.Sprintf("the market recorded a cost of %d lamports, and the chain shows %d", lamports, total.lamports))
	}
	if revenue := t.recorded.Total().Revenue; revenue != total.revenue {
		doubts = append(doubts, fmt.Sprintf("the market recorded revenue of %s, and the chain shows %s", revenue, total.revenue))
	}
	return doubts
}

type report []trial

// losing names the flows that lost more than their bound under any condition.
func (r report) losing() (names []string) {
	for _, t := range r {
		for _, o := range t.outcomes {
			if o.losing() && !slices.Contains(names, o.flow) {
				names = append(names, o.flow)
			}
		}
	}
	return names
}

func (r report) failure() (err error) {
	if losing := r.losing(); losing != nil {
		err = fmt.Errorf("these flows lose money: %s", strings.Join(losing, ", "))
	}
	for _, t := range r {
		for _, doubt := range t.doubts() {
			err = errors.Join(err, fmt.Errorf("condition %s: %s", t.name, doubt))
		}
	}
	return err
}

func (r report) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(format string, args ...any) { _, _ = fmt.Fprintf(table, format+"\n", args...) }
	for _, t := range r {
		stated := ""
		if t.unstated {
			stated = ", which the market was never told"
		}
		row("SOL at %s%s. Payers offer a priority fee of %d. The daily bound is %s.", t.coin, stated, t.priorityFee, t.bound())
		row("flow\tlamports\tcost\trevenue\tmargin\trevenue/cost\t")
		for _, o := range t.outcomes {
			verdict := ""
			if o.losing() {
				verdict = "LOSES"
			} else if o.revenue < o.cost {
				verdict = "within the bound"
			}
			row("%s\t%d\t%s\t%s\t%s\t%.2f\t%s",
				o.flow, o.lamports, o.cost, o.revenue, o.revenue-o.cost, float64(o.revenue)/float64(max(o.cost, 1)), verdict)
		}
		row("")
	}
	return table.Flush()
}
