package recordings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/learn/trace"
)

func TestOnlyTheLatestRecordingsOfATaskAreKeptAndPrivately(t *testing.T) {
	key, err := age.GenerateX25519Identity()
	require.NoError(t, err)
	fixed := func() (*age.X25519Identity, error) { return key, nil }
	store := New(home.New(t.TempDir()), Keys{Existing: fixed, Ensure: fixed})
	var path string
	keep := func(site, intent, input string) (answers []string) {
		name, value, _ := strings.Cut(input, "=")
		var alike []trace.Recording
		var err error
		path, alike, err = store.Keep(site, intent, trace.Recording{Inputs: map[string]string{name: value}, Answer: value})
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
