package policy

import "time"

// Trust says how often skills are checked, and what follows from the checks.
type Trust struct {
	SweepSeconds int64 `json:"sweep_seconds"`
}

var defaultTrust = Trust{SweepSeconds: 6 * 60 * 60}

// SweepEvery is SweepSeconds as a duration.
func (t Trust) SweepEvery() time.Duration { return time.Duration(t.SweepSeconds) * time.Second }
