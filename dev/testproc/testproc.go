// Package testproc tells, on Linux, what a program left behind. The program is
// given a temporary folder of its own, which marks it and all that it starts.
package testproc

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TempDir makes a folder for the program's TMPDIR. Its path, unlike that of
// t.TempDir, is short enough for Unix sockets below it.
func TempDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "t") //nolint:usetesting // See above.
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	return dir
}

// Marked lists the command lines of the processes whose arguments, environment or working folder name dir.
func Marked(dir string) (commands []string) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		command, _ := os.ReadFile(filepath.Join(process, "cmdline"))
		environment, _ := os.ReadFile(filepath.Join(process, "environ"))
		folder, _ := os.Readlink(filepath.Join(process, "cwd"))
		if bytes.Contains(slices.Concat(command, environment, []byte(folder)), []byte(dir)) {
			commands = append(commands, string(bytes.ReplaceAll(command, []byte{0}, []byte(" "))))
		}
	}
	return commands
}

// RequireNothingLeft waits for the marked processes to end, and requires dir to be empty then.
func RequireNothingLeft(t *testing.T, dir string) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) { assert.Empty(c, Marked(dir)) }, 30*time.Second, 50*time.Millisecond)
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}
