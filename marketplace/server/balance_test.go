package server_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/wallet"
	"github.com/wayfare-market/wayfare/x402/wire"
)

const (
	query     = `{"query":"tides"}`
	searchFee = usdc.Amount(1000)
)

// toppedUp returns a buyer whose balance pays for ten searches.
func toppedUp(t *testing.T, m *testmarket.Market) *testmarket.Buyer {
	t.Helper()
	buyer := m.Buyer(usdc.Dollar)
	_, err := buyer.TopUp(t.Context(), 10*searchFee)
	require.NoError(t, err)
	return buyer
}

func searchAtOnce(m *testmarket.Market, headers []http.Header) map[int]int {
	statuses := map[int]int{}
	var mu sync.Mutex
	var all sync.WaitGroup
	for _, header := range headers {
		all.Go(func() {
			reply := m.Post("/v1/search", query, header)
			mu.Lock()
			defer mu.Unlock()
			statuses[reply.Status]++
		})
	}
	all.Wait()
	return statuses
}

func times(n int, header func() http.Header) (headers []http.Header) {
	for range n {
		headers = append(headers, header())
	}
	return headers
}

func TestNoBalanceGoesBelowZero(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	buyer := toppedUp(t, m)
	statuses := searchAtOnce(m, times(40, func() http.Header { return m.Signature(buyer, "/v1/search", query) }))
	require.Equal(t, map[int]int{200: 10, 402: 30}, statuses)
	require.Zero(t, m.InBook(accounts.Balance.Of(buyer.Address)))
	m.RequireReconciled()
}

func TestOneSignatureSpendsOnceOnItsOwnRequest(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	buyer := toppedUp(t, m)
	signature, unused := m.Signature(buyer, "/v1/search", query), m.Signature(buyer, "/v1/search", query)
	require.Equal(t, map[int]int{200: 20}, searchAtOnce(m, times(20, func() http.Header { return signature })))
	require.Contains(t, m.Post("/v1/search", `{"query":"ferries"}`, signature).Body, "wrong_request")
	require.Contains(t, m.Post("/v1/withdrawals", query, signature).Body, "wrong_request")

	m.Wait(time.Hour)
	require.Equal(t, http.StatusOK, m.Post("/v1/search", query, signature).Status)
	require.Contains(t, m.Post("/v1/search", query, unused).Body, `"expired"`)
	m.Wait(24 * time.Hour)
	require.NoError(t, m.Checkout.Prune(t.Context()))
	require.Equal(t, http.StatusGone, m.Post("/v1/search", query, signature).Status)
	require.Equal(t, 9*searchFee, m.InBook(accounts.Balance.Of(buyer.Address)))
}

func TestNobodySpendsAnotherWalletsBalance(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	victim, other := toppedUp(t, m), m.Buyer(0)
	other.Address = victim.Address
	require.Equal(t, http.StatusBadRequest, m.Post("/v1/search", query, m.Signature(other, "/v1/search", query)).Status)
	require.Equal(t, 10*searchFee, m.InBook(accounts.Balance.Of(victim.Address)))
}

func TestTheClientTopsUpOnceAndThenSigns(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	buyer := m.Buyer(usdc.Dollar)
	buyer.AutoTopUp = 10 * usdc.Cent
	for range 3 {
		_, receipt, err := buyer.Search(t.Context(), api.SearchRequest{Query: "tides"}, api.AnyPrice)
		require.NoError(t, err)
		require.Equal(t, wallet.Balance, receipt.Means)
	}
	require.Equal(t, 90*usdc.Cent, m.OnChain(buyer.Address))
	require.Equal(t, 10*usdc.Cent-3*searchFee, m.InBook(accounts.Balance.Of(buyer.Address)))
}

func bearer(t *testing.T, buyer *testmarket.Buyer, perCall, daily usdc.Amount) (api.Key, http.Header) {
	t.Helper()
	key, err := buyer.CreateKey(t.Context(), api.KeyRequest{Name: "robot", PerCallCap: perCall, DailyCap: daily})
	require.NoError(t, err)
	return key, http.Header{"Authorization": {"Bearer " + key.Secret}}
}

func TestAKeyKeepsToItsCapsAndEndsWhenRevoked(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	// Noon, so that the test cannot straddle two days.
	m.Wait(time.Until(time.Now().UTC().Truncate(24 * time.Hour).Add(36 * time.Hour)))
	buyer := toppedUp(t, m)
	_, small := bearer(t, buyer, searchFee-1, usdc.Dollar)
	require.Contains(t, m.Post("/v1/search", query, small).Body, api.CapExceeded)

	key, header := bearer(t, buyer, searchFee, 3*searchFee)
	require.Equal(t, map[int]int{200: 3, 403: 17}, searchAtOnce(m, times(20, func() http.Header { return header })))
	m.Wait(24 * time.Hour)
	require.Equal(t, http.StatusOK, m.Post("/v1/search", query, header).Status)

	_, err := m.Buyer(0).RevokeKey(t.Context(), key.ID)
	requireProblem(t, err, http.StatusNotFound)
	left, err := buyer.RevokeKey(t.Context(), key.ID)
	require.NoError(t, err)
	require.Len(t, left.Keys, 1)
	require.Empty(t, left.Keys[0].Secret)
	require.Equal(t, http.StatusUnauthorized, m.Post("/v1/search", query, header).Status)
	require.Equal(t, 6*searchFee, m.InBook(accounts.Balance.Of(buyer.Address)))

	var stored string
	require.NoError(t, m.DB.QueryRow(t.Context(), `SELECT string_agg(api_keys::text, '') FROM api_keys`).Scan(&stored))
	require.NotContains(t, stored, key.Secret)
}

func TestAKeyCannotWithdrawOrMakeKeys(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	_, header := bearer(t, toppedUp(t, m), usdc.Dollar, usdc.Dollar)
	require.Contains(t, m.Post("/v1/withdrawals", `{"amount":5000}`, header).Body, "sign_in_required")
	require.Contains(t, m.Post("/v1/keys", `{"per_call_cap":1,"daily_cap":1}`, header).Body, "sign_in_required")
}

func TestAnIdempotencyKeyChargesOnce(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	buyer := toppedUp(t, m)
	_, header := bearer(t, buyer, usdc.Dollar, usdc.Dollar)
	header.Set(api.IdempotencyHeader, "order-1")
	require.Equal(t, map[int]int{200: 10}, searchAtOnce(m, times(10, func() http.Header { return header })))
	require.Equal(t, http.StatusUnprocessableEntity, m.Post("/v1/search", `{"query":"ferries"}`, header).Status)

	m.Wait(25 * time.Hour)
	require.NoError(t, m.Checkout.Prune(t.Context()))
	require.Equal(t, http.StatusGone, m.Post("/v1/search", `{"query":"ferries"}`, header).Status)
	require.Equal(t, 9*searchFee, m.InBook(accounts.Balance.Of(buyer.Address)))
}

func TestAKeyWithNoFundsIsOfferedTerms(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	_, header := bearer(t, m.Buyer(0), usdc.Dollar, usdc.Dollar)
	reply := m.Post("/v1/search", query, header)
	require.Contains(t, reply.Body, "insufficient_funds")
	require.NotEmpty(t, reply.Header.Get(wire.TermsHeader))
}
