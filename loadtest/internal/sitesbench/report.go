package sitesbench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/wayfare-market/wayfare/loadtest/internal/apptasks"
)

// Result counts the tasks by verdict. Its medians are over the tasks that were right, reads and writes alike.
type Result struct {
	Tasks      int `json:"tasks"`
	Right      int `json:"right"`
	Wrong      int `json:"wrong"`
	Refused    int `json:"refused"`
	Unfinished int `json:"unfinished"`
	// OverBare is a replay's time over that of hand-written HTTP. Speedup is a browser's time over a replay's.
	OverBare        float64 `json:"median_over_bare"`
	Speedup         float64 `json:"median_speedup"`
	OverBareDelayed float64 `json:"median_over_bare_delayed"`
	SpeedupDelayed  float64 `json:"median_speedup_delayed"`
}

// A verdict is how Wayfare did on a task.
type verdict int

const (
	// right means that every call succeeded, with the right answer.
	right verdict = iota
	// wrong means that a call succeeded with a wrong answer, or did not store its write exactly once.
	wrong
	// refused means that Wayfare learned no skill, or said that a call had failed.
	refused
	// unfinished means that a lesson or a call did not reach its end.
	unfinished
)

func (v verdict) String() string { return [...]string{"right", "WRONG", "refused", "unfinished"}[v] }

// A verdictError ends one task. Any other error is the benchmark's own, and ends the run.
type verdictError struct {
	verdict verdict
	reason  string
}

func (e *verdictError) Error() string { return fmt.Sprintf("%s: %s", e.verdict, e.reason) }

// times are the medians of one task.
type times struct{ replay, bare, browser time.Duration }

func (t times) overBare() float64 { return float64(t.replay) / float64(t.bare) }
func (t times) speedup() float64  { return float64(t.browser) / float64(t.replay) }

// A row is all that is known of one task.
type row struct {
	name            string
	task            apptasks.Task
	skill           string
	verdict         verdict
	reason          string
	direct, delayed times
}

// settle takes the verdict from the error of one of the task's phases. It returns an error that ends the run.
func (r *row) settle(ctx context.Context, err error) error {
	if ended, ok := errors.AsType[*verdictError](err); ok {
		r.verdict, r.reason = ended.verdict, ended.reason
	} else if err != nil {
		return fmt.Errorf("%s: %w", r.task.Name, err)
	}
	return ctx.Err()
}

func summarise(rows []*row) Result {
	counts := map[verdict]int{}
	for _, r := range rows {
		counts[r.verdict]++
	}
	medianOf := func(ratio func(*row) float64) float64 {
		var ratios []float64
		for _, r := range rows {
			if r.verdict == right {
				ratios = append(ratios, ratio(r))
			}
		}
		return math.Round(median(ratios)*100) / 100
	}
	return Result{
		Tasks: len(rows), Right: counts[right], Wrong: counts[wrong], Refused: counts[refused], Unfinished: counts[unfinished],
		OverBare:        medianOf(func(r *row) float64 { return r.direct.overBare() }),
		Speedup:         medianOf(func(r *row) float64 { return r.direct.speedup() }),
		OverBareDelayed: medianOf(func(r *row) float64 { return r.delayed.overBare() }),
		SpeedupDelayed:  medianOf(func(r *row) float64 { return r.delayed.speedup() }),
	}
}

// median is zero for no values.
func median[T float64 | time.Duration](values []T) T {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func printTable(out io.Writer, rows []*row) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	const columns = "bare ms\treplay ms\tbrowser ms\tover bare\tspeedup"
	fmt.Fprintf(table, "\t\ton loopback\t\t\t\t\t%v each way\t\t\t\t\n", oneWayDelay)
	fmt.Fprintf(table, "task\tverdict\t%s\t%s\n", columns, columns)
	for _, r := range rows {
		fmt.Fprintf(table, "%s\t%s", r.name, r.verdict)
		for _, t := range []times{r.direct, r.delayed} {
			if r.verdict != right {
				fmt.Fprint(table, "\t\t\t\t\t")
				continue
			}
			fmt.Fprintf(table, "\t%.1f\t%.1f\t%.0f\t%.2f\t%.1f",
				t.bare.Seconds()*1000, t.replay.Seconds()*1000, t.browser.Seconds()*1000, t.overBare(), t.speedup())
		}
		fmt.Fprintln(table)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for _, r := range rows {
		if r.verdict != right {
			fmt.Fprintf(out, "%s is %s: %s\n", r.name, r.verdict, r.reason)
		}
	}
	return nil
}
