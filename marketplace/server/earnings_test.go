package server_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
)

func earningsOf(t *testing.T, wallet *testmarket.Buyer) api.Earnings {
	t.Helper()
	earnings, err := wallet.Earnings(t.Context(), "")
	require.NoError(t, err)
	return earnings
}

func explainLatest(t *testing.T, wallet *testmarket.Buyer) api.SaleExplanation {
	t.Helper()
	page, err := wallet.Sales(t.Context(), "", "")
	require.NoError(t, err)
	require.NotEmpty(t, page.Sales)
	explanation, err := wallet.ExplainSale(t.Context(), page.Sales[0].ID)
	require.NoError(t, err)
	require.Equal(t, page.Sales[0], explanation.Sale)
	return explanation
}

// payOut sends the payouts that are due, and books them once they are final.
func payOut(t *testing.T, m *testmarket.Market) {
	t.Helper()
	for range 2 {
		m.Finalize()
		require.NoError(t, m.Sender.Pay(t.Context()))
	}
}

func sellOnce(t *testing.T, m *testmarket.Market, id string) {
	t.Helper()
	_, _, err := m.Buyer(usdc.Dollar).Install(t.Context(), id, usdc.Dollar)
	require.NoError(t, err)
}

func TestEarningsFollowTheMoneyAndTheOldestLeaveFirst(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	seller := m.Buyer(usdc.Dollar)
	require.Equal(t, api.Earnings{Wallet: seller.Address.String(), Skills: []api.SkillEarnings{}}, earningsOf(t, seller))
	older, newer := m.List(seller, "Find stock").ID, m.List(seller, "Find other stock").ID
	sellOnce(t, m, older)
	first := explainLatest(t, seller)
	require.Equal(t, api.SaleHeld, first.State)
	require.Equal(t, policy.Default().Hold(), first.HoldEndsAt.Sub(first.SoldAt))
	require.Equal(t, int64(8500), first.Contributor.BPS)
	require.Equal(t, first.Amount, first.Contributor.Pool)
	sellOnce(t, m, newer)
	second := explainLatest(t, seller).Amount
	m.Wait(policy.Default().Hold() + time.Minute)
	require.NoError(t, m.Sales.ReleaseEarnings(ctx))

	_, search, err := seller.Search(ctx, api.SearchRequest{Query: "stock"}, api.AnyPrice)
	require.NoError(t, err)
	withdrawn := first.Amount - search.Amount + 500
	_, err = seller.Withdraw(ctx, withdrawn)
	require.NoError(t, err)
	payOut(t, m)
	earnings := earningsOf(t, seller)
	require.ElementsMatch(t, []api.SkillEarnings{
		{Skill: older, Name: "find-stock", Sales: 1, PaidOrSpent: first.Amount},
		{Skill: newer, Name: "find-stock", Sales: 1, DueOrSending: second - 500, PaidOrSpent: 500},
	}, earnings.Skills)
	earnings.Skills = nil
	require.Equal(t, api.Earnings{Wallet: seller.Address.String(), Due: second - 500, Paid: withdrawn,
		Spent: search.Amount}, earnings)

	only, err := seller.Sales(ctx, older, "")
	require.NoError(t, err)
	require.Len(t, only.Sales, 1)
	require.Equal(t, api.SaleReleased, only.Sales[0].State)
	_, err = seller.Sales(ctx, "\x00", "")
	requireProblem(t, err, http.StatusBadRequest)
}

func TestARefundedSaleIsListedAndEarnsNothing(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	seller, listed := offer(m, site.skill("/goods"))
	sellOnce(t, m, listed.Skill)
	site.change(func(w *storeBehaviour) { w.search = "/gone" })
	for range policy.Default().Trust.DisableAfter {
		m.Wait(7 * time.Hour)
		m.Sweep()
	}
	sale := explainLatest(t, seller)
	require.Equal(t, api.SaleRefunded, sale.State)
	require.Nil(t, sale.HoldEndsAt)
	require.Equal(t, api.Earnings{
		Wallet: seller.Address.String(),
		Skills: []api.SkillEarnings{{Skill: listed.Skill, Name: "find-goods", Refunded: sale.Amount}},
	}, earningsOf(t, seller))
}

func TestAnExplanationShowsNoRouteOrLineOfAnothers(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	_, listed := offer(m, site.skill("/goods", withOption("most", "n")))
	improver, _ := offer(m, site.skill("/goods", withOption("maker", "by")))
	site.change(func(w *storeBehaviour) { w.search = "/moved" })
	_, repair := offer(m, site.skill("/moved", withOption("maker", "by"), withOption("most", "n")),
		api.PublishRequest{Replaces: listed.Skill})
	requireListed(t, repair, listed.Skill, 3)
	sellOnce(t, m, listed.Skill)

	explanation := explainLatest(t, improver)
	require.Equal(t, []string{"GET " + site.server.URL + "/goods parameter query by: 6, 0.00, 6000"}, earnedLines(explanation))
	whole, err := json.Marshal(explanation)
	require.NoError(t, err)
	require.NotContains(t, string(whole), "/moved")
}

func TestEarningsComeInPagesThatMissNothing(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	seller := m.Buyer(0)
	sellOnce(t, m, m.List(seller, "Find stock").ID)
	// The copies are all of one instant, so only their ids can order them.
	_, err := m.DB.Exec(ctx, `
		CREATE TEMP TABLE copies AS SELECT skills.*, n FROM skills, generate_series(1, 60) n;
		INSERT INTO skills (id, site, publisher, listed_at, version, author, digest, name, description, inputs, caveats, writes, needs_login,
			runnable, completeness, schema_quality, rediscovery, probes, state, measured, reliability, price)
		SELECT id || n, site, publisher, listed_at, version, author, digest, name, description, inputs, caveats, writes, needs_login,
			runnable, completeness, schema_quality, rediscovery, probes, state, measured, reliability, price FROM copies;
		INSERT INTO sales SELECT (jsonb_populate_record(sales, jsonb_build_object('id', sales.id || n, 'skill', skill || n))).* FROM sales, copies;
		INSERT INTO sale_shares SELECT sale || n, wallet, role, weight, out_of, amount FROM sale_shares, copies`)
	require.NoError(t, err)

	var sales, skills []string
	var nextSales, nextSkills string
	for range 2 {
		page, err := seller.Sales(ctx, "", nextSales)
		require.NoError(t, err)
		for _, sale := range page.Sales {
			sales = append(sales, sale.Skill)
		}
		summary, err := seller.Earnings(ctx, nextSkills)
		require.NoError(t, err)
		for _, s := range summary.Skills {
			skills = append(skills, s.Skill)
		}
		nextSales, nextSkills = page.Next, summary.Next
	}
	require.Empty(t, nextSales+nextSkills)
	require.ElementsMatch(t, skills, sales)
	require.Len(t, slices.Compact(skills), 61)
}
