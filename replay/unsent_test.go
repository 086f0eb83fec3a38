package replay_test

import (
	"context"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

func TestAWriteThatNeverLeftHasFailed(t *testing.T) {
	t.Parallel()
	site := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the write arrived") }))
	site.Config.ErrorLog = log.New(t.Output(), "", 0)
	site.StartTLS()
	t.Cleanup(site.Close)
	notTLS := httptest.NewServer(answer(http.StatusProxyAuthRequired, ""))
	t.Cleanup(notTLS.Close)
	proxy, err := url.Parse(notTLS.URL)
	require.NoError(t, err)
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = silent.Close() })

	for name, c := range map[string]struct {
		host   string
		runner replay.Runner
	}{
		"an untrusted certificate": {host: site.Listener.Addr().String()},
		"a proxy's 407": {
			site.Listener.Addr().String(), replay.Runner{Transport: &http.Transport{Proxy: http.ProxyURL(proxy)}},
		},
		"a private address":   {site.Listener.Addr().String(), replay.Runner{Transport: netguard.Transport(false)}},
		"a port without TLS":  {host: proxy.Host},
		"a stalled handshake": {silent.Addr().String(), replay.Runner{Timeout: 200 * time.Millisecond}},
	} {
		s, _ := serve(t, nil)
		s.Site, s.Steps[0].Origin, s.Steps[0].Method = c.host, "https://"+c.host, http.MethodDelete
		result := c.runner.Run(t.Context(), s, replay.Call{Confirm: true})
		require.Equal(t, replay.Failed, result.Status, "%s: %s", name, result.Reason)
		require.Contains(t, []replay.Code{replay.CodeUnreachable, replay.CodeTimeout}, result.Code, name)
		require.Empty(t, result.Effects, name)
	}
}

// eagerPayer shows a payment, and leaves the run to judge what comes back.
type eagerPayer struct{}

func (eagerPayer) Pay(ctx context.Context, bill replay.Bill) *replay.Unpaid {
	_, _, _, _ = bill.Send(ctx, skill.Pair{Name: "Payment-Signature", Value: "signed"})
	return nil
}

func TestA402ToAPaidWriteProvesNothing(t *testing.T) {
	t.Parallel()
	s, _ := serve(t, answer(http.StatusPaymentRequired, "{}"))
	s.Steps[0].Method = http.MethodDelete
	require.Equal(t, replay.Failed, confirmed(t, s).Status)
	require.Equal(t, replay.OutcomeUnknown,
		(&replay.Runner{Payer: eagerPayer{}}).Run(t.Context(), s, replay.Call{Confirm: true}).Status)
}

func TestAWriteWhoseAnswerIsTooDeepToPassOnIsStillReported(t *testing.T) {
	t.Parallel()
	s, _ := serve(t, answer(http.StatusOK, `{"items":[{"name":"rope","deep":`+strings.Repeat("[", 9990)+strings.Repeat("]", 9990)+`}]}`))
	s.Steps[0].Method = http.MethodPut
	result := confirmed(t, s)
	require.Equal(t, replay.OutcomeUnknown, result.Status)
	require.Equal(t, replay.CodeTooLarge, result.Code)
	require.Len(t, result.Effects, 1)
}
