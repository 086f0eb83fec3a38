package verify

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

const (
	// maxRequests is twice the steps that a skill may have. Redirects and retries could make it hundreds.
	maxRequests = 40
	// maxKeptBytes bounds the responses that one run keeps for harvesting.
	maxKeptBytes = 1 << 20
)

// A refusal is why a request was not sent.
type refusal struct {
	status Status
	code   replay.Code
	reason string
}

func (r *refusal) Error() string { return r.reason }

// A WithheldError is how a Runner's Transport declines to send a request. The probe is then inconclusive.
type WithheldError struct {
	Code   replay.Code
	Reason string
}

func (e *WithheldError) Error() string { return e.Reason }

// A transport carries one run's requests, which come one at a time. Redirects
// and retries pass through it too, so none escapes the pace or robots.txt.
type transport struct {
	*Prober
	clock         *clock
	readingRobots time.Duration
	requests      int
	// refusal is that of the last request. Replay sees it only as a failed connection.
	refusal  *refusal
	kept     []*bytes.Buffer
	keptLen  int
	lastPath string
	lastKept bool
}

// RoundTrip implements http.RoundTripper.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	var response *http.Response
	err := t.obeyRobots(request)
	if err == nil {
		response, err = t.send(request)
	}
	if t.refusal, _ = errors.AsType[*refusal](err); err != nil {
		return nil, err
	}
	t.lastPath, t.lastKept = request.URL.EscapedPath(), strings.Contains(response.Header.Get("Content-Type"), "json")
	if t.lastKept {
		t.kept = append(t.kept, &bytes.Buffer{})
		response.Body = keptBody{response.Body, t}
	}
	return response, nil
}

func (t *transport) send(request *http.Request) (*http.Response, error) {
	if t.requests++; t.requests > maxRequests {
		return nil, &refusal{Failed, replay.CodeRedirect, fmt.Sprintf("one run takes more than %d requests", maxRequests)}
	}
	if t.Pacer != nil {
		site, err := skill.SiteOf(request.URL.String())
		if err != nil {
			return nil, err
		}
		resume := t.clock.pause()
		err = t.Pacer.Wait(request.Context(), site)
		resume()
		if err != nil {
			return nil, &refusal{Inconclusive, CodeBusy, "no request can go to the site just now; try again later"}
		}
	}
	response, err := cmp.Or(t.Runner.Transport, http.DefaultTransport).RoundTrip(request)
	if withheld, ok := errors.AsType[*WithheldError](err); ok {
		return nil, &refusal{Inconclusive, withheld.Code, withheld.Reason}
	}
	if errors.Is(err, netguard.ErrPrivateAddress) {
		return nil, &refusal{Failed, CodePrivateAddress, fmt.Sprintf("%.100s has a private address, and only public ones are called", request.URL.Hostname())}
	}
	return response, err
}

// A keptBody copies what is read from it, until its run has kept enough.
type keptBody struct {
	io.ReadCloser
	run *transport
}

func (b keptBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.run.keptLen += n; b.run.keptLen <= maxKeptBytes {
		b.run.kept[len(b.run.kept)-1].Write(p[:n])
	}
	return n, err
}

func (t *transport) responses() []json.RawMessage {
	var bodies []json.RawMessage
	for _, body := range t.kept {
		bodies = append(bodies, body.Bytes())
	}
	return bodies
}

// A clock counts a run's time. It is paused for the pace, which is not the site's doing.
type clock struct {
	started       time.Time
	limit, paused time.Duration
	alarm         *time.Timer
}

func startClock(limit time.Duration, expire func()) *clock {
	return &clock{started: time.Now(), limit: limit, alarm: time.AfterFunc(limit, expire)}
}

func (c *clock) elapsed() time.Duration { return time.Since(c.started) - c.paused }

func (c *clock) stop() { c.alarm.Stop() }

func (c *clock) pause() (resume func()) {
	c.stop()
	since := time.Now()
	return func() {
		c.paused += time.Since(since)
		c.alarm.Reset(c.limit - c.elapsed())
	}
}
