package faults

import (
	"errors"
	"fmt"
	"io"
	"text/tabwriter"
	"time"
)

// shownFindings bounds each list under the table.
const shownFindings = 8

type tally struct {
	name  string
	count int
}

type report struct {
	settings   settings
	operations []*operation
	faults     []tally
	verdict    verdict
	audit      []string
	elapsed    time.Duration
}

func (r report) ended(k kind, how outcome) (n int) {
	for _, o := range r.operations {
		if o.kind == k && o.outcome == how {
			n++
		}
	}
	return n
}

func (r report) result() Result {
	result := Result{Lost: len(r.verdict.lost), Doubled: len(r.verdict.doubled)}
	for _, share := range mix {
		result.Payments += r.ended(share.kind, succeeded)
	}
	for _, fault := range r.faults {
		result.Faults += fault.count
	}
	return result
}

func (r report) failure() (err error) {
	if result := r.result(); result.Lost+result.Doubled+len(r.audit) > 0 {
		err = fmt.Errorf("%d lost, %d doubled, and %d findings of the audit", result.Lost, result.Doubled, len(r.audit))
	}
	for _, fault := range r.faults {
		if fault.count == 0 {
			err = errors.Join(err, fmt.Errorf("a fault never happened: %s", fault.name))
		}
	}
	for _, share := range mix {
		if r.ended(share.kind, succeeded) == 0 {
			err = errors.Join(err, fmt.Errorf("no %s went through", share.kind))
		}
	}
	return err
}

func (r report) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(format string, args ...any) { _, _ = fmt.Fprintf(table, format+"\n", args...) }
	row("Seed %d: %d operations from %d wallets in %s.", r.settings.seed, len(r.operations),
		r.settings.wallets, r.elapsed.Round(time.Second))
	if r.settings.broken != "" {
		row("The market had the defect %q.", r.settings.broken)
	}
	row("\noperation\tdone\trefused for funds")
	for _, share := range mix {
		row("%s\t%d\t%d", share.kind, r.ended(share.kind, succeeded), r.ended(share.kind, refusedForFunds))
	}
	row("\nfault\ttimes")
	for _, fault := range r.faults {
		row("%s\t%d", fault.name, fault.count)
	}
	row("\nlost\t%d\ndoubled\t%d\naudit findings\t%d", len(r.verdict.lost), len(r.verdict.doubled), len(r.audit))
	list := func(label string, findings []string) {
		for _, finding := range findings[:min(len(findings), shownFindings)] {
			row("%s: %s", label, finding)
		}
	}
	list("LOST", r.verdict.lost)
	list("DOUBLED", r.verdict.doubled)
	list("AUDIT", r.audit)
	return table.Flush()
}
