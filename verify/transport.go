package verify

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/verify/ground"
)

const (
	// maxRequests is twice the steps that a skill may have. Redirects and retries could make it hundreds.
	maxRequests = 40
	// maxKeptBytes bounds the JSON that one run keeps for harvesting, and also its other bodies.
	maxKeptBytes = 1 << 20
)

// A refusal is why a request was not sent.
type refusal struct {
	status Status
	code   replay.Code
	reason string
}

func (r *refusal) Error() string { return r.reason }

func (r *refusal) verdict() Verdict { return Verdict{Status: r.status, Code: r.code, Reason: r.reason} }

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
	refusal *refusal
	kept    []*keptBody
	// jsonBytes and otherBytes count what has been read.
	jsonBytes, otherBytes int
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
	if response.StatusCode == http.StatusSwitchingProtocols {
		return response, nil // The body is the connection, which replay also writes to, bounds and closes.
	}
	body := &keptBody{ReadCloser: response.Body, url: request.URL, response: response, read: &t.otherBytes}
	if body.isJSON() {
		body.read = &t.jsonBytes
	}
	t.kept, response.Body = append(t.kept, body), body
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
	if unsafe, ok := errors.AsType[*ground.RefusalError](err); ok {
		return nil, &refusal{Failed, CodeUnsafe, "a request was not sent: " + unsafe.Reason}
	}
	if errors.Is(err, netguard.ErrPrivateAddress) {
		reason := fmt.Sprintf("%.100s has a private address, and only public ones are called", request.URL.Hostname())
		return nil, &refusal{Failed, CodePrivateAddress, reason}
	}
	return response, err
}

// A keptBody copies what is read from it, until its run has kept enough.
type keptBody struct {
	io.ReadCloser
	url      *url.URL
	response *http.Response
	content  bytes.Buffer
	// read counts the run's bytes of this kind.
	read *int
}

func (b *keptBody) isJSON() bool {
	return strings.Contains(b.response.Header.Get("Content-Type"), "json")
}

func (b *keptBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if *b.read += n; *b.read <= maxKeptBytes {
		b.content.Write(p[:n])
	}
	return n, err
}

// describe adds the run's responses to v.
func (t *transport) describe(v *Verdict) {
	for _, body := range t.kept {
		v.docs = append(v.docs, extract.NewDoc(body.url, body.response.StatusCode, body.response.Header, body.content.Bytes()))
		v.LastPath, v.LastBody = body.url.EscapedPath(), nil
		if body.isJSON() {
			v.LastBody = body.content.Bytes()
			v.responses = append(v.responses, v.LastBody)
		}
	}
}

// A clock counts a run's time. It is paused while the run waits for the Pacer, since the site does not cause that wait.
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
