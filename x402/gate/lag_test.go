package gate_test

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
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/testenv/testmarket"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// laggingNode knows no blockhash the first time that each method asks about one.
func laggingNode(t *testing.T, m *testmarket.Market) *solana.Chain {
	t.Helper()
	target, err := url.Parse(m.Cluster.URL)
	require.NoError(t, err)
	cluster := httputil.NewSingleHostReverseProxy(target)
	var witnessed, simulated atomic.Bool
	node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		const answer = `{"jsonrpc":"2.0","id":1,"result":{"context":{"slot":1},"value":%s}}`
		switch body, _ := io.ReadAll(r.Body); {
		case bytes.Contains(body, []byte(`"isBlockhashValid"`)) && !witnessed.Swap(true):
			fmt.Fprintf(w, answer, `false`)
		case bytes.Contains(body, []byte(`"simulateTransaction"`)) && !simulated.Swap(true):
			fmt.Fprintf(w, answer, `{"err":"BlockhashNotFound"}`)
		default:
			r.Body = io.NopCloser(bytes.NewReader(body))
			cluster.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(node.Close)
	chain, err := solana.NewChain(node.URL, solana.Devnet)
	require.NoError(t, err)
	return chain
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
