//go:build interop

package interop

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testbin"
	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/internal/chromium"
	"github.com/wayfare-market/wayfare/internal/provision"
)

const localToken = "interop-token"

// installWayfare puts the program on PATH with a new home. It returns a count of the browsers that it has started.
func installWayfare(t *testing.T) (browsersStarted func() int) {
	bin := t.TempDir()
	require.NoError(t, os.Symlink(testbin.Program(t, "cmd/wayfare"), filepath.Join(bin, "wayfare")))
	browser, err := chromium.Find()
	require.NoError(t, err)
	counted, marks := filepath.Join(bin, "counted-browser"), filepath.Join(bin, "marks")
	require.NoError(t, os.WriteFile(marks, nil, 0o600))
	require.NoError(t, os.WriteFile(counted, fmt.Appendf(nil, "#!/bin/sh\nprintf . >>%q\nexec %q \"$@\"\n", marks, browser), 0o700))
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("WAYFARE_CHROMIUM", counted)
	t.Setenv("WAYFARE_HOME", t.TempDir())
	t.Setenv("WAYFARE_MARKET", "")
	t.Setenv("WAYFARE_TOKEN", localToken)
	return func() int {
		made, err := os.ReadFile(marks)
		require.NoError(t, err)
		return len(made)
	}
}

// startPiped runs cmd until the test ends. The output that it writes to ends when it does.
func startPiped(t *testing.T, cmd *exec.Cmd, output *io.Writer) (*child.Process, io.Reader) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer writer.Close()
	*output = writer
	process, err := child.Start(cmd)
	require.NoError(t, err)
	t.Cleanup(func() {
		process.Stop()
		_ = reader.Close()
	})
	return process, reader
}

func serveLocalAPI(t *testing.T) (url string) {
	cmd := exec.Command("wayfare", "serve", "--listen", "127.0.0.1:0")
	_, log := startPiped(t, cmd, &cmd.Stderr)
	greeting, err := bufio.NewReader(log).ReadString('\n')
	require.NoError(t, err)
	return regexp.MustCompile(`http://[\d.:]+`).FindString(greeting)
}

// hostSetup is the argument of mcpclient/host.mjs.
type hostSetup struct {
	URL         string `json:"url"`
	Token       string `json:"token"`
	Sessionless bool   `json:"sessionless"`
}

// An mcpHost is the official client, with a person who approves whatever is asked.
type mcpHost struct {
	t       *testing.T
	calls   *json.Encoder
	results *json.Decoder
}

func startMCPHost(t *testing.T, setup hostSetup) mcpHost {
	dir := t.TempDir()
	node, err := provision.NodePackage(t.Context(), t.Output(), "mcpclient", os.DirFS("mcpclient"), dir)
	require.NoError(t, err)
	argument, err := json.Marshal(setup)
	require.NoError(t, err)
	cmd := exec.Command(node, filepath.Join(dir, "host.mjs"), string(argument))
	cmd.Stderr = t.Output()
	calls, err := cmd.StdinPipe()
	require.NoError(t, err)
	process, results := startPiped(t, cmd, &cmd.Stdout)
	t.Cleanup(func() {
		_ = calls.Close()
		require.NoError(t, process.Wait())
	})
	return mcpHost{t, json.NewEncoder(calls), json.NewDecoder(results)}
}

type arguments = map[string]any

type openPage struct{ Session, Snapshot string }

// A toolAnswer has what these tests read, of any tool's output.
type toolAnswer struct {
	openPage
	Status, Via, Healed, Call string
	Result                    json.RawMessage
	Page                      *openPage
	Candidates                []struct{ Warmth string }
	// Text is all of it, and Questions are those that the person was asked.
	Text      string
	Questions []string
}

// call waits out a slow machine as an agent would.
func (h mcpHost) call(tool string, args arguments) toolAnswer {
	h.t.Helper()
	require.NoError(h.t, h.calls.Encode(arguments{"name": tool, "arguments": args}))
	var result struct {
		IsError           bool
		Content           []struct{ Text string }
		StructuredContent toolAnswer
		Questions         []string
	}
	require.NoError(h.t, h.results.Decode(&result))
	got := result.StructuredContent
	got.Text, got.Questions = result.Content[0].Text, result.Questions
	require.False(h.t, result.IsError, "%s: %s", tool, got.Text)
	if got.Status == "running" {
		return h.call("resume", arguments{"call": got.Call})
	}
	return got
}
