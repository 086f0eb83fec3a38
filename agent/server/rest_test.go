package server

import (
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/vault"
	"github.com/wayfare-market/wayfare/internal/openapi"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

const tarBody = `{"inputs": {"item": "tar"}}`

func TestEveryRouteRefusesStrangersAndPages(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	header := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}
	routes := []string{
		"POST /mcp", "POST /v1/sites/" + s.siteName() + "/mcp", "GET /v1/openapi.json", "POST /v1/skills/" + s.find + "/run",
	}
	for _, op := range s.service.operations() {
		routes = append(routes, op.route)
	}
	for _, route := range routes {
		for i, attempt := range []struct {
			change func(*http.Request)
			want   int
		}{
			{header("Authorization", ""), http.StatusUnauthorized},
			{header("Authorization", "Bearer other"), http.StatusUnauthorized},
			{header("Origin", "http://127.0.0.1:3000"), http.StatusForbidden},
			{header("Sec-Fetch-Site", "none"), http.StatusForbidden},
			{func(r *http.Request) { r.Host = "rebound.example:8403" }, http.StatusForbidden},
		} {
			status, _ := s.rest(route, tarBody, attempt.change)
			require.Equal(t, attempt.want, status, "%s, attempt %d", route, i)
		}
	}
	s.requireSeen(0)
	status, _ := s.rest("GET /healthz", "", header("Authorization", ""))
	require.Equal(t, http.StatusOK, status)
}

func TestMistakesAreRefusedAndSendNothing(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	run, huge := "POST /v1/skills/"+s.find+"/run", `{"inputs": {"item": "`+strings.Repeat("x", maxBodyBytes)+`"}}`
	for _, mistake := range []struct {
		route, body string
		want        int
	}{
		{run, ``, http.StatusBadRequest},
		{run, `{"inputs": {"item": "tar"}, "dryrun": true}`, http.StatusBadRequest},
		{run, `{"inputs": {"item": [[1]]}}`, http.StatusBadRequest},
		{run + "?dry_run=true", tarBody, http.StatusBadRequest},
		{"GET /v1/skills/" + s.find + "?skill=" + s.order, ``, http.StatusBadRequest},
		{"POST /v1/intent/resolve?skill=" + s.find, `{"skill": "other", "inputs": {"item": "tar"}}`, http.StatusBadRequest},
		{run, tarBody + tarBody, http.StatusBadRequest},
		{run, huge, http.StatusRequestEntityTooLarge},
		{"POST /v1/intent/resolve", huge, http.StatusRequestEntityTooLarge},
		{"POST /v1/intent/resolve", `{}`, http.StatusBadRequest},
		{"POST /v1/intent/resolve", `[]`, http.StatusBadRequest},
		{"POST /v1/skills/" + s.order + "/call", `{"inputs": {"item": "tar"}, "confirm": true}`, http.StatusBadRequest},
		{"POST /v1/pages", `{}`, http.StatusBadRequest},
		{"POST /v1/pages/absent/act", `{"kind": "wait"}`, http.StatusNotFound},
		{"POST /v1/skills/..%2Ftoken/run", tarBody, http.StatusNotFound},
		{"GET /v1/skills/" + s.find + "/files/..%2F..%2Ftoken", ``, http.StatusNotFound},
		{"GET /v1/sites/absent.example/openapi.json", ``, http.StatusNotFound},
		{"POST /v1/sites/absent.example/mcp", `{}`, http.StatusNotFound},
	} {
		status, text := s.rest(mistake.route, mistake.body)
		require.Equal(t, mistake.want, status, "%s %.80s", mistake.route, mistake.body)
		require.Contains(t, text, `"status":"failed"`)
	}
	_, text := s.rest(run, `{"inputs": {"item": [1]}}`)
	require.Contains(t, text, "takes one value")
	s.requireSeen(0)
}

func TestRESTOffersTheOperationsAndASkillsFiles(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	for _, path := range []string{resolve.PathInstalled, resolve.PathCache} {
		resolved := fetch[outcome](s, "POST /v1/intent/resolve", `{"intent": "find stock", "inputs": {"item": "tar"}}`)
		require.Equal(t, path, resolved.Path)
		require.Contains(t, string(resolved.Answer), "long tar")
	}
	require.Len(t, fetch[discoverOutput](s, "POST /v1/intent/discover", "").Candidates, 2)
	require.Equal(t, vault.LoginNone, fetch[credentialOutput](s, "GET /v1/credentials?origin="+s.site.URL, "").Login.Status)

	_, text := s.rest("GET /v1/skills/"+s.find+"/files/skill.yaml", "")
	exported, err := skill.Parse([]byte(text))
	require.NoError(t, err)
	require.Equal(t, fetch[inspectOutput](s, "GET /v1/skills/"+s.find, "").Digest, exported.Digest())
	fetch[done](s, "DELETE /v1/skills/"+s.find, "")
	require.Len(t, fetch[discoverOutput](s, "POST /v1/intent/discover", "").Candidates, 1)
}

func TestAPlainRunIsWholeAndCanConfirm(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	whole := fetch[struct{ Result []stockRow }](s, "POST /v1/skills/"+s.find+"/run", `{"inputs": {"item": "everything"}}`)
	require.Len(t, whole.Result, manyRows)
	order := "POST /v1/skills/" + s.order + "/run"
	require.Equal(t, replay.CodeConfirmRequired, fetch[replay.Result](s, order, tarBody).Code)
	require.Equal(t, replay.Succeeded, fetch[replay.Result](s, order, `{"inputs": {"item": "oak"}, "confirm": true}`).Status)
	s.requireSeen(1, "oak")
}

func TestASitesOpenAPIDescribesCallsThatWorkAndCannotConfirm(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	route, find := "GET /v1/sites/"+s.siteName()+"/openapi.json", "/v1/skills/"+s.find+"/call"
	doc := fetch[openapi.Document](s, route, "")
	require.Subset(t, slices.Collect(maps.Keys(doc.Paths)),
		[]string{find, "/v1/skills/" + s.order + "/call", "/v1/calls/{call}/resume"})
	described := doc.Paths[find]["post"]
	require.Equal(t, []string{"item"}, described.RequestBody.Content["application/json"].Schema.Properties["inputs"].Required)
	output, err := described.Responses["200"].Content["application/json"].Schema.Resolve(nil)
	require.NoError(t, err)
	require.NoError(t, output.Validate(fetch[object](s, "POST "+find, tarBody)))
	s.requireSeen(1)

	for _, route := range []string{route, "GET /v1/openapi.json"} {
		_, text := s.rest(route, "")
		require.NotContains(t, text, `"confirm"`)
	}
}

func TestTheManualNamesEveryRoute(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/local-api.md")
	require.NoError(t, err)
	for _, op := range New(Parts{}).operations() {
		require.Contains(t, string(manual), "`"+op.route+"`")
	}
}
