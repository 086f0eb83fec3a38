package gate_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/testenv/testmarket"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// nodeThat answers a call with the value that answer gives, or as the cluster does if that is empty.
func nodeThat(t *testing.T, m *testmarket.Market, answer func(method string) (value string)) *solana.Chain {
	t.Helper()
	target, err := url.Parse(m.Cluster.URL)
	require.NoError(t, err)
	cluster := httputil.NewSingleHostReverseProxy(target)
	node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var call struct{ Method string }
		_ = json.Unmarshal(body, &call)
		if value := answer(call.Method); value != "" {
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":1,"result":{"context":{"slot":1},"value":%s}}`, value)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		cluster.ServeHTTP(w, r)
	}))
	t.Cleanup(node.Close)
	chain, err := solana.NewChain(node.URL, solana.Devnet)
	require.NoError(t, err)
	return chain
}

// laggingNode knows no blockhash the first time that each method asks about one.
func laggingNode(t *testing.T, m *testmarket.Market) *solana.Chain {
	t.Helper()
	var witnessed, simulated atomic.Bool
	return nodeThat(t, m, func(method string) (value string) {
		switch {
		case method == "isBlockhashValid" && !witnessed.Swap(true):
			return `false`
		case method == "simulateTransaction" && !simulated.Swap(true):
			return `{"err":"BlockhashNotFound"}`
		}
		return ""
	})
}

func TestABlockhashThatIsTooNewForTheNodeIsWaitedFor(t *testing.T) {
	t.Parallel()
	for name, shared := range map[string]bool{"the gate's node": false, "the facilitator's too": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := testmarket.New(t)
			buyer, config, now := m.Buyer(funds), m.Config, m.Now()
			// The clock stands still, so the quote stays new on a busy machine.
			config.Chain, config.Now = laggingNode(t, m), func() time.Time { return now }
			if shared {
				config.Facilitator = solana.NewFacilitator(config.Chain, config.FeePayer)
			}
			m.Handle(marketplace.New(m.Replica(config)))

			const path, body = "/v1/search", `{"query":"tides"}`
			reply := m.Post(path, body, m.Payment(buyer, m.Terms(path, body)))
			require.Equal(t, http.StatusOK, reply.Status, reply.Body)
			require.Equal(t, funds-price, m.OnChain(buyer.Address))
		})
	}
}
