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
	first, err := a.Teacher.Browse(t.Context(), searchDemo(url, "kale"))
	require.NoError(t, err)
	reworded := searchDemo(url, "radish")
	reworded.Intent = "Look for radish among the seeds"
	second, err := a.Teacher.Browse(t.Context(), reworded)
	require.NoError(t, err)
	require.Equal(t, first.Skill, second.Skill)
	require.FileExists(t, first.Recording)

	require.NoError(t, a.Library.Forget(first.Skill))
	left, err := os.ReadDir(filepath.Join(a.Home.Dir, "recordings"))
	require.NoError(t, err)
	require.Empty(t, left)
}
