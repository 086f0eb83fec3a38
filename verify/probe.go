// Package verify runs a skill against its site and says whether it still works.
// It sends only reads, and takes a site that turns the caller away for no evidence either way.
package verify

import (
	"context"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// An Outcome is what a probe showed.
type Outcome string

// The outcomes.
const (
	Passed       Outcome = "passed"
	Failed       Outcome = "failed"
	Inconclusive Outcome = "inconclusive"
)

// A Verdict is an outcome and, unless it passed, the reason.
type Verdict struct {
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason,omitempty"`
}

// Probe runs s with inputs that are known to have an answer.
func Probe(ctx context.Context, runner *replay.Runner, s *skill.Skill, inputs map[string]string) Verdict {
	if s.Writes() {
		return Verdict{Inconclusive, "a skill that writes is never probed"}
	}
	switch result := runner.Run(ctx, s, replay.Call{Inputs: inputs}); {
	case result.Status == replay.Succeeded && result.Empty:
		return Verdict{Failed, "the probe's answer is empty, which proves nothing"}
	case result.Status == replay.Succeeded:
		return Verdict{Outcome: Passed}
	case result.Code.Inconclusive():
		return Verdict{Inconclusive, result.Reason}
	default:
		return Verdict{Failed, result.Reason}
	}
}
