// Package prove tries a read that was just learned against its site, before the skill is trusted.
//
// It runs the recorded inputs, nonsense, and a value that no recording used. Values of its own go only into the
// inputs that the recordings show to be a search, a filter or a link to a record. It never runs a write.
package prove

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/verify"
)

// These limit the runs of one proof.
const (
	maxInputs = 3
	maxUnseen = 2
)

// A Run performs a skill once, without paying and without confirming a write.
type Run func(ctx context.Context, s *skill.Skill, inputs map[string]string) replay.Result

// An Example is what a proof starts from.
type Example struct {
	// Inputs should have an answer.
	Inputs map[string]string
	// Others are the caller's second values for some inputs, which should have another answer. The caller vouches
	// for them, so they are sent whether or not the site offers the input.
	Others map[string]string
	// Recordings are those that the skill was learned from, if they are at hand. The last one has Inputs.
	Recordings []trace.Recording
}

// A Report is the end of a proof.
type Report struct {
	// Skill is a copy of the skill, with its proof and with any check that the proof showed it to need.
	Skill *skill.Skill
	// Unsettled names an input that a second example would settle, if there is one. Suggested is then a value for
	// it from the site's own answers, or is empty.
	Unsettled, Suggested string
	// Other is the answer to the last of the caller's second values.
	Other *replay.Result
}

// A proof is the state of one call of Read.
type proof struct {
	Example
	Report
	run Run
	// first is the answer to the example's inputs. again is a second one, which is fetched only to tell noise from data.
	first, again json.RawMessage
	// stopped is set once the site turns the caller away, after which nothing more is sent.
	stopped bool
}

// Read proves a skill that reads.
func Read(ctx context.Context, run Run, s *skill.Skill, example Example) Report {
	tried := *s
	tried.Local.Proof = skill.ReadProof{Verdict: skill.Proven}
	tried.Outcome.Like.FallsBack = slices.Clone(s.Outcome.Like.FallsBack)
	p := &proof{Example: example, Report: Report{Skill: &tried}, run: run}
	if effects.MayWrite(s) {
		p.note(skill.Open, "it is not shown to read, so nothing was sent")
		return p.Report
	}
	if !p.repeatExample(ctx) {
		return p.Report
	}
	for i, in := range verify.DecidingInputs(s, example.Inputs) {
		switch {
		case p.Skill.Local.Proof.Verdict == skill.Refuted:
		case in.Type == skill.TypeFile || p.stopped || i >= maxInputs && p.Others[in.Name] == "":
			p.note(skill.Open, "the input %s was not tried with another value", in.Name)
		default:
			p.tryInput(ctx, in)
		}
	}
	return p.Report
}

// note adds evidence, and lowers the verdict to the given one.
func (p *proof) note(verdict skill.ProofVerdict, format string, args ...any) {
	proof := &p.Skill.Local.Proof
	proof.Evidence = append(proof.Evidence, fmt.Sprintf(format, args...))
	if proof.Verdict == skill.Proven || verdict == skill.Refuted {
		proof.Verdict = verdict
	}
}

// try runs the skill with one input changed.
func (p *proof) try(ctx context.Context, name, value string) replay.Result {
	inputs := maps.Clone(p.Inputs)
	inputs[name] = value
	return p.send(ctx, inputs)
}

func (p *proof) send(ctx context.Context, inputs map[string]string) replay.Result {
	if p.stopped {
		return replay.Result{Status: replay.Cancelled, Code: replay.CodeCancelled}
	}
	// The check for a fallback would hide the very answers that the proof compares.
	unchecked := *p.Skill
	unchecked.Outcome.Like.FallsBack = nil
	result := p.run(ctx, &unchecked, inputs)
	p.stopped = slices.Contains([]replay.Code{
		replay.CodeRateLimited, replay.CodeChallenge, replay.CodeCancelled, replay.CodeTimeout, replay.CodeUnreachable,
		replay.CodePaymentRequired,
	}, result.Code)
	return result
}

func answered(result replay.Result) bool { return result.Status == replay.Succeeded && !result.Empty }

// secondAnswer returns the answer of a second run with the example's inputs, or the first if that run has none.
func (p *proof) secondAnswer(ctx context.Context) json.RawMessage {
	if p.again == nil {
		p.again = p.first
		if result := p.send(ctx, p.Inputs); answered(result) {
			p.again = result.Result
		}
	}
	return p.again
}

// equalsFirst reports whether an answer is the example's, apart from noise and from repeating the input.
func (p *proof) equalsFirst(ctx context.Context, answer json.RawMessage, name, value string) bool {
	return verify.BaselineApartFrom(p.first, p.first, p.Inputs[name], value).Same(answer) ||
		verify.BaselineApartFrom(p.first, p.secondAnswer(ctx), p.Inputs[name], value).Same(answer)
}
