package gate_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// postHalf announces the whole of body, sends half of it, and reads the answer.
func (s *seller) postHalf(t *testing.T, body string, payment http.Header) testmarket.Reply {
	t.Helper()
	host := strings.TrimPrefix(s.URL, "http://")
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", host)
	require.NoError(t, err)
	defer conn.Close()
	fmt.Fprintf(conn, "POST / HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n%s: %s\r\n\r\n%s",
		host, len(body), wire.PaymentHeader, payment[wire.PaymentHeader][0], body[:len(body)/2])
	require.NoError(t, conn.(*net.TCPConn).CloseWrite())
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return testmarket.Reply{Status: response.StatusCode, Header: response.Header, Body: string(content)}
}

func TestABodyThatBreaksOffIsNotCalledUnpaidAndItsPaymentStillBuysItOnce(t *testing.T) {
	t.Parallel()
	s := newSeller(t)
	payment := s.paymentFor("whole")
	// The second time, the payment has been taken.
	for range 2 {
		requireRefusal(t, s.postHalf(t, "whole", payment), http.StatusRequestTimeout, gate.TimedOut)
		require.Equal(t, "run 1", s.Post("/", "whole", payment).Body)
	}
	require.Equal(t, price, s.spent())
}
