package home

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestEveryChangeOfAFileCountsAtOnceAndOnlyAChangeIsDecoded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	var files DecodedFiles[string]
	var decoded []string
	read := func() (string, error) {
		return files.Read(path, func(data []byte) (string, error) {
			decoded = append(decoded, string(data))
			return string(data), nil
		})
	}
	inPlace := func(path string, data []byte) error { return os.WriteFile(path, data, 0o600) }
	// The first two versions were written within one tick of the file system's clock, whatever this test's speed.
	recent, old := time.Now().Add(time.Hour), time.Now().Add(-time.Hour)
	for _, version := range []struct {
		text  string
		write func(string, []byte) error
		at    time.Time
	}{
		{"a", inPlace, recent}, {"b", inPlace, recent},
		{"c", inPlace, old}, {"d", WritePrivate, old}, {"e", inPlace, old.Add(time.Minute)},
	} {
		require.NoError(t, version.write(path, []byte(version.text)))
		require.NoError(t, os.Chtimes(path, version.at, version.at))
		for range 2 {
			got, err := read()
			require.NoError(t, err)
			require.Equal(t, version.text, got)
		}
	}
	require.Equal(t, []string{"a", "b", "c", "d", "e"}, decoded)

	require.NoError(t, os.Remove(path))
	_, err := read()
	require.ErrorIs(t, err, fs.ErrNotExist)
}
