package main

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
)

// callJSON runs the program with --json, and decodes the one value that it prints.
func callJSON(t *testing.T, value any, stdin string, args ...string) int {
	t.Helper()
	var stdout strings.Builder
	code := execute(t.Context(), append(args, "--json"), strings.NewReader(stdin), &stdout, io.Discard)
	require.NoError(t, json.Unmarshal([]byte(stdout.String()), value), stdout.String())
	return code
}

func TestALearnedSkillRunsWithALoginFromTheVault(t *testing.T) {
	const password = "tern-and-gull-7"
	home, dir := t.TempDir(), t.TempDir()
	t.Setenv("WAYFARE_HOME", home)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprintf(w, `{"shelf":"shelf of %s"}`, r.FormValue("q"))
	}))
	defer site.Close()
	har, examples := filepath.Join(dir, "a.har"), filepath.Join(dir, "examples.json")
	require.NoError(t, os.WriteFile(har, fmt.Appendf(nil, `{"log":{"entries":[{"request":{"method":"GET","url":"http://me:%s@%s/stock?q=rope"},
		"response":{"status":200,"content":{"text":"{\"shelf\":\"shelf of rope\"}"}}}]}}`, password, site.Listener.Addr()), 0o600))
	require.NoError(t, os.WriteFile(examples, []byte("\ufeff"+`[{"inputs":{"item":"rope"},"answer":"shelf of rope"}]`), 0o600))

	var learned learnReport
	require.Zero(t, callJSON(t, &learned, "", "learn", har, "--intent", "Find stock", "--examples", examples))
	require.Equal(t, []string{"q"}, learned.Routes[0].Query)

	var result replay.Result
	require.Equal(t, exitInputRequired, callJSON(t, &result, "", "run", learned.Skill))
	require.Equal(t, exitFailed, callJSON(t, &result, "", "run", learned.Skill, "--input", "item=tar"))
	require.Equal(t, replay.CodeLoginRequired, result.Code)
	require.Zero(t, callJSON(t, new(any), password+"\r\n", "vault", "set", site.URL+"/", "--username", "me", "--password-stdin"))
	require.Zero(t, callJSON(t, &result, "", "run", learned.Skill, "--input", "item=a=b,c"))
	require.JSONEq(t, `{"shelf":"shelf of a=b,c"}`, string(result.Result))

	require.Zero(t, callJSON(t, new(any), "", "export", learned.Skill, "--out", home))
	require.FileExists(t, filepath.Join(home, "find-stock", "skill.yaml"))
	require.NoError(t, filepath.Walk(home, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			data, _ := os.ReadFile(path)
			require.NotContains(t, string(data), password)
			require.Equal(t, fs.FileMode(0o600), info.Mode(), path)
		}
		return err
	}))
}

func TestAFailureIsOneJSONValue(t *testing.T) {
	t.Setenv("WAYFARE_HOME", t.TempDir())
	for line, want := range map[string]int{
		"run ../vault": exitFailed, "learn absent.har": exitFailed, "run": exitUsage, "run a --nope": exitUsage,
		"nope": exitUsage,
	} {
		var printed failure
		require.Equal(t, want, callJSON(t, &printed, "", strings.Fields(line)...), line)
		require.NotEmpty(t, printed.Error, line)
	}
}
