package agent

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/buy"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/gate"
)

func TestAnInstallThatFailsAfterPayingSaysSoAndCostsNothingMore(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	listing, user, market := m.List(m.Buyer(0), "Find rope"), m.Buyer(usdc.Dollar), m.API
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	m.Handle(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := gate.Record(market, r)
		if answer.Succeeded() && strings.HasSuffix(r.URL.Path, "/install") {
			answer.Body = []byte(`{"yaml":"not a skill"}`)
		}
		answer.ServeHTTP(w, r)
	}))

	failed, err := a.Buyer.Install(t.Context(), user.Client, buy.Purchase{Skill: listing.ID})
	require.ErrorContains(t, err, listing.Price.String()+" was paid, and installing again costs nothing more")
	require.Equal(t, listing.Price, failed.Paid)

	again, err := a.Buyer.Install(t.Context(), user.Client, buy.Purchase{Skill: listing.ID})
	require.NoError(t, err)
	require.Zero(t, again.Paid)
	require.False(t, again.AlreadyInstalled)
	require.Equal(t, usdc.Dollar-listing.Price, m.OnChain(user.Address))
}
