package gate_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// inContext wraps a value as the RPC does for the methods that report their slot.
func inContext(value string) string { return `{"context":{"slot":1},"value":` + value + `}` }

// laggingNode knows no blockhash the first time that each method asks about one.
func laggingNode(m *testmarket.Market) *solana.Chain {
	var witnessed, simulated atomic.Bool
	chain, _ := m.LyingNode(func(method string) string {
		switch {
		case method == "isBlockhashValid" && !witnessed.Swap(true):
			return inContext(`false`)
		case method == "simulateTransaction" && !simulated.Swap(true):
			return inContext(`{"err":"BlockhashNotFound"}`)
		}
		return ""
	})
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
			config.Chain, config.Now = laggingNode(m), func() time.Time { return now }
			if shared {
				config.Facilitator = solana.NewFacilitator(config.Chain, config.FeePayer)
			}
			m.Handle(m.Replica(config).API)

			const path, body = "/v1/search", `{"query":"tides"}`
			reply := m.Post(path, body, m.Payment(buyer, m.Terms(path, body)))
			require.Equal(t, http.StatusOK, reply.Status, reply.Body)
			require.Equal(t, funds-price, m.OnChain(buyer.Address))
		})
	}
}
