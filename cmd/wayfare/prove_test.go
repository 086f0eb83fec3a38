package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

func TestARefutedSkillDoesNotRunUntilItIsProvedAgain(t *testing.T) {
	t.Setenv("WAYFARE_HOME", t.TempDir())
	var ignoresInput atomic.Bool
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		shelf, found := map[string]string{"rope": "north loft", "tar": "cellar"}[r.FormValue("q")]
		if ignoresInput.Load() {
			shelf = "north loft"
		} else if !found {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprintf(w, `{"shelf":%q}`, shelf)
	}))
	defer site.Close()
	dir := t.TempDir()
	har, examples := filepath.Join(dir, "a.har"), filepath.Join(dir, "examples.json")
	require.NoError(t, os.WriteFile(har, fmt.Appendf(nil, `{"log":{"entries":[
		{"request":{"method":"GET","url":"%[1]s/"},"response":{"status":200,"content":{"mimeType":"text/html",
			"text":"<html><body><form action=/stock><input type=search name=q></form></body></html>"}}},
		{"request":{"method":"GET","url":"%[1]s/stock?q=rope"},
			"response":{"status":200,"content":{"text":"{\"shelf\":\"north loft\"}"}}}]}}`, site.URL), 0o600))
	require.NoError(t, os.WriteFile(examples, []byte(`[{"inputs":{"item":"rope"},"answer":"north loft"}]`), 0o600))
	var learned learnReport
	require.Zero(t, callJSON(t, &learned, "", "learn", har, "--intent", "Find stock", "--examples", examples))

	var proved teach.Proved
	require.Zero(t, callJSON(t, &proved, "", "prove", learned.Skill, "--input", "item=rope"))
	require.Equal(t, skill.Open, proved.Verdict)
	require.Equal(t, "item", proved.SecondExample.Input)

	withSecond := []string{"prove", learned.Skill, "--input", "item=rope", "--other", "item=tar"}
	ignoresInput.Store(true)
	require.Equal(t, exitFailed, callJSON(t, &proved, "", withSecond...))
	var result replay.Result
	require.Equal(t, exitFailed, callJSON(t, &result, "", "run", learned.Skill, "--input", "item=rope"))
	require.Contains(t, result.Reason, "refuted")

	ignoresInput.Store(false)
	require.Zero(t, callJSON(t, &proved, "", withSecond...))
	var inspected library.Inspection
	require.Zero(t, callJSON(t, &inspected, "", "inspect", learned.Skill))
	require.Equal(t, skill.Proven, inspected.Proof.Verdict)
	require.Zero(t, callJSON(t, &result, "", "run", learned.Skill, "--input", "item=tar"))
	require.JSONEq(t, `{"shelf":"cellar"}`, string(result.Result))
}
