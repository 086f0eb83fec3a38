// Package coldstart measures how many uses it takes for a skill to repay the
// time spent recording, learning and publishing it.
package coldstart

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math"
	"slices"
	"text/tabwriter"
	"time"
)

// Result compares the skill with a browser that is launched for each task, as the browser of each recording is.
type Result struct {
	BreakEvenUses float64 `json:"break_even_uses"`
}

// A round holds the times for one new site, from the first recording to a listed skill.
type round struct {
	// recording is the time of both recordings, each from the browser's launch to its exit. launches is the part of
	// that before their first steps.
	recording, launches  time.Duration
	learning, publishing time.Duration
	// browser is an unrecorded run including the launch. openBrowser is one in a tab that has done the task before.
	browser, openBrowser time.Duration
	replay               time.Duration
	// learnOnce is the time of learning alone. learnTenfold is the same with each recorded exchange repeated ten times.
	learnOnce, learnTenfold time.Duration
}

// Run learns a search on Datasette several times over, and reports the medians.
func Run(ctx context.Context, args []string, out io.Writer) (Result, error) {
	flags := flag.NewFlagSet("coldstart", flag.ContinueOnError)
	count := flags.Int("rounds", 5, "how many times to start from nothing")
	if err := flags.Parse(args); err != nil {
		return Result{}, err
	}
	c, stop, err := startContributor(ctx)
	if err != nil {
		return Result{}, err
	}
	defer stop()
	rounds := make([]round, max(*count, 1))
	for i := range rounds {
		if rounds[i], err = c.measure(ctx, i); err != nil {
			return Result{}, err
		}
	}

	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(name string, part func(round) time.Duration) float64 {
		var times []float64
		for _, r := range rounds {
			times = append(times, part(r).Seconds()*1000)
		}
		slices.Sort(times)
		fmt.Fprintf(table, "%s\t%.1f ms\n", name, times[len(times)/2])
		return times[len(times)/2]
	}
	recording := row("recording twice", func(r round) time.Duration { return r.recording })
	launches := row("  of which launching", func(r round) time.Duration { return r.launches })
	learning := row("learning and installing", func(r round) time.Duration { return r.learning })
	publishing := row("publishing until listed", func(r round) time.Duration { return r.publishing })
	browser := row("one browser run, with its launch", func(r round) time.Duration { return r.browser })
	openBrowser := row("one browser run, in a used tab", func(r round) time.Duration { return r.openBrowser })
	replay := row("one replay", func(r round) time.Duration { return r.replay })
	row("learning alone", func(r round) time.Duration { return r.learnOnce })
	row("  at ten times the exchanges", func(r round) time.Duration { return r.learnTenfold })
	uses := (recording + learning + publishing - browser) / (browser - replay)
	fmt.Fprintf(table, "uses to break even\t%.2f\n", uses)
	fmt.Fprintf(table, "  if every browser were already open\t%.2f\n",
		(recording-launches+learning+publishing-openBrowser)/(openBrowser-replay))
	return Result{math.Round(uses*100) / 100}, table.Flush()
}
