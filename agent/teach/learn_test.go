package teach

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/vault"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/learn/trace"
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
