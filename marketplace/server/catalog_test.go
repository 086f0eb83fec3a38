package server_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func requireProblem(t *testing.T, err error, status int) {
	t.Helper()
	var problem *api.Problem
	require.ErrorAs(t, err, &problem)
	require.Equal(t, status, problem.Status, problem.Detail)
}

func TestARequestThatCannotBeAnsweredIsRefusedBeforeItIsPaid(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	for _, body := range []string{``, `{}`, `{"query":" "}`, `{"query":"a\u0000"}`, `{"query":"a","limit":51}`, `[1]`} {
		require.Equal(t, http.StatusBadRequest, m.Post("/v1/search", body, nil).Status, body)
	}
	require.Equal(t, http.StatusNotFound, m.Post("/v1/skills/nothing/install", "", nil).Status)
	require.Equal(t, http.StatusBadRequest, m.Post("/v1/skills/%00/install", "", nil).Status)
	require.Equal(t, http.StatusBadRequest, m.Post("/v1/top-ups", `{"amount":-5}`, nil).Status)
}

func TestOnlyASkillThatPassesItsProbeIsListed(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	publisher, s := m.Buyer(0), m.ShopSkill("Find stock")
	rejected := m.Publish(publisher, s, map[string]string{"word": "anvil"})
	require.Equal(t, api.SubmissionRejected, rejected.State)
	require.Contains(t, rejected.Reason, "empty")
	_, err := m.Buyer(0).Submission(t.Context(), rejected.ID)
	requireProblem(t, err, http.StatusNotFound)

	listed := m.Publish(publisher, s, map[string]string{"word": "rope"})
	require.Equal(t, api.SubmissionListed, listed.State)
	// Reliability is 0.5 + 0.4 × (1 + 0.32) / 2, so 5000 + 15000 × 144000/530000 × (1/2 × 1 × 0.764) × 0.85.
	require.Equal(t, usdc.Amount(6323), listed.Listing.Price)
	require.Equal(t, listed, m.Publish(publisher, s, map[string]string{"word": "rope"}))
}

func TestAnInstallIsSplitAndBoughtOncePerWallet(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	publisher, buyer := m.Buyer(0), m.Buyer(usdc.Dollar)
	listing := m.List(publisher, "Find stock")
	_, err := buyer.Source(t.Context(), listing.ID)
	requireProblem(t, err, http.StatusForbidden)

	var installs sync.WaitGroup
	for range 3 {
		installs.Go(func() {
			source, _, err := buyer.Install(t.Context(), listing.ID, api.AnyPrice)
			assert.Contains(t, source.YAML, "/stock", err)
		})
	}
	installs.Wait()
	kept := m.OnChain(buyer.Address) + m.InBook(accounts.Balance.Of(buyer.Address))
	require.Equal(t, usdc.Dollar-6323, kept)
	require.Equal(t, usdc.Amount(5374), m.InBook(accounts.Held.Of(publisher.Address)))
	require.Equal(t, usdc.Amount(632), m.InBook(accounts.InstallRevenue))
	require.Equal(t, usdc.Amount(317), m.InBook(accounts.Reserve))
	_, err = buyer.Source(t.Context(), listing.ID)
	require.NoError(t, err)

	// From a balance, what is already owned is not charged at all.
	_, err = buyer.TopUp(t.Context(), 10*usdc.Cent)
	require.NoError(t, err)
	_, _, err = buyer.Install(t.Context(), listing.ID, api.AnyPrice)
	require.NoError(t, err)
	require.Equal(t, kept, m.OnChain(buyer.Address)+m.InBook(accounts.Balance.Of(buyer.Address)))
	m.RequireReconciled()

	m.Wait(7*24*time.Hour - time.Minute)
	require.NoError(t, m.Sales.ReleaseEarnings(t.Context()))
	require.Zero(t, m.InBook(accounts.Earnings.Of(publisher.Address)))
	m.Wait(time.Minute)
	require.NoError(t, m.Sales.ReleaseEarnings(t.Context()))
	require.Equal(t, usdc.Amount(5374), m.InBook(accounts.Earnings.Of(publisher.Address)))
	m.RequireReconciled()

	// Released earnings pay for the publisher's own searches.
	_, receipt, err := publisher.Search(t.Context(), api.SearchRequest{Query: "stock"}, api.AnyPrice)
	require.NoError(t, err)
	require.Empty(t, receipt.Transaction)
	require.Equal(t, usdc.Amount(4374), m.InBook(accounts.Earnings.Of(publisher.Address)))
}
