package chromium

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testproc"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o700))
}

func requireText(t *testing.T, path, want string) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, want, string(text))
}

func TestCookiesThatAWindowHasLockedAreCopiedAsTheyWereWhenItOpened(t *testing.T) {
	profile, copied := t.TempDir(), t.TempDir()
	live := filepath.Join(profile, "Default/Network/Cookies")
	write(t, live, "signed in")
	asOnWindows := func(path string) ([]byte, error) {
		if path == live {
			return nil, &fs.PathError{Op: "open", Path: path, Err: errSharingViolation}
		}
		return os.ReadFile(path)
	}
	require.ErrorIs(t, copyLogins(profile, copied, asOnWindows), ErrLocked)

	window := new(Process)
	_, err := window.takeProfile(profile)
	require.NoError(t, err)
	require.NoError(t, copyLogins(profile, copied, asOnWindows))
	requireText(t, filepath.Join(copied, "Default/Network/Cookies"), "signed in")
	window.Stop()
	require.NoDirExists(t, filepath.Join(profile, spareFolder))
}

func TestASnapIsGivenOnlyFoldersThatItCanReach(t *testing.T) {
	chromium, err := Find()
	require.NoError(t, err)
	home, system := testproc.TempDir(t), t.TempDir()
	t.Setenv("HOME", home)
	// This stands in for snap: it starts the browser only with folders that the real one's rules allow.
	write(t, system+"/usr/bin/snap", `#!/bin/sh
for arg; do case "$arg" in --*-dir="$HOME"/snap/chromium/common/*) ;; --*-dir=*) echo "denied $arg" >&2; exit 21;; esac; done
exec `+chromium+` "$@"`)
	write(t, system+"/usr/bin/chromium-browser", "#!/bin/sh\nexec "+system+`/snap/bin/chromium "$@"`)
	require.NoError(t, os.MkdirAll(system+"/snap/bin", 0o700))
	require.NoError(t, os.Symlink(system+"/usr/bin/snap", system+"/snap/bin/chromium"))
	require.Equal(t, "chromium", snapName(system+"/snap/bin/chromium"))
	require.Empty(t, snapName("/bin/sh"))
	t.Setenv(setting, system+"/usr/bin/chromium-browser")

	// started returns the profile that a browser is running with.
	started := func(options Options) string {
		p, err := Launch(options)
		require.NoError(t, err)
		t.Cleanup(p.Stop)
		require.NoError(t, p.Send([]byte(`{"id":1,"method":"Browser.getVersion"}`)))
		_, err = p.Read()
		require.NoError(t, err, p.Log())
		return strings.TrimPrefix(p.cmd.Args[1], "--user-data-dir=")
	}
	profile := filepath.Join(home, ".config/wayfare/browser")
	write(t, profile+"/Default/IndexedDB/earlier", "token")
	window := started(Options{Profile: profile})
	write(t, window+"/Default/IndexedDB/later", "token")
	page := started(Options{LoginsFrom: profile})
	requireText(t, page+"/Default/IndexedDB/earlier", "token")
	requireText(t, page+"/Default/IndexedDB/later", "token")
}
