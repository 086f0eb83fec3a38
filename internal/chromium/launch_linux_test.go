package chromium

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testproc"
)

const ownerSetting = "WAYFARE_TEST_BROWSER_OWNER"

// TestMain lets the test binary play a program that holds a browser until its input ends.
func TestMain(m *testing.M) {
	if os.Getenv(ownerSetting) == "" {
		os.Exit(m.Run())
	}
	browser, err := Launch(Options{})
	if err == nil {
		defer browser.Stop()
		err = browser.Send([]byte(`{"id":1,"method":"Target.createTarget","params":{"url":"about:blank"}}`))
	}
	if err == nil {
		_, err = browser.Read()
	}
	fmt.Println(err)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func TestNothingOutlivesTheBrowsersOwner(t *testing.T) {
	for _, ending := range []string{"stop", "kill -9"} {
		t.Run(ending, func(t *testing.T) {
			t.Parallel()
			temp := testproc.TempDir(t)
			owner := exec.Command(os.Args[0])
			owner.Env = append(os.Environ(), ownerSetting+"=1", "TMPDIR="+temp)
			input, err := owner.StdinPipe()
			require.NoError(t, err)
			output, err := owner.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, owner.Start())
			launched, err := bufio.NewReader(output).ReadString('\n')
			require.NoError(t, err)
			require.Equal(t, "<nil>\n", launched)
			require.Greater(t, len(testproc.Marked(temp)), 3)
			require.DirExists(t, profileUnder(t, temp))

			if ending == "stop" {
				require.NoError(t, input.Close())
				require.NoError(t, owner.Wait())
			} else {
				require.NoError(t, owner.Process.Kill())
				require.Error(t, owner.Wait())
			}
			testproc.RequireNothingLeft(t, temp)
		})
	}
}

func profileUnder(t *testing.T, temp string) string {
	t.Helper()
	profiles, err := filepath.Glob(filepath.Join(temp, scratchKind+"-*", "profile"))
	require.NoError(t, err)
	require.Len(t, profiles, 1)
	return profiles[0]
}

func TestTheBrowserStartsUnderALongTemporaryPath(t *testing.T) {
	long := filepath.Join(t.TempDir(), strings.Repeat("x", 100))
	require.NoError(t, os.Mkdir(long, 0o700))
	t.Setenv("TMPDIR", long)
	browser, err := Launch(Options{})
	require.NoError(t, err)
	defer browser.Stop()
	require.NoError(t, browser.Send([]byte(`{"id":1,"method":"Browser.getVersion"}`)))
	answer, err := browser.Read()
	require.NoError(t, err, browser.Log())
	require.Contains(t, string(answer), "protocolVersion")
}

func TestOnlyRootGoesWithoutTheSandbox(t *testing.T) {
	require.NotContains(t, flags(false, false), "--no-sandbox")
	require.Contains(t, flags(false, true), "--no-sandbox")
}

func writeProgram(t *testing.T, path, script string) string {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o755))
	return path
}

func TestTheSettingOutranksPathAndIsNeverReplaced(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	onPath, chosen := writeProgram(t, filepath.Join(dir, "chromium"), ""), writeProgram(t, filepath.Join(dir, "mine"), "")
	for value, want := range map[string]string{"": onPath, chosen: chosen} {
		t.Setenv(setting, value)
		bin, err := Install(t.Context(), io.Discard)
		require.NoError(t, err)
		require.Equal(t, want, bin)
	}
	t.Setenv(setting, filepath.Join(dir, "absent"))
	_, err := Install(t.Context(), io.Discard)
	require.ErrorContains(t, err, setting+" must name")
}

func TestAFailedPackageInstallShowsItsCauseAndTheCommand(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	writeProgram(t, filepath.Join(dir, "apt-get"), `[ "$1" = update ] || { echo "no such package"; exit 100; }`)
	_, err := installPackage(t.Context(), packageCommands())
	require.ErrorContains(t, err, "no such package")
	require.Contains(t, Advice(), "sudo apt-get update && sudo apt-get install -y --no-install-recommends chromium")
}
