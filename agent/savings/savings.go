// Package savings keeps the running total of what skills have cost, and of what a browser would have.
//
// The total is a statistic. A failure to update it never fails a call, and it is the one file of the home
// that is overwritten in place.
package savings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/pricing"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
)

// A Tally keeps the running total of one home.
type Tally struct {
	home *home.Home
}

// New returns a Tally. It reads and writes nothing.
func New(h *home.Home) *Tally {
	return &Tally{home: h}
}

// Total is what skills have cost this home so far, and what a browser would have cost.
type Total struct {
	Since time.Time `json:"since,omitzero"`
	// Runs succeeded. FailedRuns sent a request and did not: they take time, and save nothing.
	Runs       int64 `json:"runs"`
	FailedRuns int64 `json:"failed_runs"`
	// Searches and SearchFees include the wasted ones, which led to no skill.
	Searches       int64       `json:"searches"`
	WastedSearches int64       `json:"wasted_searches"`
	SearchFees     usdc.Amount `json:"search_fees"`
	WastedFees     usdc.Amount `json:"wasted_fees"`
	InstallFees    usdc.Amount `json:"install_fees"`
	SiteFees       usdc.Amount `json:"site_fees"`
	// SpentMS is the measured time of runs and of buying skills.
	SpentMS float64 `json:"spent_ms"`

	// The estimates count each successful run as one task that a browser did not have to do.
	EstimatedBrowserCost usdc.Amount `json:"estimated_browser_cost"`
	EstimatedBrowserMS   float64     `json:"estimated_browser_ms"`
}

// Fees is all that was paid or is owed.
func (s Total) Fees() usdc.Amount { return s.SearchFees + s.InstallFees + s.SiteFees }

// MoneySaved is an estimate, and may be negative.
func (s Total) MoneySaved() usdc.Amount { return s.EstimatedBrowserCost - s.Fees() }

// MSSaved is an estimate, and may be negative.
func (s Total) MSSaved() float64 { return s.EstimatedBrowserMS - s.SpentMS }

// savingsBytes is one disk sector, which is written whole. It holds a Total with every number at its longest.
const savingsBytes = 512

func (t *Tally) path() string { return t.home.Path("savings.json") }

// Total returns the running total.
func (t *Tally) Total() (s Total, err error) {
	t.home.Backlog.Flush()
	err = t.home.Locked("savings", func() error {
		s, err = t.read()
		return err
	})
	return s, err
}

// Reset starts the total again.
func (t *Tally) Reset() error {
	t.home.Backlog.Flush()
	return t.home.Locked("savings", func() error { return home.WritePrivate(t.path(), nil) })
}

func (t *Tally) read() (s Total, err error) {
	data, err := os.ReadFile(t.path())
	// A power cut can leave a new file empty, or full of zeros.
	if data = bytes.Trim(data, "\x00"); len(data) > 0 {
		err = json.Unmarshal(data, &s)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s, advice.With(fmt.Errorf("read %s: %w", t.path(), err), advice.Remedy{Kind: advice.ResetSavings})
	}
	return s, nil
}

// A Report is a Total with the sums that follow from it.
type Report struct {
	Total
	Fees       usdc.Amount `json:"fees"`
	MoneySaved usdc.Amount `json:"estimated_money_saved"`
	MSSaved    float64     `json:"estimated_ms_saved"`
}

// Report works out the totals.
func (s Total) Report() Report {
	return Report{s, s.Fees(), s.MoneySaved(), s.MSSaved()}
}

// add overwrites the total in place, since waiting for the disk would take longer than a
// warm run. It reports no failure: the total is a statistic, and the caller's result matters more.
func (t *Tally) add(add func(*Total)) {
	_ = t.home.Locked("savings", func() error {
		s, err := t.read()
		if err != nil {
			return err
		}
		if s.Since.IsZero() {
			s.Since = t.home.Now().UTC().Truncate(time.Second)
		}
		add(&s)
		data, err := json.Marshal(s)
		if err != nil {
			return err
		}
		file, err := os.OpenFile(t.path(), os.O_WRONLY|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(file, "%-*s\n", savingsBytes-1, data)
		return errors.Join(err, file.Close())
	})
}

// NotePurchase adds the fees of a search and an install to the total, if either was paid.
func (t *Tally) NotePurchase(search, install usdc.Amount, gotSkill bool, took time.Duration) {
	if search+install == 0 {
		return
	}
	t.add(func(s *Total) {
		if search > 0 {
			s.Searches++
		}
		s.SearchFees += search
		s.InstallFees += install
		s.SpentMS += float64(took.Milliseconds())
		if !gotSkill && search > 0 {
			s.WastedSearches++
			s.WastedFees += search
		}
	})
}

// NoteRun adds a run to the total.
func (t *Tally) NoteRun(ran *skill.Skill, result replay.Result, settings home.Settings) {
	if result.Timing.Requests == 0 {
		return
	}
	shape := pricing.Shape{Steps: len(ran.Steps), Inputs: len(ran.Inputs), Login: ran.NeedsLogin()}
	cost := pricing.Estimate(shape).Total
	if settings.RediscoveryCost != nil {
		cost = *settings.RediscoveryCost
	}
	// The change may wait, so it must not hold on to the result, which can be large.
	fee, ms, succeeded := result.SiteFee.Total(), result.Timing.TotalMS, result.Status == replay.Succeeded
	home.Defer(&t.home.Backlog, t.path(), func(s *Total) {
		s.SiteFees += fee
		s.SpentMS += ms
		if !succeeded {
			s.FailedRuns++
			return
		}
		s.Runs++
		s.EstimatedBrowserCost += cost
		s.EstimatedBrowserMS += float64(shape.BrowserTime().Milliseconds())
	}, t.add)
}
