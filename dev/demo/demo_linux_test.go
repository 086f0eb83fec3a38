package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/demo/datasette"
	"github.com/wayfare-market/wayfare/dev/testbin"
	"github.com/wayfare-market/wayfare/dev/testproc"
)

// A running is the demo's real program, started with a temporary folder of its own.
type running struct {
	cmd   *exec.Cmd
	lines *bufio.Scanner
	temp  string
}

func startDemo(t *testing.T, bin string, args ...string) running {
	t.Helper()
	r := running{
		cmd:  exec.CommandContext(t.Context(), filepath.Join(bin, "demo"), append(args, "-bin", bin)...),
		temp: testproc.TempDir(t),
	}
	// The demo must never touch the user's own home. This one is unusable, so that the test fails if it does.
	r.cmd.Env = append(os.Environ(), "TMPDIR="+r.temp, "WAYFARE_HOME="+os.DevNull)
	output, err := r.cmd.StdoutPipe()
	require.NoError(t, err)
	r.cmd.Stderr, r.lines = r.cmd.Stdout, bufio.NewScanner(output)
	require.NoError(t, r.cmd.Start())
	return r
}

// readUntil returns the narration up to and including the line that holds text.
func (r running) readUntil(t *testing.T, text string) string {
	t.Helper()
	var read strings.Builder
	for r.lines.Scan() {
		if read.WriteString(r.lines.Text() + "\n"); strings.Contains(r.lines.Text(), text) {
			return read.String()
		}
	}
	require.FailNow(t, "the demo ended before saying "+text, read.String())
	return ""
}

func (r running) requireCleanEnd(t *testing.T, code int) {
	t.Helper()
	r.readUntil(t, "Everything is stopped")
	_ = r.cmd.Wait()
	require.Equal(t, code, r.cmd.ProcessState.ExitCode())
	testproc.RequireNothingLeft(t, r.temp)
}

func TestTheWholeLoop(t *testing.T) {
	bin := testbin.Dir(t, "cmd/wayfare", "cmd/wayfared", "dev/demo")

	t.Run("runs to its end and cleans up", func(t *testing.T) {
		t.Parallel()
		demo := startDemo(t, bin)
		narration := demo.readUntil(t, "✓ Buying the route cost less")
		for step := 1; step <= 6; step++ {
			require.Contains(t, narration, fmt.Sprintf("\n%d. ", step))
		}
		demo.requireCleanEnd(t, 0)
	})

	t.Run("stays for the commands that it suggests", func(t *testing.T) {
		t.Parallel()
		demo := startDemo(t, bin, "-keep")
		demo.readUntil(t, "Try these")
		var script strings.Builder
		for line := range strings.Lines(demo.readUntil(t, "The console:")) {
			// Browsing would open a window.
			if strings.HasPrefix(line, indent) && !strings.Contains(line, "wayfare browse") {
				script.WriteString(line)
			}
		}
		output, err := exec.CommandContext(t.Context(), "sh", "-ec", script.String()).CombinedOutput()
		require.NoError(t, err, string(output))
		require.True(t, showsExactly(string(output), suggestedWord), string(output))

		links := regexp.MustCompile(`(\w+) +(http\S+)/sign-in/link\?token=(\w+)`).FindAllStringSubmatch(demo.readUntil(t,
			"Ctrl-C stops"), -1)
		require.Len(t, links, 4)
		for _, link := range links {
			require.Equal(t, link[1] == "admin", opensAdminPages(t, link[2], link[3]), link[1])
		}
		require.NoError(t, demo.cmd.Process.Signal(os.Interrupt))
		demo.requireCleanEnd(t, 0)
	})

	t.Run("leaves nothing when interrupted in the browser", func(t *testing.T) {
		t.Parallel()
		demo := startDemo(t, bin)
		demo.readUntil(t, "wayfare browse")
		require.Eventually(t, func() bool {
			return strings.Contains(strings.Join(testproc.Marked(demo.temp), "\n"), "--type=renderer")
		}, time.Minute, 10*time.Millisecond)
		require.NoError(t, demo.cmd.Process.Signal(os.Interrupt))
		demo.requireCleanEnd(t, exitInterrupted)
	})
}

func opensAdminPages(t *testing.T, market, token string) bool {
	t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, market+"/sign-in/link",
		strings.NewReader("token="+token))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := (&http.Client{Jar: jar}).Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Contains(t, string(page), "Sign out")
	return strings.Contains(string(page), `href="/admin"`)
}

func TestAWrongAnswerFailsTheDemo(t *testing.T) {
	right := datasette.Matching(buyerWord)
	altered := slices.Clone(right)
	altered[0].Pots++
	check := func(plants []datasette.Plant) error {
		result, err := json.Marshal(plants)
		require.NoError(t, err)
		_, err = checkRows(result, buyerWord)
		return err
	}
	require.NoError(t, check(right))
	for _, wrong := range [][]datasette.Plant{
		nil, right[1:], altered, datasette.Plants(), datasette.Matching(contributorWords[0]),
	} {
		require.Error(t, check(wrong))
	}
	require.False(t, showsExactly(fmt.Sprint(datasette.Plants()), buyerWord))
	require.ErrorContains(t, narrator{t.Output()}.claim(false, "It is paid."), "It is paid.")
}
