package teach

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/vault"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
)

func TestAnAnswerIsGivenAlsoWhenNothingIsLearned(t *testing.T) {
	h := home.New(t.TempDir())
	teacher := New(Parts{Library: library.New(h), Recordings: vault.New(h).Recordings()})
	shown := capture.Result{Recording: trace.Recording{Answer: "drawn by the page alone"}}
	browsed, err := teacher.learnRecorded(t.Context(),
		recordedTask{Result: shown, site: "example.com", intent: "read it"}, learnOptions{})
	require.ErrorIs(t, err, ErrNotLearned)
	require.Equal(t, "drawn by the page alone", browsed.Answer)
	require.FileExists(t, browsed.Recording)
}

func TestATaskWithNoInputsIsSettledByDoingItAgain(t *testing.T) {
	h := home.New(t.TempDir())
	lib := library.New(h)
	teacher := New(Parts{Library: lib, Recordings: vault.New(h).Recordings(), Logins: vault.New(h)})
	show := func(path string) (Browsed, *skill.Skill) {
		shown := capture.Result{Recording: trace.Recording{Answer: "Mend the mast", Exchanges: []trace.Exchange{{
			Kind: "fetch", Method: http.MethodGet, URL: "https://example.com" + path, Status: http.StatusOK,
			ResponseHeader: http.Header{"Content-Type": {"application/json"}}, ResponseBody: []byte(`[{"title":"Mend the mast"}]`),
		}}}}
		browsed, err := teacher.learnRecorded(t.Context(),
			recordedTask{Result: shown, site: "example.com", intent: "List the active tickets"}, learnOptions{})
		require.NoError(t, err)
		entry, err := lib.Get(browsed.Skill)
		require.NoError(t, err)
		return browsed, entry.Skill
	}
	_, s := show("/report/1")
	require.Equal(t, []string{"report"}, s.Unexplained)
	_, s = show("/report/1")
	require.Equal(t, "/report/1", s.Steps[0].Path)
	require.Empty(t, s.Inputs)

	browsed, s := show("/report/active")
	require.Equal(t, 1, browsed.LearnedFrom, "another way to do the task replaces the earlier one")
	require.Equal(t, "/report/active", s.Steps[0].Path)
}
