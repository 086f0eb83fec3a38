package bounty

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/agent/vault"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

func TestAPlainFormIsFilledByItsFieldsNames(t *testing.T) {
	t.Parallel()
	fields := []capture.Field{
		{Ref: "menu", Kind: "search", Name: "q", Aside: true}, {Ref: "origin", Kind: "text", Name: "f1", Label: "From (airport)"},
		{Ref: "cabin", Kind: "select", Name: "cabinClass"}, {Ref: "secret", Kind: "password", Name: "pin"},
	}
	actions, err := formActions(fields, []string{"from", "cabin_class"})
	require.NoError(t, err)
	require.Equal(t, []teach.Action{
		{Kind: "select", Ref: "cabin", Value: "{cabin_class}"}, {Kind: "fill", Ref: "origin", Value: "{from}"},
		{Kind: "press", Value: "Enter"},
	}, actions)
	actions, err = formActions(fields, []string{"word"})
	require.NoError(t, err)
	require.Equal(t, "menu", actions[0].Ref)
	_, err = formActions(fields, []string{"from", "pin"})
	require.ErrorIs(t, err, ErrNeedsDriver)
}

// loginSite has a login form on its front page, and nothing else.
func loginSite(t *testing.T) (site *httptest.Server, requests *atomic.Int64) {
	requests = new(atomic.Int64)
	site = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.URL.Path != "/" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w,
			`<html><title>Tides</title><h1>Tide tables</h1><form><input name=user><input type=password name=password></form>`)
	}))
	t.Cleanup(site.Close)
	return site, requests
}

func TestAWorkspaceHasNoVaultAndReachesLoopbackOnlyInASandbox(t *testing.T) {
	t.Parallel()
	site, requests := loginSite(t)
	h := home.New(t.TempDir())
	require.NoError(t, vault.New(h).SetLogin(site.URL, "skipper", "rum and biscuits"))
	_, err := h.ChangeSettings(func(s *home.Settings) error {
		s.PrivateOrigins = []string{site.URL}
		return nil
	})
	require.NoError(t, err)
	worker := NewWorker(h.Path("workshops"), new(teach.Pages))
	lease := api.Lease{EndsAt: time.Now().Add(time.Hour), Bounty: api.Bounty{ID: "one", Site: site.Listener.Addr().String()}}
	demo := teach.Demonstration{URL: site.URL, UseProfile: true, Steps: []capture.Step{{Action: capture.Login}}}

	space, err := worker.openWorkspace("https://market.example", lease)
	require.NoError(t, err)
	_, err = space.teacher.Browse(t.Context(), demo)
	require.ErrorContains(t, err, "private address")
	// With no robots.txt to ask for, only the proxy is in the way.
	space.prober.Robots = nil
	_, err = space.teacher.Browse(t.Context(), demo)
	require.Error(t, err)
	require.Zero(t, requests.Load())

	space, err = worker.openWorkspace(site.URL, lease)
	require.NoError(t, err)
	_, err = space.teacher.Browse(t.Context(), demo)
	require.ErrorIs(t, err, browser.ErrNoLogins)
	space.EndsAt = time.Now()
	_, err = space.teacher.Browse(t.Context(), demo)
	require.ErrorContains(t, err, "lease has run out")
}

func TestAMissingPageIsTheSkillsFaultOnlyIfNoInputIsInItsPath(t *testing.T) {
	t.Parallel()
	site, _ := loginSite(t)
	for path, blamed := range map[string]bool{"/gone": true, "/harbours/${input.word}": false} {
		s := &skill.Skill{
			Format: skill.Format, ID: "tides", Name: "tides", Site: site.Listener.Addr().String(),
			Inputs: []skill.Input{{Name: "word", Type: skill.TypeString, Required: true}},
			Steps: []skill.Step{
				{Method: http.MethodGet, Origin: site.URL, Path: path, Query: []skill.Pair{{Name: "q", Value: "${input.word}"}}},
			},
			Outcome: skill.Outcome{As: skill.AsText, From: skill.Selector{In: skill.Text}},
		}
		verdict := guestProber(site.URL).Probe(t.Context(), s, map[string]string{"word": "yesterday's catch"})
		require.Equal(t, replay.CodeNotFound, verdict.Code, verdict.Reason)
		require.Equal(t, blamed, blamesSkill(s, verdict), path)
	}
}
