package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
)

// A chandlery is a site whose search can move, and an agent with a clock of its own.
type chandlery struct {
	*Agent
	t      testing.TB
	server *httptest.Server
	path   atomic.Pointer[string]
	calls  atomic.Int64
	ahead  atomic.Int64
}

func newChandlery(t testing.TB) *chandlery {
	t.Helper()
	c := &chandlery{t: t}
	c.path.Store(new("/goods"))
	c.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprintf(w, `<form role="search" action="%s"><input type="search" name="q"></form>`, *c.path.Load())
			return
		}
		c.calls.Add(1)
		word, found := r.URL.Query().Get("q"), []map[string]string{}
		if r.URL.Path != *c.path.Load() || word == "nonesuch" {
			http.NotFound(w, r)
			return
		}
		for _, name := range []string{"tarred hemp rope", "long rope ladder", "polished brass storm lamp"} {
			if strings.Contains(name, word) {
				found = append(found, map[string]string{"name": name})
			}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(found)
	}))
	t.Cleanup(c.server.Close)
	c.Agent = c.openHome()
	return c
}

func (c *chandlery) openHome() *Agent {
	a, err := Open(c.t.TempDir())
	require.NoError(c.t, err)
	a.Markets.Timeout = time.Minute
	a.Home.Now = func() time.Time { return time.Now().Add(time.Duration(c.ahead.Load())) }
	return a
}

// search is a skill for the search where it is now. An empty id is derived.
func (c *chandlery) search(id, description string) *skill.Skill {
	s := &skill.Skill{
		Format: skill.Format, Name: "goods", Description: description, Site: c.server.Listener.Addr().String(),
		Inputs: []skill.Input{{Name: "word", Type: skill.TypeString, Required: true}},
		Steps: []skill.Step{
			{
				Method: http.MethodGet, Origin: c.server.URL, Path: *c.path.Load(),
				Query: []skill.Pair{{Name: "q", Value: "${input.word}"}},
			},
		},
		Outcome: skill.Outcome{
			As: skill.AsData, From: skill.Selector{In: skill.JSON, Rows: "/*"},
			Fields: []skill.Field{{Path: "/*/name", Type: skill.TypeString}},
		},
	}
	s.ID = cmp.Or(id, identity.Derive(s))
	return s
}

func (c *chandlery) learned(id, description string) {
	require.NoError(c.t, c.Library.Install(c.search(id, description), library.Source{}))
}

func wanting(text, word string) resolve.Intent {
	return resolve.Intent{Text: text, Call: replay.Call{Inputs: map[string]string{"word": word}}}
}

func resolved(t testing.TB, a *Agent, intent resolve.Intent) resolve.Resolution {
	t.Helper()
	r, err := a.Resolver.Resolve(t.Context(), intent)
	require.NoError(t, err)
	return r
}

func idsOf(candidates []library.Candidate) (ids []string) {
	for _, c := range candidates {
		ids = append(ids, c.ID)
	}
	return ids
}

func TestAnIntentRunsASkillOnlyIfEveryWordFits(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	c.learned("by-word", "Find goods in the chandlery by a word")
	order := c.search("order", "Order goods from the chandlery")
	order.Write = true
	require.NoError(t, c.Library.Install(order, library.Source{}))
	for text, want := range map[string]string{
		"search the chandlery's goods by word": "by-word",
		"List chandlery goods, please":         "by-word",
		"find rope goods in the chandlery":     "by-word",
		"order goods from the chandlery":       "order",
		"delete goods in the chandlery":        "",
		"find goods not in the chandlery":      "",
		"order goods":                          "",
		"goods":                                "",
	} {
		intent := wanting(text, "rope")
		intent.DryRun = true
		r := resolved(t, c.Agent, intent)
		require.Equal(t, want, r.Skill, text)
		require.Equal(t, want == "", r.Code == resolve.CodeSkillChoice, text)
	}
	require.Equal(t, resolve.CodeNoSkill, resolved(t, c.Agent, wanting("tomorrow's tides", "rope")).Code)
	require.Zero(t, c.calls.Load())
}

func TestAChoiceIsTheCallersAndIsThenRemembered(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	c.learned("north", "Find goods")
	c.learned("south", "find goods")
	intent := wanting("find goods", "lamp")
	tie := resolved(t, c.Agent, intent)
	require.Equal(t, replay.InputRequired, tie.Status)
	require.Equal(t, []string{"north", "south"}, idsOf(tie.Candidates))
	require.JSONEq(t, `{"type":"object","properties":{"word":{"type":"string"}},"required":["word"]}`,
		string(tie.Candidates[0].InputSchema))
	require.Zero(t, c.calls.Load())

	for _, text := range []string{"find goods", "what is for sale"} {
		chosen := wanting(text, "lamp")
		chosen.Skill = "south"
		require.JSONEq(t, `[{"name":"polished brass storm lamp"}]`, string(resolved(t, c.Agent, chosen).Result.Result))
	}
	again := resolved(t, c.Agent, intent)
	require.Equal(t, []string{"south", resolve.PathCache}, []string{again.Skill, again.Path})
	require.EqualValues(t, 3, c.calls.Load(), "the cache holds the route, not the result")

	c.ahead.Add(int64(25 * time.Hour))
	served := resolved(t, c.Agent, wanting("What is for sale", "rope"))
	require.Equal(t, []string{"south", resolve.PathInstalled}, []string{served.Skill, served.Path})
	lacking := resolved(t, c.Agent, resolve.Intent{Text: "what is for sale"})
	require.Equal(t, replay.CodeMissingInput, lacking.Code)
	require.Equal(t, []string{"south"}, idsOf(lacking.Candidates))

	found, err := c.Resolver.Discover(t.Context(), "goods", "")
	require.NoError(t, err)
	require.Equal(t, []string{library.Cold, library.Warm}, []string{found.Candidates[0].Warmth, found.Candidates[1].Warmth})
	require.NoError(t, c.Library.Forget("south"))
	require.Equal(t, "north", resolved(t, c.Agent, intent).Skill)
}

func TestAResultIsReusedOnlyOnRequestAndWithinItsAge(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	c.learned("goods", "find goods")
	calls := func(word string, maxAge time.Duration) int64 {
		intent := wanting("find goods", word)
		intent.MaxAge = maxAge
		r := resolved(t, c.Agent, intent)
		require.Contains(t, string(r.Result.Result), word)
		require.Equal(t, r.Timing.Requests == 0, !r.FetchedAt.IsZero())
		return c.calls.Load()
	}
	require.Equal(t, []int64{1, 2, 2, 3, 4}, []int64{
		calls("rope", 0), calls("rope", time.Hour), calls("rope", time.Hour), calls("lamp", time.Hour), calls("rope", 0),
	})
	c.ahead.Add(int64(2 * time.Hour))
	require.Equal(t, []int64{4, 5}, []int64{calls("rope", 3*time.Hour), calls("rope", time.Hour)})
}

func TestAnUnknownIDListsTheNearOnes(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	c.learned("example-com-5f0c2d7e91ab3c44", "find goods")
	for _, typed := range []string{"example-com-5f0c2d7e91ab3c45", "5f0c2d", "Goods"} {
		_, err := c.Resolver.Resolve(t.Context(), resolve.Intent{Skill: typed})
		require.ErrorIs(t, err, library.ErrNotInstalled)
		require.ErrorContains(t, err, "did you mean example-com-5f0c2d7e91ab3c44")
	}
	_, err := c.Runner.Run(t.Context(), "../harbour-master", replay.Call{})
	require.EqualError(t, err, `"../harbour-master": no such skill is installed`)
}

func TestEachSiteHasItsOwnRateAcrossProcesses(t *testing.T) {
	t.Parallel()
	c, other := newChandlery(t), newChandlery(t)
	c.learned("goods", "find goods")
	require.NoError(t, c.Library.Install(other.search("other", "find other goods"), library.Source{}))
	_, err := c.Home.ChangeSettings(func(s *home.Settings) error { s.SiteRate = new(0.01); return nil })
	require.NoError(t, err)
	code := func(id string) replay.Code {
		process, err := Open(c.Home.Dir)
		require.NoError(t, err)
		process.Home.Now = c.Home.Now
		result, err := process.Runner.Run(t.Context(), id, wanting("", "rope").Call)
		require.NoError(t, err)
		return result.Code
	}
	require.Equal(t, []replay.Code{"", replay.CodeRateLimited, ""}, []replay.Code{code("goods"), code("goods"), code("other")})
	c.ahead.Add(int64(100 * time.Second))
	require.Empty(t, code("goods"))
	require.EqualValues(t, 2, c.calls.Load())
}

func TestAHomeOfANewerVersionIsLeftAlone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "version"), fmt.Appendln(nil, home.Version+1), 0o600))
	_, err := Open(dir)
	require.ErrorContains(t, err, "upgrade Wayfare")
}
