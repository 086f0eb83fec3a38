package marketplace_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func TestPruningForgetsWhatTrafficLeftAndKeepsTheBook(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	buyer := m.Buyer(usdc.Dollar)
	listing := m.List(m.Buyer(0), "Find stock in the shop")
	_, _, err := buyer.Install(ctx, listing.ID, listing.Price)
	require.NoError(t, err)
	require.Equal(t, api.SubmissionRejected,
		m.Publish(buyer, m.ShopSkill("Find nothing"), map[string]string{"word": "zebra"}).State)
	for _, revoked := range []bool{true, false} {
		key, err := buyer.CreateKey(ctx, api.KeyRequest{PerCallCap: 1, DailyCap: 1})
		if err == nil && revoked {
			_, err = buyer.RevokeKey(ctx, key.ID)
		}
		require.NoError(t, err)
	}
	_, err = buyer.ConsoleLink(ctx)
	require.NoError(t, err)
	neverSent := gate.Payment{Purchase: gate.Purchase{ID: "never-sent", Payer: buyer.Address, Amount: 1},
		Source: solana.Devnet.TokenAccount(buyer.Address)}
	require.NoError(t, m.Checkout.Payments.Claim(ctx, neverSent))
	require.NoError(t, m.Checkout.Payments.Fail(ctx, neverSent, gate.Expired))

	rows := func() map[string]int {
		require.NoError(t, m.Prune(ctx))
		counts := map[string]int{}
		for _, table := range []string{"answers", "payments", "api_keys", "submissions", "console_links", "sales"} {
			var n int
			require.NoError(t, m.DB.QueryRow(ctx, `SELECT count(*) FROM `+table).Scan(&n))
			counts[table] = n
		}
		return counts
	}
	require.Equal(t, map[string]int{"answers": 1, "payments": 2, "api_keys": 2, "submissions": 2, "console_links": 1,
		"sales": 1}, rows())
	m.Wait(91 * 24 * time.Hour)
	require.Equal(t, map[string]int{"answers": 0, "payments": 1, "api_keys": 1, "submissions": 1, "console_links": 0,
		"sales": 1}, rows())
	m.RequireReconciled()
}

func TestASubmissionWhoseReviewWasGivenUpDoesNotStayPending(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	publisher, terms := m.Buyer(0), api.PublishRequest{Probe: map[string]string{"word": "rope"}}
	waiting, abandoned := m.Submit(publisher, m.ShopSkill("Find stock"), terms),
		m.Submit(publisher, m.ShopSkill("Find more stock"), terms)
	_, err := m.DB.Exec(ctx, `
		UPDATE river_job SET state = 'discarded', finalized_at = now() WHERE args ->> 'submission' = $1`, abandoned.ID)
	require.NoError(t, err)
	m.Wait(2 * time.Hour)
	require.NoError(t, m.Prune(ctx))
	for id, want := range map[string]api.SubmissionState{waiting.ID: api.SubmissionPending, abandoned.ID: api.SubmissionRejected} {
		found, err := publisher.Submission(ctx, id)
		require.NoError(t, err)
		require.Equal(t, want, found.State)
	}
}
