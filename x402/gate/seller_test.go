package gate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/gate"
)

const (
	price = usdc.Amount(1000)
	funds = usdc.Dollar
)

// A seller sells one use case, which counts its runs, through Gate.Sell on two replicas of a market that take turns.
type seller struct {
	*testmarket.Market
	buyer *testmarket.Buyer
	runs  atomic.Int64
	// price is what the seller asks next. failure, if set, is what the use case returns.
	price   atomic.Int64
	failure atomic.Pointer[error]
}

func newSeller(t *testing.T, options ...func(*marketplace.Config)) *seller {
	t.Helper()
	s := &seller{Market: testmarket.New(t, options...)}
	s.buyer = s.Buyer(funds)
	s.price.Store(int64(price))
	replicas := []http.Handler{s.handlerOn(s.Market.Market), s.handlerOn(s.Replica(s.Config))}
	var turn atomic.Int64
	s.Handle(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { replicas[turn.Add(1)%2].ServeHTTP(w, r) }))
	return s
}

func (s *seller) handlerOn(replica *marketplace.Market) http.Handler {
	asked := func(context.Context) (gate.Price, error) { return gate.Price{Amount: usdc.Amount(s.price.Load())}, nil }
	return replica.API.Selling(asked, func(_ context.Context, purchase gate.Purchase) ([]byte, sales.Sale, error) {
		body := fmt.Appendf(nil, "run %d", s.runs.Add(1))
		if failure := s.failure.Load(); failure != nil {
			return nil, sales.Sale{}, *failure
		}
		return body, sales.Sale{Kind: "search", Shares: []sales.Share{{To: accounts.SearchRevenue, Amount: purchase.Amount}}}, nil
	})
}

func (s *seller) paymentFor(body string) http.Header { return s.Payment(s.buyer, s.Terms("/", body)) }

func (s *seller) spent() usdc.Amount { return funds - s.OnChain(s.buyer.Address) }

func requireRefusal(t *testing.T, reply testmarket.Reply, status int, reason gate.Reason) {
	t.Helper()
	var body struct{ Error, Code gate.Reason }
	require.NoError(t, json.Unmarshal([]byte(reply.Body), &body), reply.Body)
	given := body.Code
	if reply.Status == http.StatusPaymentRequired {
		given = body.Error
	}
	require.Equal(t, fmt.Sprint(status, " ", reason), fmt.Sprint(reply.Status, " ", given), reply.Body)
}

func atOnce(n int, send func(i int) testmarket.Reply) []testmarket.Reply {
	replies := make([]testmarket.Reply, n)
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { replies[i] = send(i) })
	}
	all.Wait()
	return replies
}

func impatient(config *marketplace.Config) { config.Patience = 2 * time.Second }

// settleWith replaces the facilitator's Settle with one that is handed the real one.
func settleWith(settle func(send func() (*x402.SettleResponse, error)) (*x402.SettleResponse, error)) func(*marketplace.Config) {
	return func(config *marketplace.Config) { config.Facilitator = unreliable{config.Facilitator, settle} }
}

type unreliable struct {
	x402.FacilitatorClient
	settle func(send func() (*x402.SettleResponse, error)) (*x402.SettleResponse, error)
}

func (f unreliable) Settle(ctx context.Context, payload, terms []byte) (*x402.SettleResponse, error) {
	return f.settle(func() (*x402.SettleResponse, error) { return f.FacilitatorClient.Settle(ctx, payload, terms) })
}
