package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/hosts"
)

// emptyAccount keeps setup from the settings of whoever runs the tests.
func emptyAccount(t *testing.T) (userHome string) {
	userHome = t.TempDir()
	for _, variable := range []string{"HOME", "USERPROFILE"} {
		t.Setenv(variable, userHome)
	}
	for _, variable := range []string{
		"XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "WAYFARE_HOME",
	} {
		t.Setenv(variable, filepath.Join(userHome, variable))
	}
	return userHome
}

func TestSetupRegistersSharesAndUndoes(t *testing.T) {
	userHome := emptyAccount(t)
	t.Chdir(userHome)
	t.Setenv("WAYFARE_HOME", "agent")
	t.Setenv("WAYFARE_MARKET", "https://market.example/")
	require.NoError(t, os.Mkdir(".cursor", 0o700))
	setup := func(want int, args ...string) (report setupReport) {
		t.Helper()
		require.Equal(t, want, callJSON(t, &report, "y\n", append([]string{"setup"}, args...)...))
		return report
	}
	shares := func() bool {
		var settings home.Settings
		require.Zero(t, callJSON(t, &settings, "", "settings"))
		return settings.Share
	}

	plan := setup(0, "--dry-run", "--share")
	require.NoDirExists(t, "agent")
	require.NoFileExists(t, ".cursor/mcp.json")
	done := setup(0)
	require.Equal(t, plan.Changes, done.Changes)
	require.True(t, filepath.IsAbs(done.Server.Command))
	require.Subset(t, done.Server.Env, map[string]string{
		"WAYFARE_HOME": filepath.Join(userHome, "agent"), "WAYFARE_MARKET": "https://market.example",
	})
	require.FileExists(t, ".cursor/skills/wayfare/SKILL.md")
	require.False(t, shares(), "a script is not asked")

	require.Equal(t, hosts.Unchanged, setup(0, "--share").Changes[0].Action)
	setup(0)
	setup(0, "--undo", "--dry-run")
	require.True(t, shares())
	setup(0, "--undo")
	require.False(t, shares())
	require.NoFileExists(t, ".cursor/mcp.json")

	require.Zero(t, callJSON(t, new(any), "", "settings", "share=true"))
	require.NoError(t, os.WriteFile(".cursor/mcp.json", []byte("{"), 0o600))
	setup(exitFailed, "cursor", "codex")
	require.FileExists(t, "CODEX_HOME/config.toml", "one bad file does not stop the other hosts")
	setup(0, "--undo")
	require.True(t, shares(), "the user turned it on")
	setup(exitUsage, "emacs")
	setup(exitUsage, "--share", "--no-share")
}

func TestOnlyYesAgreesToShare(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]bool{"y\n": true, " Yes\r\n": true, "\n": false, "": false, "yikes\n": false} { //nolint:gocritic // The space is typed.
		share, err := (&terminal{stdin: strings.NewReader(typed), stderr: io.Discard}).askToShare(t.Context())
		require.NoError(t, err)
		require.Equal(t, want, *share, typed)
	}
}
