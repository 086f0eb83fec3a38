package gate_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// chargingSeller has handler behind Charge, with the example's store.
func chargingSeller(t *testing.T, handler http.HandlerFunc) (*seller, http.Handler) {
	t.Helper()
	s := &seller{Market: testmarket.New(t)}
	s.buyer = s.Buyer(funds)
	g, err := gate.New(t.Context(), gate.Config{
		PublicURL: s.URL, PayTo: s.Treasury, Chain: s.Chain, Facilitator: s.Config.Facilitator,
		Store: &memory{payments: map[string]gate.Payment{}}, QuoteKeys: s.Config.QuoteKeys,
	})
	require.NoError(t, err)
	charged := g.Charge(gate.Fixed(price, ""))(handler)
	s.Handle(charged)
	return s, charged
}

func TestChargeSpendsAPaymentOnlyOnTheHandlersFirstSuccess(t *testing.T) {
	t.Parallel()
	var runs atomic.Int64
	s, _ := chargingSeller(t, func(w http.ResponseWriter, r *http.Request) {
		run := runs.Add(1)
		if run == 1 {
			w.WriteHeader(http.StatusNotFound)
		}
		purchase, _ := gate.PurchaseFrom(r.Context())
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "run %d of %s for %s", run, body, purchase.Amount)
	})
	payment := s.paymentFor("whole")
	requireRefusal(t, s.postHalf(t, "whole", payment), http.StatusRequestTimeout, gate.TimedOut)
	require.Equal(t, http.StatusNotFound, s.Post("/", "whole", payment).Status)
	for _, reply := range atOnce(10, func(int) testmarket.Reply { return s.Post("/", "whole", payment) }) {
		require.Equal(t, "run 2 of whole for $0.001", reply.Body)
		require.NotEmpty(t, reply.Header.Get(wire.ReceiptHeader))
	}
	require.Equal(t, price, s.spent())
	requireRefusal(t, s.Post("/", strings.Repeat("a", gate.MaxRequestBytes+1), nil), 413, gate.TooLarge)
}

func TestChargeAnswersAPreflightWithoutAPayment(t *testing.T) {
	t.Parallel()
	_, charged := chargingSeller(t, http.NotFound)
	preflight := httptest.NewRequest(http.MethodOptions, "/goods", nil)
	preflight.Header.Set("Access-Control-Request-Method", http.MethodPost)
	preflight.Header.Set("Access-Control-Request-Headers", "payment-signature")
	allowed := gate.Record(charged, preflight)
	require.Equal(t, http.StatusNoContent, allowed.Status)
	require.Equal(t, "payment-signature", allowed.Header.Get("Access-Control-Allow-Headers"))
}
