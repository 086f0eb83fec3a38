package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func TestEarningsLeadFromATotalToTheLines(t *testing.T) {
	m := testmarket.New(t)
	seller := m.Buyer(0)
	listing := m.List(seller, "Find stock in the shop")
	settleIn(t, m, seller)
	shown := func(args ...string) string {
		var out bytes.Buffer
		require.Zero(t, execute(t.Context(), append([]string{"earnings"}, args...), strings.NewReader(""), &out, &out),
			out.String())
		t.Log("\n" + out.String())
		return out.String()
	}
	require.Contains(t, shown(), "no sale yet")
	_, _, err := m.Buyer(usdc.Dollar).Install(t.Context(), listing.ID, listing.Price)
	require.NoError(t, err)

	held := listing.Price * 85 / 100
	require.Equal(t, held, jsonOf[api.Earnings](t, 0, "earnings").Held)
	require.Contains(t, shown(), listing.ID)
	require.Contains(t, shown("sales"), "held until")
	explanation := shown("explain", jsonOf[api.Sales](t, 0, "earnings", "sales", listing.ID).Sales[0].ID)
	require.Contains(t, explanation, "your deltas are 98.75 out of 98.75, which makes "+held.String())
	require.Regexp(t, `6 +1\.000 +7\.5 +1 +parameter query q`, explanation)
	require.Empty(t, jsonOf[api.EarningsPayouts](t, 0, "earnings", "payouts").Payouts)
	require.Contains(t, jsonOf[failure](t, 1, "earnings", "explain", "nothing").Error, "no such sale")
}
