package agent

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// echoSkill installs a skill whose answer is the path, the query and the key that its site received.
func echoSkill(t *testing.T, a *Agent, origin, path string) {
	t.Helper()
	require.NoError(t, a.Library.Install(&skill.Skill{
		Format: skill.Format, ID: "echo", Name: "echo", Site: strings.TrimPrefix(origin, "http://"),
		Inputs: []skill.Input{{Name: "n", Type: skill.TypeInteger, Required: true}},
		Steps: []skill.Step{{
			Method: http.MethodGet, Origin: origin, Path: path,
			Query: []skill.Pair{{Name: "n", Value: "${input.n}"}}, Headers: []skill.Pair{{Name: "X-Key", Value: "${vault.key}"}},
		}},
		Outcome: skill.Outcome{As: skill.AsText, From: skill.Selector{In: skill.Text}},
	}, library.Source{}))
}

func echoSite(t *testing.T) (a *Agent, origin string) {
	t.Helper()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s with a key of %d", r.URL, len(r.Header.Get("X-Key")))
	}))
	t.Cleanup(site.Close)
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, a.Vault.SetSecret(site.URL, "key", "plum-otter"))
	echoSkill(t, a, site.URL, "/first")
	return a, site.URL
}

func runEcho(t *testing.T, a *Agent, n string, dryRun bool) string {
	t.Helper()
	result, err := a.Runner.Run(t.Context(), "echo", replay.Call{Inputs: map[string]string{"n": n}, DryRun: dryRun})
	require.NoError(t, err)
	return string(result.Result)
}

func TestAWarmAgentSeesWhatAnotherProcessChanged(t *testing.T) {
	t.Parallel()
	a, origin := echoSite(t)
	answer := func() string { return runEcho(t, a, "12345678901234567", false) }
	require.Equal(t, `"/first?n=12345678901234567 with a key of 10"`, answer())
	other, err := Open(a.Home.Dir)
	require.NoError(t, err)
	require.NoError(t, other.Vault.SetSecret(origin, "key", "plum-otter-quay"))
	echoSkill(t, other, origin, "/other")
	require.Equal(t, `"/other?n=12345678901234567 with a key of 15"`, answer())
}

func TestASkillIsValidatedPerDigest(t *testing.T) {
	t.Parallel()
	a, origin := echoSite(t)
	requireState := func(want skill.State) {
		t.Helper()
		state, err := a.Library.State("echo")
		require.NoError(t, err)
		require.Equal(t, want, state)
	}
	runEcho(t, a, "1", true)
	runEcho(t, a, "one", false)
	requireState(skill.Candidate)
	runEcho(t, a, "1", false)
	requireState(skill.Validated)
	echoSkill(t, a, origin, "/other")
	requireState(skill.Candidate)
}
