package soak

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"text/tabwriter"
	"time"
)

const (
	maxMegabytes = 500
	// maxGrowth bounds the mean of the run's last quarter over the mean of its second. The first quarter is warm-up.
	maxGrowth = 1.1
)

// Result is the scenario's last line.
type Result struct {
	CallsPerSecond  float64 `json:"calls_per_second"`
	PaidPerSecond   float64 `json:"paid_per_second"`
	Failed          int     `json:"failed"`
	PeakMegabytes   float64 `json:"peak_megabytes"`
	MemoryGrowth    float64 `json:"memory_growth"`
	GoroutineGrowth float64 `json:"goroutine_growth"`
}

type report struct {
	settings settings
	callers  []*caller
	samples  []sample
	audit    []string
}

// quarter returns the mean of the samples in the nth quarter of the run, counted from 0.
func (r report) quarter(n int) (mean sample) {
	part := r.samples[len(r.samples)*n/4 : len(r.samples)*(n+1)/4]
	for _, s := range part {
		mean.goroutines += s.goroutines / float64(len(part))
		mean.megabytes += s.megabytes / float64(len(part))
	}
	return mean
}

func (r report) times(kind int) (all []time.Duration) {
	for _, c := range r.callers {
		all = append(all, c.times[kind]...)
	}
	slices.Sort(all)
	return all
}

func (r report) refusals() map[string]int {
	all := map[string]int{}
	for _, c := range r.callers {
		for text, n := range c.refusals {
			all[text] += n
		}
	}
	return all
}

func (r report) result() (result Result) {
	for kind, share := range mix {
		rate := float64(len(r.times(kind))) / r.settings.length.Seconds()
		result.CallsPerSecond += rate
		if share.paid {
			result.PaidPerSecond += rate
		}
	}
	for _, n := range r.refusals() {
		result.Failed += n
	}
	for _, s := range r.samples {
		result.PeakMegabytes = max(result.PeakMegabytes, s.megabytes)
	}
	early, late := r.quarter(1), r.quarter(3)
	result.MemoryGrowth, result.GoroutineGrowth = late.megabytes/early.megabytes, late.goroutines/early.goroutines
	for _, figure := range []*float64{&result.CallsPerSecond, &result.PaidPerSecond,
		&result.PeakMegabytes, &result.MemoryGrowth, &result.GoroutineGrowth} {
		*figure = math.Round(*figure*100) / 100
	}
	return result
}

func (r report) failure() (err error) {
	result := r.result()
	if result.PeakMegabytes > maxMegabytes || max(result.MemoryGrowth, result.GoroutineGrowth) > maxGrowth {
		err = fmt.Errorf("the replica grew by over %.0f%%, or past %d MB", 100*(maxGrowth-1), maxMegabytes)
	}
	if result.Failed+len(r.audit) > 0 {
		err = errors.Join(err, fmt.Errorf("%d calls failed, and the audit found %q", result.Failed, r.audit))
	}
	return err
}

func (r report) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(format string, args ...any) { _, _ = fmt.Fprintf(table, format+"\n", args...) }
	row("%d callers for %s, on %d routes.\n\ncall\tdone\tp50\tp99", r.settings.callers, r.settings.length, r.settings.routes)
	for kind, share := range mix {
		if times := r.times(kind); len(times) > 0 {
			row("%s\t%d\t%s\t%s", share.name, len(times), times[len(times)/2].Round(time.Millisecond),
				times[len(times)*99/100].Round(time.Millisecond))
		}
	}
	row("\nquarter\tgoroutines\tresident MB")
	for n := range 4 {
		row("%d\t%.0f\t%.0f", n+1, r.quarter(n).goroutines, r.quarter(n).megabytes)
	}
	row("\nThe replica used %.2f cores.",
		(r.samples[len(r.samples)-1].cpuSeconds-r.samples[0].cpuSeconds)/r.settings.length.Seconds())
	for text, n := range r.refusals() {
		row("FAILED %d times: %s", n, text)
	}
	return table.Flush()
}
