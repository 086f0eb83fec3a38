package audit_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/market/audit"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func TestTheAuditComparesTotalsOnANodeThatForgetsWhileItIsRead(t *testing.T) {
	t.Parallel()
	m, _ := toppedUp(t)
	require.NoError(t, m.Cluster.Fund(t.Context(), m.Treasury, int64(usdc.Cent)))
	forgotten, err := m.Chain.Tip(t.Context(), solana.Confirmed)
	require.NoError(t, err)
	m.Blocks(200)

	// The node has lost all the treasury's transfers, and loses more slots whenever it is asked.
	var lostSince atomic.Int64
	target, err := url.Parse(m.Cluster.URL)
	require.NoError(t, err)
	cluster := httputil.NewSingleHostReverseProxy(target)
	node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		const answer = `{"jsonrpc":"2.0","id":1,"result":%v}`
		switch body, _ := io.ReadAll(r.Body); {
		case bytes.Contains(body, []byte(`"getFirstAvailableBlock"`)):
			fmt.Fprintf(w, answer, forgotten.Slot+lostSince.Add(50))
		case bytes.Contains(body, []byte(`"getSignaturesForAddress"`)):
			fmt.Fprintf(w, answer, "[]")
		default:
			r.Body = io.NopCloser(bytes.NewReader(body))
			cluster.ServeHTTP(w, r)
		}
	}))
	defer node.Close()

	report, err := audit.Run(t.Context(), m.DB, node.URL)
	require.NoError(t, err)
	require.Equal(t, usdc.Cent, report.Gap)
	require.Len(t, report.Findings, 1, "the top-up is not called missing")
}
