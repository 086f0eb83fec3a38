package gate_test

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// A changing facilitator is a remote one, which can change its fee payer or start to fail while a gate is running.
type changing struct {
	atomic.Pointer[solana.Facilitator]
	refusal atomic.Pointer[string]
}

func (f *changing) GetSupported(ctx context.Context) (x402.SupportedResponse, error) {
	return f.Load().GetSupported(ctx)
}

func (f *changing) Settle(ctx context.Context, payload, terms []byte) (*x402.SettleResponse, error) {
	return f.Load().Settle(ctx, payload, terms)
}

func (f *changing) Verify(ctx context.Context, payload, terms []byte) (*x402.VerifyResponse, error) {
	if reason := f.refusal.Swap(nil); reason != nil {
		return &x402.VerifyResponse{InvalidReason: *reason}, nil
	}
	return f.Load().Verify(ctx, payload, terms)
}

func sellerWith(t *testing.T, f *changing) *seller {
	return newSeller(t, func(config *marketplace.Config) {
		f.Store(solana.NewFacilitator(config.Chain, config.FeePayer))
		config.Facilitator = f
	})
}

func TestAnotherFacilitatorsPassingFaultLeavesThePaymentGood(t *testing.T) {
	t.Parallel()
	f := new(changing)
	s := sellerWith(t, f)
	payment := s.paymentFor("a")
	for _, reason := range []string{"transaction_simulation_failed", "unexpected_verify_error"} {
		f.refusal.Store(&reason)
		requireRefusal(t, s.Post("/", "a", payment), http.StatusServiceUnavailable, gate.Unavailable)
	}
	require.Equal(t, "run 1", s.Post("/", "a", payment).Body)
}

func TestTheGateFollowsAFacilitatorToItsNewFeePayer(t *testing.T) {
	t.Parallel()
	f, next := new(changing), solana.NewKey()
	s := sellerWith(t, f)
	require.NoError(t, s.Cluster.Airdrop(t.Context(), next.Address(), solana.LamportsPerSOL))
	payment := s.paymentFor("a")
	f.Store(solana.NewFacilitator(s.Chain, next))
	// Once for each of the seller's replicas.
	for range 2 {
		requireRefusal(t, s.Post("/", "a", payment), http.StatusPaymentRequired, gate.Expired)
	}
	require.Equal(t, "run 1", s.Post("/", "a", s.paymentFor("a")).Body)
	require.Equal(t, price, s.spent())
}
