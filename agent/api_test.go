package agent

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// echoSkill installs a skill whose answer is the path, the query and the key that its site received.
func echoSkill(t *testing.T, a *Agent, origin, path string) {
	t.Helper()
	require.NoError(t, a.install(&skill.Skill{
		Format: skill.Format, ID: "echo", Name: "echo", Site: strings.TrimPrefix(origin, "http://"),
		Inputs: []skill.Input{{Name: "n", Type: skill.TypeInteger, Required: true}},
		Steps: []skill.Step{{
			Method: http.MethodGet, Origin: origin, Path: path,
			Query: []skill.Pair{{Name: "n", Value: "${input.n}"}}, Headers: []skill.Pair{{Name: "X-Key", Value: "${vault.key}"}},
		}},
		Outcome: skill.Outcome{As: skill.AsText, From: skill.Selector{In: skill.Text}},
	}, source{}))
}

func echoSite(t *testing.T) (a *Agent, origin string) {
	t.Helper()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s with a key of %d", r.URL, len(r.Header.Get("X-Key")))
	}))
	t.Cleanup(site.Close)
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, a.SetSecret(site.URL, "key", "plum-otter"))
	echoSkill(t, a, site.URL, "/first")
	return a, site.URL
}

func callAPI(a *Agent, id, body string, change func(*http.Request)) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, "http://127.0.0.1:8403/v1/skills/"+id+"/run", strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer token")
	if change != nil {
		change(request)
	}
	response := httptest.NewRecorder()
	a.Handler("token").ServeHTTP(response, request)
	return response
}

func TestAWarmAgentSeesWhatAnotherProcessChanged(t *testing.T) {
	t.Parallel()
	a, origin := echoSite(t)
	answer := func() string {
		var result replay.Result
		require.NoError(t, json.Unmarshal(callAPI(a, "echo", `{"inputs":{"n":12345678901234567}}`, nil).Body.Bytes(), &result))
		return string(result.Result)
	}
	require.Equal(t, `"/first?n=12345678901234567 with a key of 10"`, answer())
	other, err := Open(a.home)
	require.NoError(t, err)
	require.NoError(t, other.SetSecret(origin, "key", "plum-otter-quay"))
	echoSkill(t, other, origin, "/other")
	require.Equal(t, `"/other?n=12345678901234567 with a key of 15"`, answer())
}

func TestASkillIsValidatedPerDigest(t *testing.T) {
	t.Parallel()
	a, origin := echoSite(t)
	requireState := func(want skill.State) {
		t.Helper()
		state, err := a.State("echo")
		require.NoError(t, err)
		require.Equal(t, want, state)
	}
	callAPI(a, "echo", `{"inputs":{"n":1},"dry_run":true}`, nil)
	callAPI(a, "echo", `{"inputs":{"n":"one"}}`, nil)
	requireState(skill.Candidate)
	callAPI(a, "echo", `{"inputs":{"n":1}}`, nil)
	requireState(skill.Validated)
	echoSkill(t, a, origin, "/other")
	requireState(skill.Candidate)
}

func TestTheLocalAPIRefusesStrangersPagesAndMistakes(t *testing.T) {
	t.Parallel()
	a, _ := echoSite(t)
	const body = `{"inputs":{"n":"1"}}`
	require.Equal(t, http.StatusOK, callAPI(a, "echo", body, nil).Code)
	require.Equal(t, http.StatusUnauthorized, callAPI(a, "echo", body, func(r *http.Request) { r.Header.Set("Authorization", "Bearer other") }).Code)
	require.Equal(t, http.StatusForbidden, callAPI(a, "echo", body, func(r *http.Request) { r.Host = "rebound.example:8403" }).Code)
	require.Equal(t, http.StatusForbidden, callAPI(a, "echo", body, func(r *http.Request) { r.Header.Set("Origin", "http://127.0.0.1:3000") }).Code)
	require.Equal(t, http.StatusNotFound, callAPI(a, "..%2Fwallet%2Fkey", body, nil).Code)
	for _, bad := range []string{``, `{"dryrun":true}`, `{"inputs":{"n":[1]}}`} {
		require.Equal(t, http.StatusBadRequest, callAPI(a, "echo", bad, nil).Code, bad)
	}
}
