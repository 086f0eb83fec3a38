package verify_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// moved serves robots.txt, and its stock behind a redirect.
func moved(robots func(http.ResponseWriter)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/robots.txt":
			http.Redirect(w, r, "/rules", http.StatusFound)
		case "/rules":
			robots(w)
		case "/stock":
			http.Redirect(w, r, "/v2?"+r.URL.RawQuery, http.StatusFound)
		default:
			answering(stock)(w, r)
		}
	}
}

func TestEveryRequestTakesATurnAndObeysRobots(t *testing.T) {
	t.Parallel()
	var forbidden atomic.Bool
	site := newSite(t, moved(func(w http.ResponseWriter) {
		_, _ = fmt.Fprint(w, "User-agent: wayfare\nDisallow: ", map[bool]string{true: "/v2"}[forbidden.Load()])
	}))
	s, now, turns := site.skill("string", asRows), time.Now(), 0
	p := &verify.Prober{Robots: verify.NewRobots(), Now: func() time.Time { return now }, Pacer: pacerFunc(func(_ context.Context, site string) error {
		require.Equal(t, s.Site, site)
		turns++
		return nil
	})}
	require.Equal(t, verify.Passed, p.Probe(t.Context(), s, q("rope")).Status)
	forbidden.Store(true)
	require.Equal(t, verify.Passed, p.Probe(t.Context(), s, q("lamp")).Status)
	now = now.Add(2 * time.Hour)
	v := p.Probe(t.Context(), s, q("rope"))
	require.Equal(t, verify.Inconclusive, v.Status)
	require.Equal(t, verify.CodeRobots, v.Code)
	require.Equal(t, []string{
		"/robots.txt", "/rules", "/stock?q=rope", "/v2?q=rope", "/stock?q=lamp", "/v2?q=lamp", "/robots.txt", "/rules", "/stock?q=rope",
	}, site.requests())
	require.Len(t, site.requests(), turns)
}

func TestNothingIsSentWhileRobotsCannotBeRead(t *testing.T) {
	t.Parallel()
	for status, want := range map[int]replay.Code{404: "", 403: "", 429: replay.CodeRateLimited, 500: replay.CodeServerError} {
		site := newSite(t, moved(func(w http.ResponseWriter) { w.WriteHeader(status) }))
		v := (&verify.Prober{Robots: verify.NewRobots()}).Probe(t.Context(), site.skill("string", asRows), q("rope"))
		require.Equal(t, want, v.Code)
		require.Equal(t, want == "", len(site.requests()) > 2)
	}
}

func TestWaitingForATurnIsNotTheSitesTime(t *testing.T) {
	t.Parallel()
	const limit = 500 * time.Millisecond
	p := &verify.Prober{Runner: replay.Runner{Timeout: limit}, Pacer: pacerFunc(func(ctx context.Context, _ string) error { return pause.For(ctx, limit) })}
	v := p.Probe(t.Context(), newSite(t, answering(stock)).skill("string", asRows), q("rope"))
	require.Equal(t, verify.Passed, v.Status, v.Reason)
	require.Less(t, v.Took, limit)
}

func TestASlowOrEndlessSiteCostsOneBoundedRun(t *testing.T) {
	t.Parallel()
	silent := newSite(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	p := &verify.Prober{Runner: replay.Runner{Timeout: 200 * time.Millisecond}}
	v := p.Check(t.Context(), silent.skill("string", asRows), []map[string]string{q("rope"), q("lamp")})
	require.Equal(t, verify.Failed, v.Status)
	require.Equal(t, replay.CodeTimeout, v.Code)
	require.NotContains(t, silent.requests(), "/stock?q=lamp")

	endless := newSite(t, func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, "[[[[[[[[[[[[[[[[")
		}
	})
	p = &verify.Prober{Runner: replay.Runner{MaxResponseBytes: 1 << 16}, Robots: verify.NewRobots()}
	require.Equal(t, replay.CodeTooLarge, p.Probe(t.Context(), endless.skill("string", asRows), q("rope")).Code)
}

func TestWhatMustNotBeSentIsNot(t *testing.T) {
	t.Parallel()
	site := newSite(t, answering(stock))
	expect := func(p *verify.Prober, change func(*skill.Skill), outcome verify.Status, code replay.Code) {
		t.Helper()
		s := site.skill("string", asRows)
		change(s)
		for _, v := range []verify.Verdict{p.Gate(t.Context(), s, q("rope")), p.Check(t.Context(), s, []map[string]string{q("rope")})} {
			require.Equal(t, outcome, v.Status)
			require.Equal(t, code, v.Code)
		}
		require.Empty(t, site.requests())
	}
	asItIs := func(*skill.Skill) {}
	expect(&verify.Prober{}, func(s *skill.Skill) { s.Steps[0].Method = http.MethodDelete }, verify.Inconclusive, replay.CodeConfirmRequired)
	expect(&verify.Prober{}, func(s *skill.Skill) { s.Login = true }, verify.Inconclusive, replay.CodeLoginRequired)
	expect(&verify.Prober{Pacer: pacerFunc(func(context.Context, string) error { return errors.New("full") })}, asItIs, verify.Inconclusive, verify.CodeBusy)
	expect(&verify.Prober{Runner: replay.Runner{Transport: netguard.Transport(false)}, Robots: verify.NewRobots()}, asItIs, verify.Failed, verify.CodePrivateAddress)
}
