package agent

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

func TestABoughtSkillIsTrustedLessThanALearnedOne(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "open") }))
	defer site.Close()
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	for _, c := range []struct {
		market string
		login  bool
		want   replay.Code
	}{
		{login: true},
		{market: site.URL},
		{market: site.URL, login: true, want: replay.CodeConfirmRequired},
		{market: "https://market.example", want: replay.CodeUnreachable},
	} {
		require.NoError(t, a.Library.Install(&skill.Skill{
			Format: skill.Format, ID: "hours", Name: "hours", Site: site.Listener.Addr().String(), Login: c.login,
			Steps:   []skill.Step{{Method: http.MethodGet, Origin: site.URL, Path: "/"}},
			Outcome: skill.Outcome{As: skill.AsText, From: skill.Selector{In: skill.Text}},
		}, library.Source{Market: c.market}))
		result, err := a.Runner.Run(t.Context(), "hours", replay.Call{})
		require.NoError(t, err)
		require.Equal(t, c.want, result.Code, c)
	}
}

func TestABoughtSkillsLoginIsApprovedOnceForEachVersion(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	s := c.search("goods", "find goods")
	s.Login = true
	code := func(confirm bool) replay.Code {
		result, err := c.Runner.Run(t.Context(), "goods",
			replay.Call{Inputs: map[string]string{"word": "rope"}, Confirm: confirm})
		require.NoError(t, err)
		return result.Code
	}
	for _, description := range []string{"one version", "another"} {
		s.Description = description
		require.NoError(t, c.Library.Install(s, library.Source{Market: c.server.URL}))
		require.Equal(t, []replay.Code{replay.CodeConfirmRequired, "", ""}, []replay.Code{code(false), code(true), code(false)})
	}
}

func TestABoughtSkillReachesAPrivateOriginThatTheUserAllows(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	require.NoError(t, c.Library.Install(c.search("goods", "find goods"), library.Source{Market: "https://market.example"}))
	for origin, want := range map[string]replay.Code{"http://127.0.0.1:1": replay.CodeUnreachable, c.server.URL: ""} {
		_, err := c.Home.ChangeSettings(func(s *home.Settings) error { s.PrivateOrigins = []string{origin}; return nil })
		require.NoError(t, err)
		result, err := c.Runner.Run(t.Context(), "goods", wanting("", "rope").Call)
		require.NoError(t, err)
		require.Equal(t, want, result.Code)
	}
}
