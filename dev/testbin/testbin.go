// Package testbin gives tests the project's programs, built from the checkout.
// Linking one takes seconds, so all tests share one copy in bin/test, which
// the go command links again only when its source has changed.
package testbin

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/child"
)

// Dir builds the commands, named by their folders such as "cmd/wayfare", and
// returns the folder that holds them. Other tests use it too, so write nothing there.
func Dir(t testing.TB, commands ...string) string {
	t.Helper()
	root := Checkout(t)
	dir := filepath.Join(root, "bin", "test")
	require.NoError(t, os.MkdirAll(dir, 0o750))
	// Test binaries run side by side, and one must not start a program that another is still writing.
	lock := flock.New(filepath.Join(dir, ".lock"))
	require.NoError(t, lock.Lock())
	defer func() { require.NoError(t, lock.Unlock()) }()

	// Leaving out the debugger's tables halves the time to link. Stack traces do not need them.
	build := exec.Command("go", "build", "-ldflags=-w", "-o", dir)
	for _, command := range commands {
		build.Args = append(build.Args, "./"+command)
	}
	build.Dir = root
	require.NoError(t, child.Run(t.Context(), build))
	return dir
}

// Program is Dir for one command, and returns the program's own path.
func Program(t testing.TB, command string) string {
	t.Helper()
	return filepath.Join(Dir(t, command), filepath.Base(command))
}

// Checkout returns the root of the source. It also lists every folder there, because go test
// reuses a result until something that the test itself read has changed, and does not see what
// a command that the test started has read.
func Checkout(t testing.TB) string {
	t.Helper()
	goMod, err := exec.CommandContext(t.Context(), "go", "env", "GOMOD").Output()
	require.NoError(t, err)
	root := filepath.Dir(strings.TrimSpace(string(goMod)))
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (path == ".git" || path == "bin") {
			return fs.SkipDir
		}
		return err
	}))
	return root
}
