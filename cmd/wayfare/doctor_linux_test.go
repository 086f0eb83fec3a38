package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDoctorNoticesASnapAndAMissingKWallet(t *testing.T) {
	userHome := plainDesktop(t)
	t.Setenv("XDG_CURRENT_DESKTOP", "KDE")
	require.Contains(t, diagnosed(t, "imports", working), "KWallet")

	script := filepath.Join(userHome, "chromium-browser")
	require.NoError(t, os.WriteFile(script, []byte("#!/bin/sh\nexec "+userHome+"/snap/bin/chromium"), 0o700))
	t.Setenv("WAYFARE_CHROMIUM", script)
	require.Contains(t, jsonOf[doctorReport](t, exitFailed, "doctor").Checks[1].Fix, "It is a snap")
}

// A limit on the size of files fails a write part-way, as a full disk does. It holds for a whole process, so the test
// runs in one of its own.
func TestAFullDiskIsNoticedAndLosesNothing(t *testing.T) {
	const inChild = "WAYFARE_TEST_FULL_DISK"
	if os.Getenv(inChild) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		output, err := child.CombinedOutput()
		require.NoError(t, err, string(output))
		return
	}
	userHome := plainDesktop(t)
	id, exported := learnTides(t, "at one"), filepath.Join(userHome, "exported")
	writes := func(value string) [][]string {
		return [][]string{
			{"vault", "set", "https://shop.example", "--username", value, "--password-stdin"},
			{"settings", "expected_uses=" + value}, {"export", id, "--out", exported},
			{"setup", map[string]string{"2": "codex", "3": "cursor"}[value]},
		}
	}
	for _, args := range writes("2") {
		require.Zero(t, callJSON(t, new(any), "tern-and-gull-7", args...), args)
	}
	run := []string{"run", id, "--input", "port=oban"}
	require.Zero(t, callJSON(t, new(any), "", run...))
	diagnosed(t, "disk", working)
	before := filesIn(t, userHome)

	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 10, Max: limit.Max}))
	defer func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)) }()
	for _, args := range append(writes("3"), []string{"effect", id, "write"}) {
		require.Equal(t, exitFailed, callJSON(t, new(any), "tern-and-gull-8", args...), args)
	}
	require.Zero(t, callJSON(t, new(any), "", run...), "a read needs no room")
	require.Contains(t, diagnosed(t, "disk", broken), "Free some space")
	require.Equal(t, before, filesIn(t, userHome))
}

func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(path, ".lock") {
			return err
		}
		data, err := os.ReadFile(path)
		files[path] = string(data)
		return err
	}))
	return files
}
