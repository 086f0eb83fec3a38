package marketplace_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/embedding"
	"github.com/wayfare-market/wayfare/internal/market"
	"github.com/wayfare-market/wayfare/internal/testenv/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func TestSearchFindsAnIntentInOtherWordsAndNothingIrrelevant(t *testing.T) {
	t.Parallel()
	model, err := embedding.Open(t.Context(), embedding.Config{})
	require.NoError(t, err)
	t.Cleanup(model.Close)
	m := testmarket.New(t, func(config *market.Config) { config.Embedder = model })
	publisher, buyer := m.Buyer(0), m.Buyer(usdc.Dollar)
	trains := m.List(publisher, "Look up train departures from a station")
	m.List(publisher, "Find recipes that use an ingredient")

	found, _, err := buyer.Search(t.Context(), api.SearchRequest{Query: "railway timetable"})
	require.NoError(t, err)
	require.Len(t, found.Results, 1)
	require.Equal(t, trains.ID, found.Results[0].ID)
	require.False(t, found.Lexical)

	found, receipt, err := buyer.Search(t.Context(), api.SearchRequest{Query: "convert dollars to yen"})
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
		found, _, err := buyer.Search(t.Context(), api.SearchRequest{Query: query, Site: listing.Site})
		require.NoError(t, err)
		require.True(t, found.Lexical)
		require.Len(t, found.Results, want, query)
	}
}
