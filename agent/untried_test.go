package agent

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/files"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
)

var entries = map[string]string{"rope": "Twisted hemp", "pitch": "Boiled resin", "sail": "Woven flax", "oops": "Oar not found"}

// learnEntries learns, as from files, to read /wiki/WORD. It returns a way to run the skill.
func learnEntries(t *testing.T, handle http.HandlerFunc) (site *listener, ask func(word string) replay.Result) {
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	site = newListener(t, handle)
	var recordings []trace.Recording
	for _, word := range []string{"rope", "pitch"} {
		address, response := site.URL+"/wiki/"+word, httptest.NewRecorder()
		handle(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, address, nil))
		shown := entries[word]
		if response.Header().Get("Content-Type") == "application/pdf" {
			shown = ""
		}
		recordings = append(recordings, trace.Recording{Inputs: map[string]string{"word": word}, Answer: shown, Exchanges: []trace.Exchange{{
			Kind: "document", Method: http.MethodGet, URL: address, Status: http.StatusOK,
			ResponseHeader: response.Header(), ResponseBody: response.Body.Bytes(),
		}}})
	}
	skills, err := a.Teacher.Learn(recordings, "Read an entry")
	require.NoError(t, err)
	return site, func(word string) replay.Result {
		call := replay.Call{Inputs: map[string]string{"word": word}}
		if skills[0].Outcome.As == "file" {
			call.SaveTo, call.Files = t.TempDir(), files.Anywhere{}
		}
		result, err := a.Runner.Run(t.Context(), skills[0].ID, call)
		require.NoError(t, err)
		return result
	}
}

func writeEntry(w http.ResponseWriter, word, text string) {
	w.Header().Set("Content-Type", "text/html")
	fmt.Fprintf(w, `<!doctype html><h1>%s</h1><div class="entry">%s</div>`, word, text)
}

func TestAnUnprovedSkillTellsARecordFromTheSitesStandIn(t *testing.T) {
	t.Parallel()
	for name, handle := range map[string]http.HandlerFunc{
		"a notice in the record's markup": func(w http.ResponseWriter, r *http.Request) {
			word := path.Base(r.URL.Path)
			writeEntry(w, word, cmp.Or(entries[word], word+": ez a lap még üres"))
		},
		"a notice in known words": func(w http.ResponseWriter, r *http.Request) {
			word := path.Base(r.URL.Path)
			writeEntry(w, word, cmp.Or(entries[word], "Entry not found"))
		},
		"a placeholder file": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/pdf")
			fmt.Fprint(w, "%PDF ", cmp.Or(entries[path.Base(r.URL.Path)], "soon"))
		},
	} {
		_, ask := learnEntries(t, handle)
		found := ask("sail")
		require.Equal(t, replay.Succeeded, found.Status, "%s: %s", name, found.Reason)
		require.Equal(t, replay.CodeNotFound, ask("kraken").Code, name)
	}
}

func TestASiteThatRefusesNonsenseIsSentItOnce(t *testing.T) {
	t.Parallel()
	site, ask := learnEntries(t, func(w http.ResponseWriter, r *http.Request) {
		word := path.Base(r.URL.Path)
		if entries[word] == "" {
			http.NotFound(w, r)
			return
		}
		writeEntry(w, word, entries[word])
	})
	require.Equal(t, replay.Succeeded, ask("sail").Status)
	require.Equal(t, 2, strings.Count(site.all(), "/wiki/"))
	require.Equal(t, replay.Succeeded, ask("oops").Status, "on such a site, these words are the record's own")
	require.Equal(t, 3, strings.Count(site.all(), "/wiki/"))
}
