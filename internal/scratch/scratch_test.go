package scratch

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestANewFolderSweepsOnlyAbandonedOnes(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	used, err := New("kind")
	require.NoError(t, err)
	defer used.Remove()
	abandoned, err := New("kind")
	require.NoError(t, err)
	require.NoError(t, abandoned.lock.Close())
	for _, f := range []*Folder{used, abandoned} {
		require.NoError(t, os.Chtimes(f.lock.Path(), time.Time{}, time.Now().Add(-time.Hour)))
	}

	next, err := New("kind")
	require.NoError(t, err)
	next.Remove()
	require.DirExists(t, used.Dir)
	require.NoDirExists(t, abandoned.Dir)
	require.NoDirExists(t, next.Dir)
}
