package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/replay"
)

func searchVisit(url, word string) Visit {
	return Visit{
		URL: url, Intent: packetSearch, Inputs: map[string]string{"word": word}, Answer: "li",
		Steps: []capture.Step{{Action: capture.Fill, Selector: "input", Value: "{word}"}, {Action: capture.Press, Value: "Enter"}},
	}
}

func TestBrowsingTwiceLearnsASkillForOtherInputs(t *testing.T) {
	t.Parallel()
	a := browsingAgent(t)
	url := seedShop(t).url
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
	a := browsingAgent(t)
	shown := capture.Result{Recording: learn.Recording{Answer: "drawn by the page alone"}}
	browsed, err := a.learnPerformed(t.Context(), performance{Result: shown, site: "example.com", intent: "read it"}, lesson{})
	require.ErrorIs(t, err, ErrNotLearned)
	require.Equal(t, "drawn by the page alone", browsed.Answer)
	require.FileExists(t, browsed.Recording)
}

func TestAVisitWithNoIntentLeavesNoRecording(t *testing.T) {
	t.Parallel()
	a := browsingAgent(t)
	visit := searchVisit(seedShop(t).url, "kale")
	visit.Intent = " "
	browsed, err := a.Browse(t.Context(), visit)
	require.NoError(t, err)
	require.Contains(t, browsed.Answer, "kale")
	require.NoDirExists(t, filepath.Join(a.home, "recordings"))
	require.NoDirExists(t, filepath.Join(a.home, "tasks"))
}

func TestAMistakenScriptIsRefusedBeforeTheBrowserStarts(t *testing.T) {
	t.Setenv("WAYFARE_CHROMIUM", filepath.Join(t.TempDir(), "absent"))
	a := browsingAgent(t)
	visit := searchVisit(seedShop(t).url, "kale")
	visit.Steps = append(visit.Steps, capture.Step{Action: capture.Click, Selector: "a", Value: "{colour}"})
	_, err := a.Browse(t.Context(), visit)
	require.ErrorContains(t, err, `no input is named "colour"`)
}

func TestOnlyTheLatestRecordingsOfATaskAreKeptAndPrivately(t *testing.T) {
	a := browsingAgent(t)
	var path string
	keep := func(site, intent, input string) (answers []string) {
		name, value, _ := strings.Cut(input, "=")
		var alike []learn.Recording
		var err error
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
