package agent

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/replay"
)

// seedShop serves a page whose search box calls a JSON route.
func seedShop(t *testing.T) string {
	t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `<!doctype html><form><input name=q></form><ul></ul><script>
			document.forms[0].onsubmit = async (event) => {
				event.preventDefault();
				const {packets} = await (await fetch('/api/packets?q=' + encodeURIComponent(event.target.q.value))).json();
				document.querySelector('ul').innerHTML = packets.map((p) => '<li>' + p.name + ' ' + p.code).join('');
			}</script>`)
	})
	mux.HandleFunc("/api/packets", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		word := html.EscapeString(r.FormValue("q"))
		_, _ = fmt.Fprintf(w, `{"packets":[{"name":"early %[1]s","code":"E%[2]d07"},{"name":"late %[1]s","code":"L%[2]d31"}]}`, word, len(word))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func searchVisit(url, word string) Visit {
	return Visit{
		URL: url, Intent: "Search the seed packets", Inputs: map[string]string{"word": word}, Answer: "li",
		Steps: []capture.Step{{Action: capture.Fill, Selector: "input", Value: "{word}"}, {Action: capture.Press, Value: "Enter"}},
	}
}

func TestBrowsingTwiceLearnsASkillForOtherInputs(t *testing.T) {
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	url := seedShop(t)
	first, err := a.Browse(t.Context(), searchVisit(url, "kale"))
	require.NoError(t, err)
	require.Equal(t, "early kale E407\nlate kale L431", first.Answer)
	second, err := a.Browse(t.Context(), searchVisit(url, "radish"))
	require.NoError(t, err)
	require.Equal(t, 2, second.LearnedFrom)
	require.Equal(t, first.Skill, second.Skill)

	result, err := a.Run(t.Context(), second.Skill, replay.Call{Inputs: map[string]string{"word": "parsnip"}})
	require.NoError(t, err)
	require.Contains(t, string(result.Result), "L731")
}

func TestAnAnswerIsGivenAlsoWhenNothingIsLearned(t *testing.T) {
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	shown := capture.Result{Recording: learn.Recording{Answer: "drawn by the page alone"}}
	browsed, err := a.learnCaptured("example.com", "read it", shown)
	require.ErrorIs(t, err, ErrNotLearned)
	require.Equal(t, "drawn by the page alone", browsed.Answer)
	require.FileExists(t, browsed.Recording)
}

func TestAVisitWithNoIntentLeavesNoRecording(t *testing.T) {
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	visit := searchVisit(seedShop(t), "kale")
	visit.Intent = " "
	browsed, err := a.Browse(t.Context(), visit)
	require.NoError(t, err)
	require.Contains(t, browsed.Answer, "kale")
	left, err := os.ReadDir(a.home)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestAMistakenScriptIsRefusedBeforeTheBrowserStarts(t *testing.T) {
	t.Setenv("WAYFARE_CHROMIUM", filepath.Join(t.TempDir(), "absent"))
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	visit := searchVisit(seedShop(t), "kale")
	visit.Steps = append(visit.Steps, capture.Step{Action: capture.Click, Selector: "a", Value: "{colour}"})
	_, err = a.Browse(t.Context(), visit)
	require.ErrorContains(t, err, `no input is named "colour"`)
}

func TestOnlyTheLatestRecordingsOfATaskAreKeptAndPrivately(t *testing.T) {
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	var path string
	keep := func(site, intent, input string) (answers []string) {
		name, value, _ := strings.Cut(input, "=")
		var alike []learn.Recording
		path, alike, err = a.keepRecording(site, intent, learn.Recording{Inputs: map[string]string{name: value}, Answer: value})
		require.NoError(t, err)
		for _, recording := range alike {
			answers = append(answers, recording.Answer)
		}
		return answers
	}
	require.Equal(t, []string{"a"}, keep("example.com", "find seeds", "word=a"))
	require.Equal(t, []string{"x"}, keep("example.org", "find seeds", "word=x"))
	require.Equal(t, []string{"y"}, keep("example.com", "find pots", "word=y"))
	require.Equal(t, []string{"a", "b"}, keep("example.com", " Find  seeds", "word=b"))
	require.Equal(t, []string{"b", "a"}, keep("example.com", "find seeds", "word=a"))
	require.Equal(t, []string{"b", "a", "c"}, keep("example.com", "find seeds", "word=c"))
	require.Equal(t, []string{"a", "c", "d"}, keep("example.com", "find seeds", "word=d"))
	require.NoError(t, os.WriteFile(path, []byte("{"), 0o600))
	require.Equal(t, []string{"e"}, keep("example.com", "find seeds", "other=e"))

	files, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, files, keptRecordings)
	for _, private := range []string{path, filepath.Dir(path)} {
		info, err := os.Stat(private)
		require.NoError(t, err)
		require.Zero(t, info.Mode().Perm()&0o077, private)
	}
}
