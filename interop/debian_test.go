//go:build interop

package interop

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/internal/provision"
)

// The package lists are the script's own, since the system's may be absent and only root can update them.
const unpackScript = `set -e
apt() { apt-get -o Dir::State::Lists="$PWD/apt/lists" -o Dir::Cache="$PWD/apt" "$@"; }
mkdir -p apt/lists/partial
apt update
apt download "$1" || apt download "$2"
dpkg-deb -x ./*.deb .
rm -r apt ./*.deb
"usr/bin/$1" --version`

// fromDebian is for a program that conda-forge lacks. Unless it is on PATH, it is
// unpacked into the cache from the package of its own name, or else from another.
func fromDebian(t *testing.T, program, otherPackage string) string {
	if path, err := exec.LookPath(program); err == nil {
		return path
	}
	dir, err := provision.Once(t.Context(), program, "debian", func(dir string) error {
		cmd := exec.Command("sh", "-c", unpackScript, "unpack", program, otherPackage)
		cmd.Dir = dir
		return child.Run(t.Context(), cmd)
	})
	require.NoError(t, err, "%s is missing: install it, and put it on PATH", program)
	return filepath.Join(dir, "usr", "bin", program)
}
