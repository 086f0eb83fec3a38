package server_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

var itFailed = api.Feedback{Worked: new(false)}

func TestOnlyABuyersSignedFeedbackCountsAndOnlyOnceADay(t *testing.T) {
	t.Parallel()
	c, ctx := listShop(t), t.Context()
	// Feedback counts once in each UTC day, so keep the test away from midnight.
	c.Wait(c.Now().Truncate(24 * time.Hour).Add(25 * time.Hour).Sub(c.Now()))
	buyer, _ := c.sell()
	before := c.listing().Health.Reliability
	require.Equal(t, http.StatusPaymentRequired, c.Post("/v1/skills/"+c.id+"/feedback", `{"worked":false}`, nil).Status)
	_, err := c.customer(0).Feedback(ctx, c.id, itFailed)
	requireProblem(t, err, http.StatusForbidden)
	_, err = buyer.Feedback(ctx, c.id, api.Feedback{})
	requireProblem(t, err, http.StatusBadRequest)
	_, err = buyer.Feedback(ctx, "nothing", itFailed)
	requireProblem(t, err, http.StatusNotFound)

	for _, step := range []struct {
		wait     time.Duration
		feedback api.Feedback
		counted  bool
		want     float64
	}{
		{0, api.Feedback{Worked: new(false), Digest: "an older one"}, false, before},
		{0, itFailed, true, 0.95 * before},
		{22 * time.Hour, api.Feedback{Worked: new(true)}, false, 0.95 * before},
		// A report on a second day changes the wallet's average, but the wallet still has the weight of one.
		{2 * time.Hour, api.Feedback{Worked: new(true)}, true, 0.95*before + 0.05/2},
	} {
		c.Wait(step.wait)
		receipt, err := buyer.Feedback(ctx, c.id, step.feedback)
		require.NoError(t, err)
		require.Equal(t, step.counted, receipt.Counted, receipt.Reason)
		require.InDelta(t, step.want, receipt.Reliability, 1e-9)
	}
	c.Wait(31 * 24 * time.Hour)
	require.NoError(t, c.Trust.Expire(ctx))
	require.InDelta(t, before, c.listing().Health.Reliability, 1e-9)
}

// crowd makes n wallets buyers of the skill. It skips their payments, which would be slow.
func (c *listedShop) crowd(n int) []chain.Address {
	c.t.Helper()
	wallets, addresses := make([]chain.Address, n), make([]string, n)
	for i := range wallets {
		wallets[i] = solana.NewKey().Address()
		addresses[i] = wallets[i].String()
	}
	_, err := c.DB.Exec(c.t.Context(), `
		INSERT INTO sales (id, skill, buyer, digest, price, policy, rates, credits, repairs, state, sold_at, release_at)
		SELECT buyer, $1, buyer, '', 5000, 0, '{}', '{}', '{}', 'released', now(), now()
		FROM unnest($2::text[]) buyer`, c.id, addresses)
	require.NoError(c.t, err)
	return wallets
}

func (c *listedShop) complain(wallets []chain.Address) {
	c.t.Helper()
	for _, wallet := range wallets {
		receipt, err := c.Trust.Feedback(c.t.Context(), wallet, c.id, itFailed)
		require.NoError(c.t, err)
		require.True(c.t, receipt.Counted)
	}
}

func (c *listedShop) checksSoFar() int {
	c.t.Helper()
	page, err := c.Trust.Checks(c.t.Context(), c.id, api.PageQuery{})
	require.NoError(c.t, err)
	return len(page.Checks)
}

func TestAThousandWalletsBadFeedbackDisablesNothing(t *testing.T) {
	t.Parallel()
	c := listShop(t)
	before, wallets := c.listing().Health.Reliability, c.crowd(1000)
	c.complain(wallets[:900])
	health := c.listing().Health
	require.Equal(t, api.SkillActive, health.State)
	require.GreaterOrEqual(t, health.Reliability, 0.7*before)
	require.Less(t, health.Reliability, 0.71*before)

	// Complaints every half hour, for five hours, get a check every hour.
	for i := range 10 {
		c.complain(wallets[900+10*i:][:10])
		c.Wait(30 * time.Minute)
		c.Sweep()
	}
	require.Equal(t, 5, c.checksSoFar())
	require.Equal(t, api.SkillActive, c.listing().Health.State)
	require.Greater(t, c.listing().Health.Reliability, health.Reliability)
}

func TestFeedbackCannotTurnAnOutageIntoFiveFailures(t *testing.T) {
	t.Parallel()
	c := listShop(t)
	c.site.Close()
	for _, wallet := range c.crowd(6) {
		c.complain([]chain.Address{wallet})
		c.Wait(time.Hour)
		c.Sweep()
	}
	require.Equal(t, 1, c.checksSoFar())
	require.Equal(t, api.SkillActive, c.listing().Health.State)
}
