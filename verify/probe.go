// Package verify runs a skill against its site and says whether it still works.
// Outside a proving ground it sends only reads, and values of its own only where the site offers them to a guest: see Session.
// If the site refuses the caller, as with a login page or a rate limit, the verdict is inconclusive and not a failure.
package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// A Status is what a probe showed.
type Status string

// The statuses.
const (
	Passed       Status = "passed"
	Failed       Status = "failed"
	Inconclusive Status = "inconclusive"
)

// The codes that only verification gives.
const (
	// CodeRobots means that the site's robots.txt forbids a request of the skill.
	CodeRobots replay.Code = "robots"
	// CodeEmpty means that the site answered properly, with nothing.
	CodeEmpty replay.Code = "empty"
	// CodeBusy means that the Pacer allowed no request just now. It says nothing of the site.
	CodeBusy replay.Code = "busy"
	// CodePrivateAddress means that the site's name leads to an address that must not be called.
	CodePrivateAddress replay.Code = "private_address"
	// CodeDelisted means that the site's owner wants no probes.
	CodeDelisted replay.Code = "delisted"
	// CodeInputIgnored means that the answer does not follow the inputs.
	CodeInputIgnored replay.Code = "input_ignored"
	// CodeNotOffered means that nothing was sent, since nobody vouched for the values and no page offers the request.
	CodeNotOffered replay.Code = "not_offered"
	// CodeNoSearch means that a POST was not sent, since the site's pages for guests do not show it to be a search.
	CodeNoSearch replay.Code = "no_search"
	// CodeWrote means that an answer, now or earlier, showed that this probe changes something. It is never sent again.
	CodeWrote replay.Code = "wrote"
)

// A Verdict is a status and, unless it passed, the reason.
type Verdict struct {
	Status Status      `json:"status"`
	Code   replay.Code `json:"code,omitempty"`
	// Reason may name paths and fields, so it is for those who hold the skill.
	Reason string `json:"reason,omitempty"`
	// Caveats are doubts that did not fail it. They name no path, field or value.
	Caveats []string `json:"caveats,omitempty"`
	// Drift lists the skill's fields that the answer has lost, or has with another type.
	Drift []Change `json:"drift,omitempty"`
	// Answer is the result for the inputs that were given, if the run succeeded.
	Answer json.RawMessage `json:"-"`
	// HTTPStatus and LastPath are those of the last response to those inputs, and so is LastBody if that was JSON.
	HTTPStatus int             `json:"-"`
	LastPath   string          `json:"-"`
	LastBody   json.RawMessage `json:"-"`
	// Took is that run's time, without any wait for the site's rate.
	Took time.Duration `json:"-"`

	// responses are the run's JSON bodies, which may suggest more values than its answer.
	responses []json.RawMessage
	// docs are all its responses, as far as they were kept.
	docs []*extract.Doc
}

// NoRead reports whether the skill was refused as one that writes, or is not shown to read.
func (v Verdict) NoRead() bool {
	return v.Code == replay.CodeConfirmRequired || v.Code == CodeNoSearch || v.Code == CodeWrote
}

func (v Verdict) as(status Status, code replay.Code, reason string) Verdict {
	v.Status, v.Code, v.Reason = status, code, reason
	return v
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
	// Wait returns when one more request may go to site, or with the reason why none may.
	Wait(ctx context.Context, site string) error
}

// A Prober runs skills that read, to test them. It is safe for concurrent use.
type Prober struct {
	// Runner's Timeout limits a run without its waits for the Pacer. With those waits, it may take three times as long.
	Runner replay.Runner
	// Pacer may be nil.
	Pacer Pacer
	// Robots is nil if robots.txt does not apply, as when a user checks its own skills.
	Robots *Robots
	// Writes may be nil, and then a probe that was seen to write is remembered only by its Session.
	Writes WriteLog
	// Grounds may be nil, and then nothing is written. GroundPacer paces the requests that sign in or write there.
	Grounds     Grounds
	GroundPacer Pacer
	// Now defaults to time.Now.
	Now func() time.Time
}

const defaultTimeout = 30 * time.Second

var errSlow = errors.New("the site did not answer in time")

// Probe runs s once, with inputs that should have an answer. The caller vouches for them, as in Session.Vouch.
func (p *Prober) Probe(ctx context.Context, s *skill.Skill, inputs map[string]string) Verdict {
	session := p.NewSession()
	session.Vouch(s, inputs)
	return session.alone(ctx, func() Verdict { return session.Run(ctx, s, inputs) })
}

// run sends the skill's requests. Only Session.Run may call it, after checking that they may be sent.
func (p *Prober) run(ctx context.Context, s *skill.Skill, call replay.Call) Verdict {
	runCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	limit := cmp.Or(p.Runner.Timeout, defaultTimeout)
	t := &transport{Prober: p, clock: startClock(limit, func() { cancel(errSlow) })}
	defer t.clock.stop()
	runner := p.Runner
	runner.Transport, runner.Timeout = t, 3*limit
	result := runner.Run(runCtx, s, call)

	v := Verdict{Status: Failed, Code: result.Code, Reason: result.Reason, Answer: result.Result, HTTPStatus: result.HTTPStatus}
	t.describe(&v)
	v.Took = t.clock.elapsed() - t.readingRobots
	switch {
	case result.Status == replay.Succeeded && result.Empty:
		return v.as(Failed, CodeEmpty, "the probe's answer is empty, which proves nothing")
	case result.Status == replay.Succeeded:
		return v.as(Passed, "", "")
	case ctx.Err() != nil:
		return v.as(Inconclusive, replay.CodeCancelled, "the probe was cancelled")
	case errors.Is(context.Cause(runCtx), errSlow):
		return v.as(Failed, replay.CodeTimeout, errSlow.Error())
	case t.refusal != nil:
		return v.as(t.refusal.status, t.refusal.code, t.refusal.reason)
	case result.Code == replay.CodeTimeout && t.clock.paused > limit:
		return v.as(Inconclusive, CodeBusy, "the probe spent its time waiting for the site's rate")
	case result.Code == replay.CodeConfirmRequired:
		return v.as(Inconclusive, CodeNotOffered, "with these values the request may write, so it was not sent")
	case result.Code.Inconclusive():
		v.Status = Inconclusive
	}
	return v
}

// shouldStop reports whether another run now would be wasted, or unwelcome.
func (v Verdict) shouldStop() bool {
	switch v.Code {
	case replay.CodeTimeout, replay.CodeUnreachable, replay.CodeRateLimited, replay.CodeChallenge, replay.CodeCancelled,
		CodeBusy, CodePrivateAddress, CodeDelisted, CodeWrote, CodeNoGround, CodeGroundLogins, CodeGroundSpent, CodeUnsafe:
		return true
	default:
		return false
	}
}

// harvestFor returns the values that the run's responses suggest for an input.
func (v Verdict) harvestFor(in skill.Input, given string) []candidate {
	return validCandidates(in, harvest(in.Name, given, append([]json.RawMessage{v.Answer}, v.responses...)))
}
