package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBrowseGivesTheAnswerEvenWhenItLearnsNothing(t *testing.T) {
	t.Setenv("WAYFARE_HOME", t.TempDir())
	// The page works its answer out by itself, so no request holds it.
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><input oninput="out.textContent = '\x1b[2J' + value * 317"><pre id=out></pre>`)
	}))
	defer site.Close()
	args := []string{"browse", site.URL, "--input", "n=4021", "--do", "fill body input {n}", "--answer", "#out"}

	var report struct{ Status, Error, Answer, Skill string }
	// No step takes the second input, so the steps are no skill either.
	require.Equal(t, exitFailed, callJSON(t, &report, "", append(args, "--intent", "Multiply", "--input", "by=317")...))
	require.Equal(t, "failed", report.Status)
	require.Contains(t, report.Error, "no skill was learned")
	require.Equal(t, "\x1b[2J1274657", report.Answer)

	var terminal, notes strings.Builder
	require.Zero(t, execute(t.Context(), append(args, "--intent", "Multiply"), strings.NewReader(""), &terminal, &notes))
	require.Contains(t, terminal.String(), "via rendered")
	require.Contains(t, notes.String(), "needs the browser")
	require.Contains(t, terminal.String(), "1274657")
	require.NotContains(t, terminal.String(), "\x1b")
}
