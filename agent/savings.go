package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/pricing"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
)

// Savings is the running total of what skills have cost this home, and what a browser would have.
type Savings struct {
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

	// The estimates value each successful run as one task in a browser.
	EstimatedBrowserCost usdc.Amount `json:"estimated_browser_cost"`
	EstimatedBrowserMS   float64     `json:"estimated_browser_ms"`
}

// Fees is all that was paid or is owed.
func (s Savings) Fees() usdc.Amount { return s.SearchFees + s.InstallFees + s.SiteFees }

// MoneySaved is an estimate, and may be negative.
func (s Savings) MoneySaved() usdc.Amount { return s.EstimatedBrowserCost - s.Fees() }

// MSSaved is an estimate, and may be negative.
func (s Savings) MSSaved() float64 { return s.EstimatedBrowserMS - s.SpentMS }

// savingsBytes is one sector, and holds Savings with every number at its longest.
const savingsBytes = 512

func (a *Agent) savingsPath() string { return filepath.Join(a.home, "savings.json") }

// Savings returns the running total.
func (a *Agent) Savings() (s Savings, err error) {
	err = a.locked("savings", func() error {
		s, err = a.readSavings()
		return err
	})
	return s, err
}

// ResetSavings starts the total again.
func (a *Agent) ResetSavings() error {
	return a.locked("savings", func() error { return writePrivate(a.savingsPath(), nil) })
}

func (a *Agent) readSavings() (s Savings, err error) {
	data, err := os.ReadFile(a.savingsPath())
	// A power cut can leave a new file empty, or full of zeros.
	if data = bytes.Trim(data, "\x00"); len(data) > 0 {
		err = json.Unmarshal(data, &s)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s, advice.With(fmt.Errorf("read %s: %w", a.savingsPath(), err), advice.Remedy{Kind: advice.ResetSavings})
	}
	return s, nil
}

// A SavingsReport is Savings with its totals.
type SavingsReport struct {
	Savings
	Fees       usdc.Amount `json:"fees"`
	MoneySaved usdc.Amount `json:"estimated_money_saved"`
	MSSaved    float64     `json:"estimated_ms_saved"`
}

// Report works out the totals.
func (s Savings) Report() SavingsReport {
	return SavingsReport{s, s.Fees(), s.MoneySaved(), s.MSSaved()}
}

// addSavings overwrites the total in place, since waiting for the disk would take longer than a
// warm run. It reports no failure: the total is a statistic, and the caller's result matters more.
func (a *Agent) addSavings(add func(*Savings)) {
	_ = a.locked("savings", func() error {
		s, err := a.readSavings()
		if err != nil {
			return err
		}
		if s.Since.IsZero() {
			s.Since = a.now().UTC().Truncate(time.Second)
		}
		add(&s)
		data, err := json.Marshal(s)
		if err != nil {
			return err
		}
		file, err := os.OpenFile(a.savingsPath(), os.O_WRONLY|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(file, "%-*s\n", savingsBytes-1, data)
		return errors.Join(err, file.Close())
	})
}

// noteShopping adds a visit to the market to the total, if anything was paid there.
func (a *Agent) noteShopping(cost Cost, gotSkill bool, took time.Duration) {
	if cost.Search+cost.Install == 0 {
		return
	}
	a.addSavings(func(s *Savings) {
		if cost.Search > 0 {
			s.Searches++
		}
		s.SearchFees += cost.Search
		s.InstallFees += cost.Install
		s.SpentMS += float64(took.Milliseconds())
		if !gotSkill && cost.Search > 0 {
			s.WastedSearches++
			s.WastedFees += cost.Search
		}
	})
}

// noteRun adds a run to the total.
func (a *Agent) noteRun(ran *skill.Skill, result replay.Result, settings Settings) {
	if result.Timing.Requests == 0 {
		return
	}
	shape := pricing.Shape{Steps: len(ran.Steps), Inputs: len(ran.Inputs), Login: ran.NeedsLogin()}
	cost := pricing.Estimate(shape).Total
	if settings.RediscoveryCost != nil {
		cost = *settings.RediscoveryCost
	}
	a.addSavings(func(s *Savings) {
		s.SiteFees += result.SiteFee.Total()
		s.SpentMS += result.Timing.TotalMS
		if result.Status != replay.Succeeded {
			s.FailedRuns++
			return
		}
		s.Runs++
		s.EstimatedBrowserCost += cost
		s.EstimatedBrowserMS += float64(shape.BrowserTime().Milliseconds())
	})
}
