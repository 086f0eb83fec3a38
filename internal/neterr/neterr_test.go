package neterr_test

import (
	"context"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/neterr"
)

func TestAFailedConnectionIsToldInPlainWords(t *testing.T) {
	t.Parallel()
	answering := func(raw string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			_, _ = conn.Write([]byte(raw))
			_ = conn.Close()
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(t.Output(), "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	silent, garbled := answering(""), answering("private words\r\n\r\n")
	closed := httptest.NewServer(http.NotFoundHandler())
	closed.Close()

	for address, want := range map[string]string{
		closed.URL:    "no connection could be made (connection refused)",
		untrusted.URL: "the server's certificate is not from an authority that this machine trusts",
		silent:        "the connection broke before the answer was complete",
		garbled:       "the answer is not HTTP",
		strings.Replace(silent, "http:", "https:", 1): "the server does not speak HTTPS at that port",
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address+"/?key=secret", nil)
		require.NoError(t, err)
		_, err = http.DefaultClient.Do(request) //nolint:bodyclose // Each of these fails.
		require.EqualError(t, neterr.Plain(err), request.URL.Host+": "+want)
		require.ErrorIs(t, neterr.Plain(err), err)
	}
	unknown := &net.OpError{Op: "dial", Err: &net.DNSError{Name: "nowhere.example", IsNotFound: true}}
	require.EqualError(t, neterr.Plain(unknown), "no host is named nowhere.example")
	require.EqualError(t, neterr.Plain(context.DeadlineExceeded), "no answer came in time")
}
