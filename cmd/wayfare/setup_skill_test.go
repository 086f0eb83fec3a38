package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/commission"
	"github.com/wayfare-market/wayfare/agent/server"
	"github.com/wayfare-market/wayfare/replay"
)

func TestWayfaresSkillNamesEveryToolAndNothingThatTheServerLacks(t *testing.T) {
	home := emptyAccount(t)
	require.Zero(t, callJSON(t, new(any), "", "setup", "cursor"))
	manual, err := os.ReadFile(filepath.Join(home, ".cursor", "skills", "wayfare", "SKILL.md"))
	require.NoError(t, err)

	known := []string{
		string(replay.Succeeded), string(replay.Failed), string(replay.OutcomeUnknown), string(commission.CodeFitUnconfirmed),
	}
	for _, tool := range serverTools(t) {
		require.Contains(t, string(manual), "`"+tool.Name+"`")
		known = append(known, tool.Name)
	}
	// The OpenAPI document names each member of each input and output.
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://127.0.0.1/v1/openapi.json", nil)
	request.Header.Set("Authorization", "Bearer token")
	document := httptest.NewRecorder()
	server.New(server.Parts{}).Handler(t.Context(), "token").ServeHTTP(document, request)
	for _, member := range regexp.MustCompile(`"([a-z_]+)":\s*\{`).FindAllStringSubmatch(document.Body.String(), -1) {
		known = append(known, member[1])
	}
	for _, name := range regexp.MustCompile("`([a-z_]+)`").FindAllSubmatch(manual, -1) {
		require.Contains(t, known, string(name[1]))
	}
}

func serverTools(t *testing.T) []*mcp.Tool {
	near, far := mcp.NewInMemoryTransports()
	_, err := server.New(server.Parts{}).MCP().Connect(t.Context(), far, nil)
	require.NoError(t, err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	require.NoError(t, err)
	defer session.Close()
	listed, err := session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	require.NotEmpty(t, listed.Tools)
	return listed.Tools
}
