package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"regexp"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

func connectMCP(t *testing.T, transport mcp.Transport, version string) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport,
		&mcp.ClientSessionOptions{ProtocolVersion: version})
	require.NoError(t, err)
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "usage"})
	require.NoError(t, err)
	require.Contains(t, result.StructuredContent, "caps")
	return session
}

// startMCP runs `wayfare mcp` as a host does. At the test's end the host leaves, which must end it.
func startMCP(t *testing.T) *mcp.ClientSession {
	t.Helper()
	stdin, requests := io.Pipe()
	answers, stdout := io.Pipe()
	exited := make(chan int, 1)
	go func() {
		exited <- execute(context.WithoutCancel(t.Context()), []string{"mcp"}, stdin, stdout, t.Output())
	}()
	session := connectMCP(t, &mcp.IOTransport{Reader: answers, Writer: requests}, "")
	t.Cleanup(func() {
		require.NoError(t, session.Close())
		require.Zero(t, <-exited)
	})
	return session
}

func TestMCPServesOnStandardInputAndOutput(t *testing.T) {
	t.Setenv("WAYFARE_HOME", t.TempDir())
	require.Equal(t, "wayfare", startMCP(t).InitializeResult().ServerInfo.Name)
	var refused failure
	require.Equal(t, exitFailed, callJSON(t, &refused, "", "mcp", "--site", "absent.example"))
	require.Contains(t, refused.Error, "no skill is installed")
}

type withToken string

func (token withToken) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func TestServeStopsCleanlyWithAHostStillConnected(t *testing.T) {
	t.Setenv("WAYFARE_HOME", t.TempDir())
	t.Setenv("WAYFARE_TOKEN", "open-sesame")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	log, stderr := io.Pipe()
	exited := make(chan int, 1)
	go func() { exited <- execute(ctx, []string{"serve", "--listen", "127.0.0.1:0"}, nil, io.Discard, stderr) }()
	greeting, err := bufio.NewReader(log).ReadString('\n')
	require.NoError(t, err)
	require.NoError(t, log.Close())

	// A client with a session keeps a stream open.
	session := connectMCP(t, &mcp.StreamableClientTransport{
		Endpoint:   regexp.MustCompile(`http://[\d.:]+`).FindString(greeting) + "/mcp",
		HTTPClient: &http.Client{Transport: withToken("open-sesame")},
	}, "2025-11-25")
	defer session.Close()
	interrupt()
	require.Zero(t, <-exited)
}

func TestServeListensOnLoopbackOnly(t *testing.T) {
	t.Setenv("WAYFARE_HOME", t.TempDir())
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		var refused failure
		require.Equal(t, exitFailed, callJSON(t, &refused, "", "serve", "--listen", address))
		require.Contains(t, refused.Error, "loopback only")
	}
}
