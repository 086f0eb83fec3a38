package server_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/search/embedding"
)

func TestSearchFindsAnIntentInOtherWordsAndNothingIrrelevant(t *testing.T) {
	t.Parallel()
	model, err := embedding.Open(t.Context(), embedding.Config{})
	require.NoError(t, err)
	t.Cleanup(model.Close)
	m := testmarket.New(t, func(config *marketplace.Config) { config.Embedder = model })
	publisher, buyer := m.Buyer(0), m.Buyer(usdc.Dollar)
	trains := m.List(publisher, "Look up train departures from a station")
	m.List(publisher, "Find recipes that use an ingredient")

	found, _, err := buyer.Search(t.Context(), api.SearchRequest{Query: "railway timetable"}, api.AnyPrice)
	require.NoError(t, err)
	require.Len(t, found.Results, 1)
	require.Equal(t, trains.ID, found.Results[0].ID)
	require.False(t, found.Lexical)

	found, receipt, err := buyer.Search(t.Context(), api.SearchRequest{Query: "convert dollars to yen"}, api.AnyPrice)
	require.NoError(t, err)
	require.Empty(t, found.Results)
	require.Equal(t, usdc.Amount(1000), receipt.Amount)
}

func TestWithoutAModelSearchMatchesWordsAndSaysSo(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	listing := m.List(m.Buyer(0), "Look up train departures from a station")
	buyer := m.Buyer(usdc.Dollar)
	for query, want := range map[string]int{"departing trains & 'fares' | !": 1, "the": 0, "recipes": 0} {
		found, _, err := buyer.Search(t.Context(), api.SearchRequest{Query: query, Site: listing.Site}, api.AnyPrice)
		require.NoError(t, err)
		require.True(t, found.Lexical)
		require.Len(t, found.Results, want, query)
	}
}

func TestResolveIsPaidLikeASearchAndShowsNothingThatAnInstallSells(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	listing := m.List(m.Buyer(0), "Look up train departures from a station")
	buyer := m.Buyer(usdc.Dollar)

	chosen, receipt, err := buyer.Resolve(t.Context(), api.ResolveRequest{Intent: "show train departures from a station",
		Writes: new(false)}, api.AnyPrice)
	require.NoError(t, err)
	require.Equal(t, usdc.Amount(1000), receipt.Amount)
	require.Equal(t, api.Resolved, chosen.Status)
	listing.Probe = nil // Only a skill that is looked up by its id has it.
	require.Equal(t, listing, chosen.Best.Listing)
	require.False(t, chosen.Best.Owned)
	shown, err := json.Marshal(chosen)
	require.NoError(t, err)
	for _, sold := range []string{"/stock", `"q"`, "${input"} {
		require.NotContains(t, string(shown), sold)
	}

	chosen, _, err = buyer.Resolve(t.Context(), api.ResolveRequest{Intent: "train departures", Writes: new(true)}, api.AnyPrice)
	require.NoError(t, err)
	require.Equal(t, api.NoFit, chosen.Status)
	require.Contains(t, chosen.Message, "filters")
	require.Equal(t, usdc.Amount(2000), m.InBook(accounts.SearchRevenue))
}

func TestASearchThatCannotBeAnsweredIsRefusedBeforePayment(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	for _, c := range []struct{ path, body, cause string }{
		{"/v1/search", `{"query":" "}`, "query"},
		{"/v1/search", `{"query":"a","limit":51}`, "limit"},
		{"/v1/search", `{"query":"a","max_price":0}`, "max_price"},
		{"/v1/search", `{"query":"a","max_price":0.01}`, "max_price"},
		{"/v1/search", `{"query":"a","site":"two words"}`, "site"},
		{"/v1/search", `{"query":"a","site":"a%ff.example"}`, "site"},
		{"/v1/intent/resolve", `{}`, "intent"},
		{"/v1/intent/resolve", `{"intent":"a\u0000"}`, "NUL"},
	} {
		reply := m.Post(c.path, c.body, nil)
		require.Equal(t, http.StatusBadRequest, reply.Status, c.body)
		require.Contains(t, reply.Body, c.cause)
	}
	require.Equal(t, http.StatusPaymentRequired, m.Post("/v1/intent/resolve", `{"intent":"a"}`, nil).Status)
}
