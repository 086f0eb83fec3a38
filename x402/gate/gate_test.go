package gate_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/sandbox"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wire"
)

func TestOnePaymentSentFiftyTimesRunsTheHandlerOnce(t *testing.T) {
	t.Parallel()
	for name, option := range map[string]func(*marketplace.Config){
		"in-process facilitator": func(*marketplace.Config) {},
		"remote facilitator": func(config *marketplace.Config) {
			remote := httptest.NewServer(http.StripPrefix("/secret", sandbox.FacilitatorHandler(config.Facilitator)))
			t.Cleanup(remote.Close)
			var err error
			config.Facilitator, err = solana.RemoteFacilitator(remote.URL + "/secret/")
			require.NoError(t, err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSeller(t, option)
			payment := s.paymentFor("a")
			for _, reply := range atOnce(50, func(int) testmarket.Reply { return s.Post("/", "a", payment) }) {
				require.Equal(t, "run 1", reply.Body)
				require.NotEmpty(t, reply.Header.Get(wire.ReceiptHeader))
			}
			require.Equal(t, price, s.spent())
			require.Equal(t, price, s.InBook(accounts.SearchRevenue))
			s.RequireReconciled()
		})
	}
}

func TestTermsAreInHeaderAndBodyAndReadableByPages(t *testing.T) {
	t.Parallel()
	s := newSeller(t, func(config *marketplace.Config) { config.PublicURL = "https://market.example/" })
	reply := s.Post("/goods", "a", http.Header{"X-Forwarded-Host": {"elsewhere.example"}})
	requireRefusal(t, reply, http.StatusPaymentRequired, gate.PaymentRequired)
	var inHeader, inBody x402.PaymentRequired
	require.NoError(t, wire.Decode(reply.Header.Get(wire.TermsHeader), &inHeader))
	require.NoError(t, json.Unmarshal([]byte(reply.Body), &inBody))
	require.Equal(t, inHeader, inBody)
	require.Equal(t, "https://market.example/goods", inBody.Resource.URL)
	require.Equal(t, "1000", inBody.Accepts[0].Amount)
	require.Regexp(t, "^[0-9a-f]{32}$", inBody.Accepts[0].Extra["memo"])
	require.Equal(t, "*", reply.Header.Get("Access-Control-Allow-Origin"))
	require.Contains(t, reply.Header.Get("Access-Control-Expose-Headers"), wire.TermsHeader)
}

func TestEveryRefusalNamesItsReasonAndTakesNothing(t *testing.T) {
	t.Parallel()
	s := newSeller(t)
	altered := func(change func(*x402.PaymentRequirements)) http.Header {
		terms := s.Terms("/", "a")
		change(&terms)
		return s.Payment(s.buyer, terms)
	}
	for name, c := range map[string]struct {
		header http.Header
		status int
		reason gate.Reason
	}{
		"not base64":      {http.Header{wire.PaymentHeader: {"not base64!"}}, 400, gate.Malformed},
		"version 1":       {http.Header{wire.Version1Header: {"e30="}}, 400, gate.UnsupportedVersion},
		"another request": {s.paymentFor("b"), 402, gate.WrongRequest},
		"another memo":    {altered(func(t *x402.PaymentRequirements) { t.Extra["memo"] = "mine" }), 402, gate.WrongRequest},
		"underpaid":       {altered(func(t *x402.PaymentRequirements) { t.Amount = "999" }), 402, gate.Underpaid},
		"overpaid":        {altered(func(t *x402.PaymentRequirements) { t.Amount = "1001" }), 400, gate.Malformed},
		"another payee": {altered(func(t *x402.PaymentRequirements) { t.PayTo = s.FeePayer.Address().String() }), 400,
			gate.Malformed},
		"another payer of fees": {
			altered(func(t *x402.PaymentRequirements) { t.Extra["feePayer"] = t.PayTo }), 400, gate.Malformed,
		},
		"no quote, as read from the chain": {altered(func(t *x402.PaymentRequirements) { delete(t.Extra, "quote") }), 400,
			gate.UnknownQuote},
		"a forged price": {
			altered(func(t *x402.PaymentRequirements) { t.Extra["quote"] = "B" + t.Extra["quote"].(string)[1:] }), 400,
			gate.UnknownQuote,
		},
		"too poor":   {s.Payment(s.Buyer(price-1), s.Terms("/", "a")), 402, gate.InsufficientFunds},
		"no account": {s.Payment(s.Buyer(0), s.Terms("/", "a")), 402, gate.InsufficientFunds},
	} {
		t.Run(name, func(t *testing.T) { requireRefusal(t, s.Post("/", "a", c.header), c.status, c.reason) })
	}
	requireRefusal(t, s.Post("/", strings.Repeat("a", gate.MaxRequestBytes+1), nil), 413, gate.TooLarge)

	oldBlockhash := s.paymentFor("a")
	s.Blocks(200)
	requireRefusal(t, s.Post("/", "a", oldBlockhash), 402, gate.Expired)
	oldQuote := s.paymentFor("a")
	s.Wait(gate.QuoteLifetime + 10*time.Second)
	requireRefusal(t, s.Post("/", "a", oldQuote), 402, gate.Expired)

	require.Zero(t, s.runs.Load())
	require.Zero(t, s.spent())
	var claims int
	require.NoError(t, s.DB.QueryRow(t.Context(), `SELECT count(*) FROM payments`).Scan(&claims))
	require.Zero(t, claims)
}

func TestAQuoteHoldsItsPriceAndIsPaidOnce(t *testing.T) {
	t.Parallel()
	s := newSeller(t)
	terms := s.Terms("/", "a")
	s.price.Store(5000)
	require.Equal(t, "run 1", s.Post("/", "a", s.Payment(s.buyer, terms)).Body)
	s.Blocks(1)
	requireRefusal(t, s.Post("/", "a", s.Payment(s.buyer, terms)), 409, gate.QuoteUsed)
	require.Equal(t, price, s.spent())
}

func TestFundsForOnePaymentCostFewFailedFees(t *testing.T) {
	t.Parallel()
	s := newSeller(t)
	poor := s.Buyer(price)
	var payments []http.Header
	for range 20 {
		payments = append(payments, s.Payment(poor, s.Terms("/", "a")))
	}
	before, err := s.Chain.Lamports(t.Context(), s.FeePayer.Address())
	require.NoError(t, err)
	// A claim that was never sent stays unknown until its blockhash has expired.
	done := make(chan []testmarket.Reply)
	go func() { done <- atOnce(20, func(i int) testmarket.Reply { return s.Post("/", "a", payments[i]) }) }()
	require.Eventually(t, func() bool { return s.runs.Load() == 1 }, time.Minute, 10*time.Millisecond)
	s.Blocks(500)
	statuses := map[int]int{}
	for i, reply := range <-done {
		// One that was sent just as the blocks went by can outlast the gate's patience.
		if reply.Status == http.StatusServiceUnavailable {
			s.Blocks(500)
			reply = s.Post("/", "a", payments[i])
		}
		statuses[reply.Status]++
	}
	require.Equal(t, map[int]int{200: 1, 402: 19}, statuses)
	after, err := s.Chain.Lamports(t.Context(), s.FeePayer.Address())
	require.NoError(t, err)
	const feeLamports = 10_001
	require.LessOrEqual(t, before-after, int64(2*gate.MaxUnsettled*feeLamports))
	s.RequireReconciled()
}

func TestAPaymentWhoseSettlementAnswerIsLostIsFoundByItsMemo(t *testing.T) {
	t.Parallel()
	s := newSeller(t, settleWith(func(send func() (*x402.SettleResponse, error)) (*x402.SettleResponse, error) {
		_, _ = send()
		return nil, errors.New("connection reset")
	}))
	require.Equal(t, "run 1", s.Post("/", "a", s.paymentFor("a")).Body)
	require.Equal(t, price, s.spent())
}

func TestAFacilitatorsWordIsNotEnough(t *testing.T) {
	t.Parallel()
	var earlier atomic.Pointer[x402.SettleResponse]
	s := newSeller(t, impatient, settleWith(func(send func() (*x402.SettleResponse, error)) (*x402.SettleResponse, error) {
		if reply := earlier.Load(); reply != nil {
			return reply, nil
		}
		reply, err := send()
		earlier.Store(reply)
		return reply, err
	}))
	first := s.paymentFor("a")
	require.Eventually(t, func() bool { return s.Post("/", "a", first).Status == http.StatusOK }, time.Minute, time.Millisecond)
	requireRefusal(t, s.Post("/", "b", s.paymentFor("b")), 503, gate.Pending)
	require.EqualValues(t, 1, s.runs.Load())
}

func TestAnUnknownPaymentIsNeverAskedForAgainUntilItCannotLand(t *testing.T) {
	t.Parallel()
	s := newSeller(t, impatient, settleWith(func(func() (*x402.SettleResponse, error)) (*x402.SettleResponse, error) {
		return nil, x402.NewSettleError("transaction_failed", "", "", "", "timeout")
	}))
	payment := s.paymentFor("a")
	reply := s.Post("/", "a", payment)
	requireRefusal(t, reply, 503, gate.Pending)
	require.NotEmpty(t, reply.Header.Get("Retry-After"))

	// Neither the clock nor the blockhash's own expiry is proof enough.
	s.Wait(time.Hour)
	s.Blocks(200)
	requireRefusal(t, s.Post("/", "a", payment), 503, gate.Pending)
	s.Blocks(200)
	require.NoError(t, s.Checkout.Gate.Resolve(t.Context()))
	requireRefusal(t, s.Post("/", "a", payment), 402, gate.Expired)
	require.Zero(t, s.spent())
	require.Zero(t, s.runs.Load())
}

func TestACallerThatHangsUpCollectsLaterOrIsCredited(t *testing.T) {
	t.Parallel()
	settling := make(chan struct{}, 10)
	s := newSeller(t, settleWith(func(send func() (*x402.SettleResponse, error)) (*x402.SettleResponse, error) {
		settling <- struct{}{}
		return send()
	}))
	require.NoError(t, s.Cluster.Hold(t.Context()))
	payments := []http.Header{s.paymentFor("a"), s.paymentFor("a")}
	for _, payment := range payments {
		ctx, hangUp := context.WithCancel(t.Context())
		go func() { <-settling; hangUp() }()
		request := httptest.NewRequestWithContext(ctx, http.MethodPost, "/", strings.NewReader("a"))
		request.Header = payment
		gate.Record(s.handlerOn(s.Market.Market), request)
	}
	require.NoError(t, s.Cluster.Release(t.Context()))
	require.NoError(t, s.Checkout.Gate.Drain(t.Context()))
	require.Equal(t, 2*price, s.InBook(accounts.Undelivered.Of(s.buyer.Address)))
	s.RequireReconciled()

	s.Wait(23 * time.Hour)
	require.NoError(t, s.Checkout.Payments.CreditUncollected(t.Context()))
	require.Equal(t, "run 1", s.Post("/", "a", payments[0]).Body)
	s.Wait(2 * time.Hour)
	require.NoError(t, s.Checkout.Payments.CreditUncollected(t.Context()))
	require.NoError(t, s.Checkout.Prune(t.Context()))
	require.Equal(t, "run 1", s.Post("/", "a", payments[0]).Body)
	requireRefusal(t, s.Post("/", "a", payments[1]), 410, gate.PaymentClosed)
	require.Equal(t, price, s.InBook(accounts.Balance.Of(s.buyer.Address)))

	s.Wait(24 * time.Hour)
	require.NoError(t, s.Checkout.Prune(t.Context()))
	requireRefusal(t, s.Post("/", "a", payments[0]), 410, gate.PaymentClosed)
	s.RequireReconciled()
}

func TestAPaymentStaysGoodWhenTheHandlerFails(t *testing.T) {
	t.Parallel()
	s := newSeller(t)
	payment := s.paymentFor("a")
	s.failure.Store(new(errors.New("the disk is full")))
	require.Equal(t, http.StatusInternalServerError, s.Post("/", "a", payment).Status)
	s.failure.Store(nil)
	require.Equal(t, "run 2", s.Post("/", "a", payment).Body)
	require.Equal(t, "run 2", s.Post("/", "a", payment).Body)
	require.Equal(t, price, s.spent())
	s.RequireReconciled()
}

func TestWhatCannotBeDeliveredGoesToTheBalance(t *testing.T) {
	t.Parallel()
	s := newSeller(t)
	payment := s.paymentFor("a")
	s.failure.Store(new(fault.NotFound.Errorf("there is no such thing")))
	for range 2 {
		reply := s.Post("/", "a", payment)
		require.Equal(t, http.StatusNotFound, reply.Status)
		require.Equal(t, "1000", reply.Header.Get(wire.CreditedHeader))
	}
	require.Equal(t, price, s.InBook(accounts.Balance.Of(s.buyer.Address)))
	s.RequireReconciled()
}

func TestARetiredQuoteKeyStillOpensItsQuotes(t *testing.T) {
	t.Parallel()
	s := newSeller(t)
	payment := s.paymentFor("a")
	require.Equal(t, "run 1", s.Post("/", "a", payment).Body)
	config := s.Config
	config.QuoteKeys = [][]byte{[]byte(strings.Repeat("n", 32)), config.QuoteKeys[0]}
	s.Handle(s.handlerOn(s.Replica(config)))
	require.Equal(t, "run 1", s.Post("/", "a", payment).Body)
}

func TestAnAnswerThatIsTooLargeOrBrokenOffIsNoSuccess(t *testing.T) {
	t.Parallel()
	for _, handler := range []http.HandlerFunc{
		func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, gate.MaxAnswerBytes+1)) },
		func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write([]byte("half"))
			panic(http.ErrAbortHandler)
		},
	} {
		require.Equal(t, http.StatusBadGateway, gate.Record(handler, httptest.NewRequest(http.MethodGet, "/", nil)).Status)
	}
}
