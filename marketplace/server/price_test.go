package server_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/keyvalue"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/trust"
	"github.com/wayfare-market/wayfare/pricing"
)

func withStoredPolicy(c *marketplace.Config) { c.Policy = policy.NewStore(c.DB, c.Now) }

// setPolicy edits the policy as another process would, and waits until the market sees the change.
func (c *listedShop) setPolicy(settings ...string) {
	c.t.Helper()
	pairs, err := keyvalue.Parse(settings...)
	require.NoError(c.t, err)
	_, err = policy.NewStore(c.DB, c.Now).Edit(c.t.Context(), policy.Edit{Actor: "ops", Reason: "A trial.", Set: pairs})
	require.NoError(c.t, err)
	c.Wait(policy.Lag)
}

// repriced updates the prices that are due, checks that the price page agrees with the listing, and returns that page.
func (c *listedShop) repriced() api.PricePage {
	c.t.Helper()
	require.NoError(c.t, c.Prices.RepriceDue(c.t.Context()))
	page, err := api.Client{URL: c.URL}.Price(c.t.Context(), c.id, "")
	require.NoError(c.t, err)
	p := page.Price
	require.Equal(c.t, c.listing().Price, p.Amount)
	require.Equal(c.t, p.Amount, page.History[0].Amount)
	require.Equal(c.t, p.Evidence.Rediscovery, page.Rediscovery.Total)
	product := p.Saving.Mul(p.Confidence).Mul(p.Freshness).Mul(p.Reliability).Mul(p.Demand).InexactFloat64()
	require.InDelta(c.t, float64(p.Range.Lowest)+float64(p.Range.Highest-p.Range.Lowest)*product, float64(p.Amount), 1)
	return page
}

func TestAPriceFollowsItsInputsAndKeepsItsHistory(t *testing.T) {
	t.Parallel()
	c, ctx := listShop(t, withStoredPolicy), t.Context()
	first := c.repriced()
	require.Equal(t, pricing.Rediscovery{Latency: 16_000, Compute: 4000, Tokens: 100_000, Retry: 24_000, Total: 144_000},
		first.Rediscovery)
	amounts := []usdc.Amount{first.Price.Amount}
	moved := func(sign usdc.Amount) pricing.Evidence {
		t.Helper()
		price := c.repriced().Price
		require.Positive(t, sign*(price.Amount-amounts[0]))
		amounts = append([]usdc.Amount{price.Amount}, amounts...)
		return price.Evidence
	}
	c.sell()
	require.Equal(t, 1, moved(+1).Buyers)
	c.sweeps(1)
	require.Equal(t, 2, moved(+1).Passes)
	c.Wait(48 * time.Hour)
	require.Equal(t, 2, moved(-1).DaysSincePass)
	c.setPolicy("install_price.highest=0.04")
	moved(+1)
	c.setPolicy("rank.floor=0.4")
	require.Equal(t, 2, c.repriced().Price.Policy)
	// The sale drops out of the 30-day demand window a few hours before the last pass is another day old, so each moves
	// the price at its own time.
	c.Wait(27*24*time.Hour + 17*time.Hour)
	require.Equal(t, 1, moved(-1).Buyers)
	c.Wait(time.Hour)
	require.Zero(t, moved(-1).Buyers)
	c.Wait(time.Minute)
	require.NoError(t, c.Trust.Expire(ctx))
	moved(-1)
	require.Equal(t, pricing.DefaultRange.Lowest, amounts[0], "an unverified skill has the lowest price")

	var history []usdc.Amount
	for at := (api.PageQuery{Limit: 3}); at.Cursor != "" || history == nil; {
		page, err := c.Catalog.Price(ctx, c.id, at)
		require.NoError(t, err)
		for _, old := range page.History {
			history = append(history, old.Amount)
		}
		at.Cursor = page.Next
	}
	require.Equal(t, amounts, history)
	for id, status := range map[string]int{"nothing": http.StatusNotFound, "No Such": http.StatusNotFound,
		c.id: http.StatusBadRequest} {
		_, err := api.Client{URL: c.URL}.Price(ctx, id, map[string]string{c.id: "x"}[id])
		requireProblem(t, err, status)
	}
}

func TestARefundedSaleIsNoDemand(t *testing.T) {
	t.Parallel()
	c := listShop(t)
	c.sell()
	require.Equal(t, 1, c.repriced().Price.Evidence.Buyers)
	require.NoError(t, c.moderate(trust.Disable))
	require.Zero(t, c.repriced().Price.Evidence.Buyers)
}

func TestAReplicaThatLagsDoesNotTakeAPriceBack(t *testing.T) {
	t.Parallel()
	c := listShop(t, withStoredPolicy)
	c.setPolicy("install_price.lowest=0.02")
	require.Equal(t, 2*usdc.Cent, c.repriced().Price.Amount)
	lagging := c.Config
	lagging.Policy = policy.Default()
	c.sell()
	require.NoError(t, c.Replica(lagging).Prices.RepriceDue(t.Context()))
	require.Equal(t, 2*usdc.Cent, c.listing().Price)
}

func TestAQuotedPriceHoldsAcrossAPolicyChangeUntilItExpires(t *testing.T) {
	t.Parallel()
	c, ctx := listShop(t, withStoredPolicy), t.Context()
	install, quoted := "/v1/skills/"+c.id+"/install", c.listing().Price
	const query = `{"query":"stock"}`
	byTransfer, byBalance, late := c.customer(usdc.Dollar), c.customer(usdc.Dollar), c.customer(usdc.Dollar)
	_, err := byBalance.TopUp(ctx, 10*usdc.Cent)
	require.NoError(t, err)
	terms, lateTerms, searchTerms := c.Terms(install, ""), c.Terms(install, ""), c.Terms("/v1/search", query)
	signature := c.Signature(byBalance, install, "")

	c.setPolicy("search_fee=0.005", "install_price.lowest=0.05", "install_price.highest=0.05", "split.infrastructure_bps=0")
	c.repriced()
	require.Equal(t, "50000", c.Terms(install, "").Amount)
	fees, err := late.Fees(ctx)
	require.NoError(t, err)
	require.Equal(t, api.Fees{Policy: 1, Search: 5000, Install: pricing.Range{Lowest: 50_000, Highest: 50_000}}, fees)

	require.Equal(t, http.StatusOK, c.Post(install, "", c.Payment(byTransfer, terms)).Status)
	require.Equal(t, http.StatusOK, c.Post("/v1/search", query, c.Payment(byTransfer, searchTerms)).Status)
	require.Equal(t, usdc.Dollar-quoted-1000, c.OnChain(byTransfer.Address))
	require.Equal(t, http.StatusOK, c.Post(install, "", signature).Status)
	require.Equal(t, 10*usdc.Cent-quoted, c.balance(byBalance))
	require.Zero(t, c.InBook(accounts.InstallRevenue), "the split is the one in force at the sale")

	c.Wait(10 * time.Minute)
	require.Equal(t, http.StatusPaymentRequired, c.Post(install, "", c.Payment(late, lateTerms)).Status)
	require.Equal(t, usdc.Dollar, c.OnChain(late.Address))
	c.RequireReconciled()
}
