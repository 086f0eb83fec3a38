package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func TestAClientWithNoWalletLearnsWhereTheMarketIsPaid(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	described, err := api.Client{URL: m.URL}.Market(t.Context())
	require.NoError(t, err)
	terms := m.Terms("/v1/search", `{"query":"tides"}`)
	require.Equal(t, api.Market{Network: terms.Network, Asset: terms.Asset, Treasury: terms.PayTo}, described)
}
