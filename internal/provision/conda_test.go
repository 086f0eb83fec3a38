//go:build unix

package provision

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The real installer is exercised by every test that starts PostgreSQL.
func onlyInstaller(t *testing.T, name, script string) {
	t.Helper()
	bin := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script), 0o700))
	t.Setenv("PATH", bin)
}

func TestAnyInstallerIsHeldToCondaForge(t *testing.T) {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		t.Run(name, func(t *testing.T) {
			emptyCache(t)
			onlyInstaller(t, name, `echo "$@" >"$5"`)
			var first, second strings.Builder
			prefix, err := Conda(t.Context(), &first, "tool", "tool=1", "extra")
			require.NoError(t, err)
			arguments, err := os.ReadFile(prefix)
			require.NoError(t, err)
			require.Contains(t, string(arguments), "--override-channels --channel conda-forge tool=1 extra")
			require.Contains(t, first.String(), "Installing tool=1 extra")

			again, err := Conda(t.Context(), &second, "tool", "tool=1", "extra")
			require.NoError(t, err)
			require.Equal(t, prefix, again)
			require.Empty(t, second.String())
		})
	}
}

func TestAFailedInstallSaysWhatToDo(t *testing.T) {
	emptyCache(t)
	onlyInstaller(t, "micromamba", "echo could not resolve host >&2; exit 1")
	_, err := Conda(t.Context(), nil, "tool", "tool=1")
	require.ErrorContains(t, err, "could not resolve host")
	require.ErrorContains(t, err, "set HTTPS_PROXY")
}

func TestMicromambaIsFetchedOnlyWhole(t *testing.T) {
	const program = "#!/bin/sh\necho 2.9.0\n"
	release := func(served string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case served == "":
				http.NotFound(w, r)
			case strings.HasSuffix(r.URL.Path, ".sha256"):
				fmt.Fprintf(w, "%x\n", sha256.Sum256([]byte(program)))
			default:
				fmt.Fprint(w, served)
			}
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	emptyCache(t)

	for served, cause := range map[string]string{"": "404 Not Found", program[:9]: "SHA-256"} {
		_, err := fetchMicromamba(t.Context(), nil, release(served))
		require.ErrorContains(t, err, cause)
		require.ErrorContains(t, err, "put micromamba, mamba or conda on PATH")
	}

	path, err := fetchMicromamba(t.Context(), nil, release(program))
	require.NoError(t, err)
	version, err := exec.Command(path).Output()
	require.NoError(t, err)
	require.Equal(t, "2.9.0\n", string(version))
}

func TestASilentServerFailsTheDownload(t *testing.T) {
	for _, begins := range []bool{false, true} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if begins {
				w.(http.Flusher).Flush()
			}
			<-r.Context().Done()
		}))
		require.ErrorIs(t, fetch(t.Context(), server.URL, io.Discard, 50*time.Millisecond), errStalled)
		server.Close()
	}
}
