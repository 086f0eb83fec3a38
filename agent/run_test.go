package agent

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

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
		require.NoError(t, a.install(&skill.Skill{
			Format: skill.Format, ID: "hours", Name: "hours", Site: site.Listener.Addr().String(), Login: c.login,
			Steps:   []skill.Step{{Method: http.MethodGet, Origin: site.URL, Path: "/"}},
			Outcome: skill.Outcome{As: skill.AsText, From: skill.Selector{In: skill.Text}},
		}, source{Market: c.market}))
		result, err := a.Run(t.Context(), "hours", replay.Call{})
		require.NoError(t, err)
		require.Equal(t, c.want, result.Code, c)
	}
}
