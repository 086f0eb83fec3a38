package teach_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/teach"
)

func agentAndSite(t *testing.T) (a *agent.Agent, url string) {
	a, err := agent.Open(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(a.Sessions.CloseAll)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Seeds") }))
	t.Cleanup(site.Close)
	return a, site.URL
}

func TestSessionsAreLimitedAndOneThatEndsMakesRoom(t *testing.T) {
	t.Parallel()
	a, url := agentAndSite(t)
	var id string
	var err error
	for range browser.MaxTabs {
		id, err = a.Sessions.StartEmpty(nil)
		require.NoError(t, err)
	}
	_, err = a.Teacher.OpenPage(t.Context(), teach.PageRequest{URL: url})
	require.ErrorIs(t, err, teach.ErrTooManyPages)
	require.ErrorContains(t, err, id)
	r, err := a.Resolver.Resolve(t.Context(), resolve.Intent{Text: "read the page", URL: url})
	require.NoError(t, err)
	require.Contains(t, r.Next.String(), "close one of the open pages")

	require.NoError(t, a.Sessions.Close(id))
	_, err = a.Sessions.StartEmpty(home.ErrInvalid)
	require.ErrorIs(t, err, home.ErrInvalid)
	_, err = a.Sessions.StartEmpty(nil)
	require.NoError(t, err)
}

func TestAnIdleSessionEndsWithItsBrowser(t *testing.T) {
	t.Parallel()
	a, url := agentAndSite(t)
	a.Sessions.SetIdle(time.Millisecond)
	p, err := a.Teacher.OpenSession(t.Context(), teach.PageRequest{URL: url}, library.Source{})
	require.NoError(t, err)
	<-p.Capture.Closed()
	_, err = a.Sessions.Snapshot(t.Context(), p.ID, 0)
	require.ErrorIs(t, err, teach.ErrNoPage)
}
