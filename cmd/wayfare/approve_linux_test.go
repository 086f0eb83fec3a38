package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// terminalWith returns a terminal at which a line has been typed.
func terminalWith(t *testing.T, line string) *os.File {
	t.Helper()
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	require.NoError(t, err)
	t.Cleanup(func() { _ = keyboard.Close() })
	require.NoError(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	t.Cleanup(func() { _ = terminal.Close() })
	_, err = keyboard.WriteString(line + "\n")
	require.NoError(t, err)
	return terminal
}

func TestAWriteIsApprovedOnlyAtATerminal(t *testing.T) {
	t.Setenv("WAYFARE_HOME", t.TempDir())
	var orders atomic.Int64
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		orders.Add(1)
		fmt.Fprint(w, `{"receipt":"number 2"}`)
	}))
	defer site.Close()
	har := filepath.Join(t.TempDir(), "order.har")
	require.NoError(t, os.WriteFile(har, fmt.Appendf(nil, `{"log":{"entries":[{"request":{"method":"POST","url":"%s/orders"},
		"response":{"status":200,"content":{"text":"{\"receipt\":\"number 1\"}"}}}]}}`, site.URL), 0o600))
	var learned learnReport
	require.Zero(t, callJSON(t, &learned, "", "learn", har))

	session := startMCP(t)
	use := func(tool, name, value string) (out struct{ Status, Call string }) {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: map[string]string{name: value}})
		require.NoError(t, err)
		if !result.IsError {
			require.NoError(t, json.Unmarshal([]byte(result.Content[0].(*mcp.TextContent).Text), &out))
		}
		return out
	}
	answer := func(call, typed string) {
		var shown strings.Builder
		require.Zero(t, execute(t.Context(), []string{"approve", call}, terminalWith(t, typed), io.Discard, &shown))
		require.Contains(t, shown.String(), "POST "+site.URL+"/orders")
	}

	piped, refused := use("run", "skill", learned.Skills[0]).Call, use("run", "skill", learned.Skills[0]).Call
	require.Equal(t, exitFailed, callJSON(t, new(failure), "yes\n", "approve", piped))
	require.Equal(t, "input_required", use("resume", "call", piped).Status)
	answer(refused, "")
	require.Empty(t, use("resume", "call", refused).Status)
	var waiting approvalList
	require.Zero(t, callJSON(t, &waiting, "", "approve"))
	require.Len(t, waiting.Approvals, 1)
	require.Zero(t, orders.Load())

	answer(waiting.Approvals[0].ID, "Yes")
	require.Equal(t, "succeeded", use("resume", "call", piped).Status)
	require.EqualValues(t, 1, orders.Load())

	require.Zero(t, callJSON(t, new(approvalAnswer), "", "approve", use("run", "skill", learned.Skills[0]).Call, "--deny"))
	require.Zero(t, callJSON(t, &waiting, "", "approve"))
	require.Empty(t, waiting.Approvals)
}
