package policy

import (
	"errors"
	"time"
)

// Trust says how often skills are checked, and what follows from the checks.
type Trust struct {
	SweepSeconds int64 `json:"sweep_seconds"`
	// StaleSeconds is how long a skill can go without a pass before it becomes unverified.
	StaleSeconds int64 `json:"stale_seconds"`
	// DeprecateAfter and DisableAfter count failures in a row.
	DeprecateAfter int `json:"deprecate_after"`
	DisableAfter   int `json:"disable_after"`
	// Smoothing is the weight of the latest check in the moving average.
	Smoothing float64 `json:"smoothing"`
	// ChecksKept is the length of a skill's history, from which its p50 and p95 come.
	ChecksKept int `json:"checks_kept"`
	// FeedbackWeight is the largest share of a skill's reliability that buyers' feedback can decide.
	FeedbackWeight float64 `json:"feedback_weight"`
	// FeedbackSeconds is how long feedback counts.
	FeedbackSeconds int64 `json:"feedback_seconds"`
	// RecheckSeconds is how soon after the last check a report of failure can bring on the next.
	RecheckSeconds int64 `json:"recheck_seconds"`
}

const (
	hourSeconds = 60 * 60
	daySeconds  = 24 * hourSeconds
	yearSeconds = 365 * daySeconds

	maxFeedbackWeight = 0.3
)

var defaultTrust = Trust{
	SweepSeconds: 6 * hourSeconds, StaleSeconds: 7 * daySeconds, DeprecateAfter: 3, DisableAfter: 5,
	Smoothing: 0.2, ChecksKept: 120,
	FeedbackWeight: maxFeedbackWeight, FeedbackSeconds: 30 * daySeconds, RecheckSeconds: hourSeconds,
}

// Validate returns an error that names each setting out of range.
func (t Trust) Validate() (err error) {
	for _, rule := range []struct {
		holds bool
		text  string
	}{
		{t.SweepSeconds >= 1, "sweep_seconds must be at least 1"},
		{
			t.StaleSeconds > t.SweepSeconds && t.StaleSeconds <= yearSeconds,
			"stale_seconds must be above sweep_seconds, and at most a year",
		},
		{t.DeprecateAfter >= 1, "deprecate_after must be at least 1"},
		{t.DisableAfter >= t.DeprecateAfter, "disable_after must be at least deprecate_after"},
		{t.Smoothing > 0 && t.Smoothing <= 1, "smoothing must be above 0, and at most 1"},
		{t.ChecksKept >= 1 && t.ChecksKept <= 10_000, "checks_kept must be from 1 to 10000"},
		{t.FeedbackWeight >= 0 && t.FeedbackWeight <= maxFeedbackWeight, "feedback_weight must be from 0 to 0.3"},
		{t.FeedbackSeconds >= daySeconds && t.FeedbackSeconds <= yearSeconds, "feedback_seconds must be from a day to a year"},
		{t.RecheckSeconds >= 1 && t.RecheckSeconds <= t.SweepSeconds, "recheck_seconds must be from 1 to sweep_seconds"},
	} {
		if !rule.holds {
			err = errors.Join(err, errors.New("trust."+rule.text))
		}
	}
	return err
}

// SweepEvery is SweepSeconds as a duration.
func (t Trust) SweepEvery() time.Duration { return time.Duration(t.SweepSeconds) * time.Second }

// StaleAfter is StaleSeconds as a duration.
func (t Trust) StaleAfter() time.Duration { return time.Duration(t.StaleSeconds) * time.Second }

// FeedbackLasts is FeedbackSeconds as a duration.
func (t Trust) FeedbackLasts() time.Duration { return time.Duration(t.FeedbackSeconds) * time.Second }

// RecheckAfter is RecheckSeconds as a duration.
func (t Trust) RecheckAfter() time.Duration { return time.Duration(t.RecheckSeconds) * time.Second }
