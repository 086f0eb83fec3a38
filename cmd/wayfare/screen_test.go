package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const steering = "\x1b\a\r\b\x7f\u009b\u0085\u061c\u200e\u200f\u202a\u202e\u2066\u2069\u2028"

func TestAScreenPassesNoControlAndKeepsJSONsValue(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune(steering+"\\\"u\n\taé字שלום👩\u200d"))).Draw(t, "text")
		shown := func(data []byte) string {
			var out strings.Builder
			s := &screen{out: &out}
			for len(data) > 0 {
				n, err := s.Write(data[:rapid.IntRange(1, len(data)).Draw(t, "bytes")])
				require.NoError(t, err)
				data = data[n:]
			}
			require.False(t, strings.ContainsAny(out.String(), steering), "%q", out.String())
			require.True(t, utf8.ValidString(out.String()))
			return out.String()
		}
		if harmless := shown([]byte(text)); !strings.ContainsAny(text, steering) {
			require.Equal(t, text, harmless)
		}
		shown([]byte("\x9b2J" + text))
		encoded, err := wording.JSON(map[string]string{text: text})
		require.NoError(t, err)
		var decoded map[string]string
		require.NoError(t, json.Unmarshal([]byte(shown(encoded)), &decoded))
		require.Equal(t, map[string]string{text: text}, decoded)
	})
}

// learnTides learns a read from a site that answers with high, and returns its id.
func learnTides(t *testing.T, high string) string {
	t.Helper()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("p") != "oban" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]string{"high": high})
	}))
	t.Cleanup(site.Close)
	har, examples := filepath.Join(t.TempDir(), "a.har"), filepath.Join(t.TempDir(), "examples.json")
	require.NoError(t, os.WriteFile(har, fmt.Appendf(nil, `{"log":{"entries":[{"request":{"method":"GET","url":"%s/tides?p=oban"},
		"response":{"status":200,"content":{"text":"{\"high\":\"at noon\"}"}}}]}}`, site.URL), 0o600))
	require.NoError(t, os.WriteFile(examples, []byte(`[{"inputs":{"port":"oban"},"answer":"at noon"}]`), 0o600))
	return jsonOf[learnReport](t, 0, "learn", har, "--intent", "Find tides", "--examples", examples).Skill
}

func TestNoCommandPutsASitesControlsOnTheTerminal(t *testing.T) {
	t.Setenv("WAYFARE_HOME", t.TempDir())
	id := learnTides(t, "at"+steering+"one")
	for _, args := range [][]string{
		{"run", id, "--input", "port=oban"}, {"run", id, "--input", "port=oban", "--json"}, {"inspect", steering}, {"--" + steering},
	} {
		var out strings.Builder
		execute(t.Context(), args, strings.NewReader(""), &out, &out)
		require.Contains(t, out.String(), `\u202e`, args)
		require.False(t, strings.ContainsAny(out.String(), steering), "%q", out.String())
	}
}
