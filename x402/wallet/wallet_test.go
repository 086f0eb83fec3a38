package wallet_test

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wallet"
	"github.com/wayfare-market/wayfare/x402/wire"
)

const fee = usdc.Amount(1000)

func search(m *testmarket.Market) wallet.Request {
	return wallet.Request{
		Method: http.MethodPost, URL: m.URL + "/v1/search", Body: []byte(`{"query":"tides"}`), Means: wallet.Transfer,
	}
}

// crashAfterPaying returns a context that ends when the market has served a paid or signed request, before the answer
// reaches the wallet.
func crashAfterPaying(t *testing.T, m *testmarket.Market) (_ context.Context, restore func()) {
	t.Helper()
	ctx, crash := context.WithCancel(t.Context())
	handler := m.API
	m.Handle(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(wire.PaymentHeader)+r.Header.Get(wire.SignInHeader) == "" {
			handler.ServeHTTP(w, r)
			return
		}
		gate.Record(handler, r)
		crash()
		panic(http.ErrAbortHandler)
	}))
	return ctx, func() { crash(); m.Handle(handler) }
}

func TestAPaymentWhoseAnswerWasLostIsShownAgainByTheNextProcess(t *testing.T) {
	t.Parallel()
	for _, means := range []wallet.Means{wallet.Transfer, wallet.Balance} {
		t.Run(string(means), func(t *testing.T) {
			t.Parallel()
			m := testmarket.New(t)
			buyer := m.Buyer(usdc.Dollar)
			_, err := buyer.TopUp(t.Context(), usdc.Cent)
			require.NoError(t, err)
			request := search(m)
			request.Means = means

			ctx, stop := crashAfterPaying(t, m)
			_, err = buyer.Wallet.Do(ctx, request)
			require.ErrorIs(t, err, wallet.ErrPending)
			stop()

			m.Wait(time.Hour)
			next := m.Client(buyer.Config).Wallet
			answer, err := next.Do(t.Context(), request)
			require.NoError(t, err)
			require.Equal(t, http.StatusOK, answer.Status)
			require.Equal(t, fee, m.InBook(accounts.SearchRevenue))
			receipts, err := next.Receipts(t.Context(), 10)
			require.NoError(t, err)
			require.Len(t, receipts, 2)
			require.Equal(t, answer.Receipt, receipts[0])
			require.Equal(t, wallet.Paid, receipts[0].State)
			m.RequireReconciled()
		})
	}
}

func TestAProxysAnswerDoesNotEndAPaymentThatMayHaveBeenTaken(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	buyer, honest := m.Buyer(usdc.Dollar), m.API
	statuses := make(chan int, 4)
	for _, status := range []int{http.StatusBadGateway, http.StatusNotFound, http.StatusFound, http.StatusGone} {
		statuses <- status
	}
	m.Handle(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := gate.Record(honest, r)
		if answer.Succeeded() && len(statuses) > 0 {
			answer = gate.Answer{Status: <-statuses}
		}
		answer.ServeHTTP(w, r)
	}))
	answer, err := buyer.Wallet.Do(t.Context(), search(m))
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, answer.Status)
	require.Equal(t, usdc.Dollar-fee, m.OnChain(buyer.Address))
}

func TestASellerThatDropsItsQuoteKeyIsNotPaidAgain(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	buyer := m.Buyer(usdc.Dollar)
	ctx, stop := crashAfterPaying(t, m)
	_, err := buyer.Wallet.Do(ctx, search(m))
	require.ErrorIs(t, err, wallet.ErrPending)
	stop()

	rekeyed, impatient := m.Config, buyer.Config
	rekeyed.QuoteKeys, impatient.Patience = [][]byte{make([]byte, gate.MinQuoteKeyBytes)}, 500*time.Millisecond
	m.Handle(m.Replica(rekeyed).API)
	for range 2 {
		_, err = m.Client(impatient).Wallet.Do(t.Context(), search(m))
		require.ErrorIs(t, err, wallet.ErrPending)
	}
	require.Equal(t, usdc.Dollar-fee, m.OnChain(buyer.Address))
}

func TestAWithdrawalWhoseAnswerWasLostIsNotMadeTwice(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	buyer := m.Buyer(usdc.Dollar)
	_, err := buyer.TopUp(t.Context(), usdc.Dollar)
	require.NoError(t, err)
	ctx, stop := crashAfterPaying(t, m)
	_, err = buyer.Withdraw(ctx, 10*usdc.Cent)
	require.ErrorIs(t, err, wallet.ErrPending)
	stop()

	m.Wait(time.Hour)
	_, err = m.Client(buyer.Config).Withdraw(t.Context(), 10*usdc.Cent)
	require.NoError(t, err)
	require.Equal(t, 90*usdc.Cent, m.InBook(accounts.Balance.Of(buyer.Address)))
}

func TestTheDailyCapHoldsAcrossWalletsThatShareAJournal(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	buyer := m.Buyer(usdc.Dollar)
	config := buyer.Config
	config.Caps.Daily, config.Now = 5*fee, m.Now
	var paid atomic.Int64
	var all sync.WaitGroup
	for range 12 {
		w := m.Client(config).Wallet
		all.Go(func() {
			if _, err := w.Do(t.Context(), search(m)); err == nil {
				paid.Add(1)
			} else {
				assert.ErrorIs(t, err, wallet.ErrOverCap)
			}
		})
	}
	all.Wait()
	require.EqualValues(t, 5, paid.Load())
	require.Equal(t, usdc.Dollar-5*fee, m.OnChain(buyer.Address))

	m.Wait(24*time.Hour + time.Second)
	_, err := m.Client(config).Wallet.Do(t.Context(), search(m))
	require.NoError(t, err)
}

func TestATopUpAndWhatItBuysAreNotCountedTwice(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	config := m.Buyer(usdc.Dollar).Config
	config.Caps.Daily = 10 * fee
	client := m.Client(config)
	_, err := client.TopUp(t.Context(), 10*fee)
	require.NoError(t, err)
	for range 10 {
		_, _, err := client.Search(t.Context(), api.SearchRequest{Query: "tides"}, api.AnyPrice)
		require.NoError(t, err)
	}
	_, _, err = client.Search(t.Context(), api.SearchRequest{Query: "tides"}, api.AnyPrice)
	require.ErrorIs(t, err, wallet.ErrOverCap)
}

func TestNothingIsSignedForTermsOutsideTheSettings(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	buyer := m.Buyer(usdc.Dollar)
	config := buyer.Config
	config.Caps.PerCall = 5 * fee
	w, honest := m.Client(config).Wallet, m.API
	for want, change := range map[string]func(*x402.PaymentRequirements){
		"one call may cost":        func(t *x402.PaymentRequirements) { t.Amount = "5001" },
		"was expected":             func(t *x402.PaymentRequirements) { t.Amount = "2001" },
		"not a number":             func(t *x402.PaymentRequirements) { t.Amount = "-1" },
		"does not take":            func(t *x402.PaymentRequirements) { t.Network = solana.Mainnet.ID },
		"take this wallet's asset": func(t *x402.PaymentRequirements) { t.Asset = solana.Mainnet.USDC.String() },
		"more than a plain":        func(t *x402.PaymentRequirements) { t.Extra["feePayer"] = buyer.Address.String() },
	} {
		m.Handle(honest)
		terms := m.Terms("/v1/search", `{"query":"tides"}`)
		change(&terms)
		header, err := wire.Encode(x402.PaymentRequired{X402Version: 2, Accepts: []x402.PaymentRequirements{terms}})
		require.NoError(t, err)
		m.Handle(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			assert.Empty(t, r.Header.Get(wire.PaymentHeader))
			w.Header().Set(wire.TermsHeader, header)
			w.WriteHeader(http.StatusPaymentRequired)
		}))
		request := search(m)
		request.Max = new(2 * fee)
		_, err = w.Do(t.Context(), request)
		require.ErrorContains(t, err, want)
	}
	receipts, err := w.Receipts(t.Context(), 10)
	require.NoError(t, err)
	require.Empty(t, receipts)
}

func TestASellerThatKeepsRefusingCannotCollectPastTheCap(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	config := m.Buyer(usdc.Dollar).Config
	config.Caps.Daily = 2 * fee
	w, honest := m.Client(config).Wallet, m.API
	var collected atomic.Int64
	m.Handle(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(wire.PaymentHeader) != "" {
			collected.Add(1)
			r.Header.Del(wire.PaymentHeader)
		}
		honest.ServeHTTP(w, r)
	}))
	var err error
	for range 5 {
		_, err = w.Do(t.Context(), search(m))
	}
	require.ErrorIs(t, err, wallet.ErrOverCap)
	require.EqualValues(t, 2, collected.Load())
}

func TestAnotherServersChallengeIsNotSigned(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t, func(config *marketplace.Config) { config.PublicURL = "https://market.example" })
	_, err := m.Buyer(0).Withdraw(t.Context(), usdc.Dollar)
	require.ErrorContains(t, err, `in the name of "market.example"`)
}

func TestAnEmptyWalletSaysSo(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	_, _, err := m.Buyer(0).Search(t.Context(), api.SearchRequest{Query: "tides"}, api.AnyPrice)
	require.ErrorIs(t, err, wallet.ErrNoFunds)
	require.ErrorContains(t, err, "holds $0.00, and the price is $0.001")
}

func TestARequestThatNamesNoMeansCountsTowardsTheDailyCap(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	config := m.Buyer(usdc.Dollar).Config
	config.Caps.Daily = fee
	w, request := m.Client(config).Wallet, search(m)
	request.Means = "card"
	_, err := w.Do(t.Context(), request)
	require.ErrorContains(t, err, "no means of paying")
	request.Means = ""
	_, err = w.Do(t.Context(), request)
	require.NoError(t, err)
	_, err = w.Do(t.Context(), request)
	require.ErrorIs(t, err, wallet.ErrOverCap)
}
