package files_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/files"
	"github.com/wayfare-market/wayfare/replay"
)

func TestAModelStaysWithinTheAllowedFolders(t *testing.T) {
	top := t.TempDir()
	at := func(path string) string { return top + "/" + path }
	for _, path := range []string{"open/a.txt", "open/home/vault", "open/.ssh/key", "opened/b.txt", "closed/c.txt"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(at(path)), 0o700))
		require.NoError(t, os.WriteFile(at(path), []byte(path), 0o600))
	}
	for link, target := range map[string]string{"open/out": "closed", "open/in": "open/home", "open/alias": "open/a.txt"} {
		require.NoError(t, os.Symlink(at(target), at(link)))
	}
	allowed := files.Allowed{Folders: []string{at("open")}, Home: at("open/home")}

	file, err := allowed.Open(at("open/alias"))
	require.NoError(t, err)
	defer file.Close()
	content, err := io.ReadAll(file)
	require.NoError(t, err)
	require.Equal(t, "open/a.txt", string(content))
	folder, err := allowed.OpenFolder(at("open"))
	require.NoError(t, err)
	require.NoError(t, folder.Close())

	for _, path := range []string{
		"closed/c.txt", "closed/missing", "opened/b.txt", "open/../closed/c.txt", "open/out/c.txt",
		"open/home/vault", "open/in/vault", "open/.ssh/key",
	} {
		_, err := allowed.Open(at(path))
		require.ErrorIs(t, err, replay.ErrFolderNotAllowed, path)
		_, err = allowed.OpenFolder(filepath.Dir(at(path)))
		require.ErrorIs(t, err, replay.ErrFolderNotAllowed, path)
	}
	_, err = files.Allowed{Home: at("open/home")}.Open(at("open/a.txt"))
	require.ErrorIs(t, err, replay.ErrFolderNotAllowed, "no folder is allowed by default")
}
