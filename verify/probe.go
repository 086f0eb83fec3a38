// Package verify runs a skill against its site and says whether it still works.
// It sends only reads, and takes a site that turns the caller away for no evidence either way.
package verify

import (
	"context"
	"encoding/json"
	"time"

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

// CodeRobots means that the site's robots.txt forbids a request of the skill.
const CodeRobots replay.Code = "robots"

// CodeEmpty means that the site answered properly, with nothing.
const CodeEmpty replay.Code = "empty"

// A Verdict is an outcome and, unless it passed, the reason.
type Verdict struct {
	Outcome Outcome     `json:"outcome"`
	Code    replay.Code `json:"code,omitempty"`
	// Reason may name paths and fields, so it is for those who hold the skill.
	Reason string `json:"reason,omitempty"`
	// Caveats are doubts that did not fail it. They name no path, field or value.
	Caveats []string `json:"caveats,omitempty"`
	// Drift is how the answer's shape has left the skill's.
	Drift []Change `json:"drift,omitempty"`
	// Answer is the result for the inputs that were given, if the run succeeded.
	Answer json.RawMessage `json:"-"`
	// HTTPStatus is that of the last response to those inputs.
	HTTPStatus int `json:"-"`
	// Took is that run's time, without any wait for the site's rate.
	Took time.Duration `json:"-"`
}

// A Change is a field that an answer has lost, or holds with another type.
type Change struct {
	Path string `json:"path"`
	Was  string `json:"was"`
	// Now is empty if the field is gone.
	Now string `json:"now,omitempty"`
}

// A Pacer keeps requests within each site's rate.
type Pacer interface {
	// Wait returns when one more request may go to site.
	Wait(ctx context.Context, site string) error
}

// A Prober runs reads on behalf of nobody in particular. It is safe for concurrent use.
type Prober struct {
	Runner replay.Runner
	// Pacer may be nil.
	Pacer Pacer
	// Now defaults to time.Now.
	Now func() time.Time
}

// Probe runs s once, with inputs that should have an answer.
func (p *Prober) Probe(ctx context.Context, s *skill.Skill, inputs map[string]string) Verdict {
	if s.Writes() {
		return Verdict{Outcome: Inconclusive, Reason: "a skill that writes is never probed"}
	}
	result := p.Runner.Run(ctx, s, replay.Call{Inputs: inputs})
	v := Verdict{Outcome: Failed, Code: result.Code, Reason: result.Reason, Answer: result.Result, HTTPStatus: result.HTTPStatus}
	v.Took = time.Duration(result.Timing.TotalMS * float64(time.Millisecond))
	switch {
	case result.Status == replay.Succeeded && result.Empty:
		v.Code, v.Reason = CodeEmpty, "the probe's answer is empty, which proves nothing"
	case result.Status == replay.Succeeded:
		v.Outcome = Passed
	case result.Code.Inconclusive():
		v.Outcome = Inconclusive
	}
	return v
}

// Gate decides whether s may be listed.
func (p *Prober) Gate(ctx context.Context, s *skill.Skill, inputs map[string]string) Verdict {
	return p.Probe(ctx, s, inputs)
}

// Check decides whether a listed skill still works.
func (p *Prober) Check(ctx context.Context, s *skill.Skill, probes []map[string]string) Verdict {
	return p.Probe(ctx, s, probes[0])
}
