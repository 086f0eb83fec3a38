package gate_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

func TestPaymentsWithOneBlockhashShareOneCheckOfItUntilOneIsRefused(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	hash, lastValid, err := m.Chain.Blockhash(t.Context())
	require.NoError(t, err)
	var asked atomic.Int64
	node, _ := m.LyingNode(func(method string) string {
		switch method {
		case "getLatestBlockhash":
			return inContext(fmt.Sprintf(`{"blockhash":%q,"lastValidBlockHeight":%d}`, hash, lastValid))
		case "isBlockhashValid":
			asked.Add(1)
		}
		return ""
	})
	buyer, config, start := m.Buyer(funds), m.Config, m.Now()
	var elapsed atomic.Int64
	buyer.Config.Network = wallet.Solana(node)
	config.Chain, config.Now = node, func() time.Time { return start.Add(time.Duration(elapsed.Load())) }
	m.Handle(m.Replica(config).API)

	const path, body = "/v1/search", `{"query":"tides"}`
	var payments [4]http.Header
	for i := range payments {
		payments[i] = m.Payment(buyer, m.Terms(path, body))
	}
	// Once a quote is this old, an unknown blockhash counts as expired.
	elapsed.Store(int64(10 * time.Second))
	for _, payment := range payments[:3] {
		reply := m.Post(path, body, payment)
		require.Equal(t, http.StatusOK, reply.Status, reply.Body)
	}
	require.EqualValues(t, 1, asked.Load())

	m.Blocks(200)
	requireRefusal(t, m.Post(path, body, payments[3]), http.StatusPaymentRequired, gate.Expired)
	require.Equal(t, funds-3*price, m.OnChain(buyer.Address))
}
