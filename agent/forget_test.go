package agent

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestForgettingRemovesTheRecordingsOfEveryWordingOfTheIntent(t *testing.T) {
	t.Parallel()
	a, url := browsingAgent(t), seedShop(t).url
	first, err := a.Browse(t.Context(), searchVisit(url, "kale"))
	require.NoError(t, err)
	reworded := searchVisit(url, "radish")
	reworded.Intent = "Look for radish among the seeds"
	second, err := a.Browse(t.Context(), reworded)
	require.NoError(t, err)
	require.Equal(t, first.Skill, second.Skill)
	require.FileExists(t, first.Recording)

	require.NoError(t, a.Forget(first.Skill))
	left, err := os.ReadDir(filepath.Join(a.home, "recordings"))
	require.NoError(t, err)
	require.Empty(t, left)
}
