package replay_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// serve returns a skill that reads /items from a site, and a count of the site's requests.
func serve(t *testing.T, handler http.HandlerFunc) (*skill.Skill, *atomic.Int32) {
	var requests atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handler(w, r)
	}))
	t.Cleanup(site.Close)
	return &skill.Skill{
		Format: skill.Format, ID: "items", Name: "items", Site: strings.TrimPrefix(site.URL, "http://"),
		Steps: []skill.Step{{Method: http.MethodGet, Origin: site.URL, Path: "/items"}},
		Outcome: skill.Outcome{
			As: skill.AsData, From: skill.Selector{In: skill.JSON, Rows: "/items/*"},
			Fields: []skill.Field{{Path: "/*/name", Type: skill.TypeString}},
		},
	}, &requests
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

const items = `{"items":[{"name":"rope"}]}`

func TestOnlyTheAnswerIsASuccess(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status int
		body   string
		code   replay.Code
		empty  bool
	}{
		{status: 200, body: items},
		{status: 200, body: `{"items":[]}`, empty: true},
		{status: 200, body: `{}`, empty: true},
		{status: 200, body: `{"things":[{"name":"rope"}]}`, code: replay.CodeChanged},
		{status: 200, body: `{"items":[{"other":1}]}`, code: replay.CodeChanged},
		{status: 200, body: `{"items":"gone"}`, code: replay.CodeChanged},
		{status: 200, body: `{"items":[],"errors":[{"message":"no"}]}`, code: replay.CodeRejected},
		{status: 200, body: `<html><input type=password>`, code: replay.CodeLoginRequired},
		{status: 200, body: `<html><title>Just a moment...</title>`, code: replay.CodeChallenge},
		{status: 200, body: items + strings.Repeat(" ", 2000), code: replay.CodeTooLarge},
		{status: 503, body: `<html><div class="g-recaptcha">`, code: replay.CodeChallenge},
		{status: 401, body: items, code: replay.CodeUnauthorized},
		{status: 402, code: replay.CodePaymentRequired},
		{status: 403, code: replay.CodeForbidden},
		{status: 429, code: replay.CodeRateLimited},
		{status: 500, code: replay.CodeServerError},
	} {
		s, _ := serve(t, answer(c.status, c.body))
		result := (&replay.Runner{MaxResponseBytes: 1000}).Run(t.Context(), s, replay.Call{})
		require.Equal(t, c.code, result.Code, c.body)
		require.Equal(t, c.code == "", result.Status == replay.Succeeded, c.body)
		require.Equal(t, c.empty, result.Empty, c.body)
	}
}

func TestAReadHonoursRetryAfter(t *testing.T) {
	t.Parallel()
	for wait, want := range map[string]int32{"0": 3, "3600": 1} {
		s, requests := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", wait)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		require.Equal(t, replay.CodeRateLimited, new(replay.Runner).Run(t.Context(), s, replay.Call{}).Code)
		require.Equal(t, want, requests.Load())
	}
}

func TestAWriteNeedsConfirmationAndIsNeverSentTwice(t *testing.T) {
	t.Parallel()
	for _, write := range []skill.Step{
		{Method: http.MethodPost, Path: "/orders", Headers: []skill.Pair{{Name: "Idempotency-Key", Value: "${new.uuid}"}}},
		{Method: http.MethodGet, Path: "/orders/delete"},
	} {
		s, requests := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/items" {
				panic(http.ErrAbortHandler)
			}
			fmt.Fprint(w, items)
		})
		// The read leaves a connection open, and net/http resends what fails on a reused one.
		write.Origin = s.Steps[0].Origin
		s.Steps = append(s.Steps, write)
		runner := replay.Runner{Transport: &http.Transport{}}
		require.Equal(t, replay.CodeConfirmRequired, runner.Run(t.Context(), s, replay.Call{}).Code)
		require.Zero(t, requests.Load())

		result := runner.Run(t.Context(), s, replay.Call{Confirm: true})
		require.Equal(t, replay.OutcomeUnknown, result.Status)
		require.Len(t, result.Effects, 1)
		require.EqualValues(t, 2, requests.Load(), write.Method)
	}
}

func TestAWriteLabelAlsoStopsRetries(t *testing.T) {
	t.Parallel()
	s, requests := serve(t, answer(http.StatusBadGateway, ""))
	s.Write = true
	require.Equal(t, replay.OutcomeUnknown, new(replay.Runner).Run(t.Context(), s, replay.Call{Confirm: true}).Status)
	require.EqualValues(t, 1, requests.Load())
}

type secrets map[string]string

func (s secrets) Secret(origin, _ string) (string, bool, error) {
	return s[origin], s[origin] != "", nil
}

func TestASecretGoesOnlyToItsOrigin(t *testing.T) {
	t.Parallel()
	other, reached := serve(t, answer(http.StatusOK, items))
	s, _ := serve(t, http.RedirectHandler(other.Steps[0].Origin, http.StatusTemporaryRedirect).ServeHTTP)
	key := []skill.Pair{{Name: "X-Key", Value: "${vault.key}"}}
	s.Steps[0].Headers, other.Steps[0].Headers = key, key
	runner := replay.Runner{Credentials: secrets{s.Steps[0].Origin: "hunter2"}}

	require.Equal(t, replay.CodeRedirect, runner.Run(t.Context(), s, replay.Call{}).Code)
	require.Equal(t, replay.CodeLoginRequired, runner.Run(t.Context(), other, replay.Call{}).Code)
	require.Zero(t, reached.Load())
	require.Equal(t, "‹your saved key›", runner.Run(t.Context(), s, replay.Call{DryRun: true}).Requests[0].Headers[0].Value)
}

func TestBadInputsSendNothing(t *testing.T) {
	t.Parallel()
	s, requests := serve(t, answer(http.StatusOK, items))
	s.Inputs = []skill.Input{{Name: "shelf", Type: skill.TypeString, Required: true}, {Name: "limit", Type: skill.TypeInteger}}
	s.Steps[0].Path = "/items/${input.shelf}"
	require.Equal(t, s.Inputs[:1], new(replay.Runner).Run(t.Context(), s, replay.Call{}).Missing)
	for _, inputs := range []map[string]string{{"shelf": "../admin"}, {"shelf": ""}, {"shelf": "a", "limit": "ten"}, {"shelf": "a", "shelve": "b"}} {
		require.Equal(t, replay.CodeInvalidInput, new(replay.Runner).Run(t.Context(), s, replay.Call{Inputs: inputs}).Code, inputs)
	}
	require.Zero(t, requests.Load())
}

func TestARunEndsWithItsTimeOrItsContext(t *testing.T) {
	t.Parallel()
	s, _ := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	require.Equal(t, replay.CodeTimeout, (&replay.Runner{Timeout: 20 * time.Millisecond}).Run(t.Context(), s, replay.Call{}).Code)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.Equal(t, replay.Cancelled, new(replay.Runner).Run(ctx, s, replay.Call{}).Status)
}
