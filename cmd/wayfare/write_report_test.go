package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAWriteIsReportedThoughItsResultCannotBePrinted(t *testing.T) {
	t.Setenv("WAYFARE_HOME", t.TempDir())
	var status, writes atomic.Int64
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		writes.Add(1)
		w.WriteHeader(int(status.Load()))
		fmt.Fprintf(w, `{"note":"saved %s"}`, r.FormValue("text"))
	}))
	defer site.Close()
	har, examples := filepath.Join(t.TempDir(), "a.har"), filepath.Join(t.TempDir(), "examples.json")
	require.NoError(t, os.WriteFile(har, fmt.Appendf(nil, `{"log":{"entries":[{"request":{"method":"PUT","url":"%s/notes?text=rope"},
		"response":{"status":200,"content":{"text":"{\"note\":\"saved rope\"}"}}}]}}`, site.URL), 0o600))
	require.NoError(t, os.WriteFile(examples, []byte(`[{"inputs":{"text":"rope"},"answer":"saved rope"}]`), 0o600))
	var learned learnReport
	require.Zero(t, callJSON(t, &learned, "", "learn", har, "--intent", "Save a note", "--examples", examples))

	reader, unread, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, reader.Close())
	defer func() { _ = unread.Close() }()
	for _, c := range []struct {
		line   string
		status int64
	}{{"run %s", 200}, {"run %s --json", 200}, {"run %s --json", 502}, {"resolve --skill %s --json", 200}} {
		status.Store(c.status)
		var stderr strings.Builder
		args := append(strings.Fields(fmt.Sprintf(c.line, learned.Skill)), "--input", "text=tar", "--confirm")
		require.Equal(t, exitOutcomeUnknown, execute(t.Context(), args, strings.NewReader(""), unread, &stderr), c.line)
		require.Contains(t, stderr.String(), "sent: PUT "+site.URL+"/notes")
		require.EqualValues(t, 1, writes.Swap(0))
	}
}
