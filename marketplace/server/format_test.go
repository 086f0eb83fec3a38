package server_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// needingV2 returns s with a pointer step that the first format lacks, in a place that no run reads.
func needingV2(s *skill.Skill) *skill.Skill {
	s = s.Clone()
	s.Steps[0].Errors = []skill.ErrorShape{{Status: 400, Fields: []skill.Field{{Path: "/~later", Type: skill.TypeString}}}}
	return s
}

// asFirstRelease calls the market as the first release does, which says nothing of formats.
func asFirstRelease[T any](t *testing.T, b *testmarket.Buyer, method, path string, body any) (answer T, status int) {
	t.Helper()
	request := wallet.Request{Method: method, URL: b.URL + path, Means: wallet.Signature}
	if method == http.MethodPost {
		encoded, err := json.Marshal(body)
		require.NoError(t, err)
		request.Means, request.Body, request.Max = wallet.Transfer, encoded, new(usdc.Dollar)
	}
	response, err := b.Wallet.Do(t.Context(), request)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(response.Body, &answer), string(response.Body))
	return answer, response.Status
}

func TestACallerThatReadsV1BuysASkillWithoutItsFingerprint(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	buyer, s := m.Buyer(usdc.Dollar), m.ShopSkill("Find stock by name")
	s.Product = &skill.Product{Marks: []string{"asset:/static/app.js"}}
	listed := m.Publish(m.Buyer(0), s, map[string]string{"word": "rope"}).Listing
	require.Equal(t, "wayfare/v1", listed.Format)

	bought, _ := asFirstRelease[api.Source](t, buyer, http.MethodPost, "/v1/skills/"+listed.ID+"/install", nil)
	require.Contains(t, bought.YAML, "format: wayfare/v1")
	plain, err := skill.Parse([]byte(bought.YAML))
	require.NoError(t, err)
	require.Equal(t, plain.Digest(), bought.Digest)
	again, _ := asFirstRelease[api.Source](t, buyer, http.MethodGet, "/v1/skills/"+listed.ID+"/source", nil)
	require.Equal(t, bought, again)
	receipt, err := buyer.Feedback(t.Context(), listed.ID, api.Feedback{Worked: new(true), Digest: bought.Digest})
	require.NoError(t, err)
	require.True(t, receipt.Counted, receipt.Reason)

	whole, err := buyer.Source(t.Context(), listed.ID)
	require.NoError(t, err)
	require.Equal(t, listed.Digest, whole.Digest)
	require.Contains(t, whole.YAML, "asset:/static/app.js")
}

func TestAnOldAgentIsNotSoldANewerFormatAndKeepsWhatItBought(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	publisher, early, late := m.Buyer(0), m.Buyer(usdc.Dollar), m.Buyer(usdc.Dollar)
	first, probe := m.ShopSkill("Find stock by name"), map[string]string{"word": "rope"}
	listed := m.Publish(publisher, first, probe).Listing
	require.Equal(t, "wayfare/v1", listed.Format)
	install, source := "/v1/skills/"+listed.ID+"/install", "/v1/skills/"+listed.ID+"/source"
	bought, _ := asFirstRelease[api.Source](t, early, http.MethodPost, install, nil)
	require.Equal(t, listed.Digest, bought.Digest)

	second := m.Publish(publisher, needingV2(first), probe)
	require.Equal(t, api.SubmissionListed, second.State, second.Reason)
	require.Equal(t, listed.ID, second.Listing.ID)
	require.Equal(t, "wayfare/v2", second.Listing.Format)

	kept, _ := asFirstRelease[api.Source](t, early, http.MethodGet, source, nil)
	require.Equal(t, bought, kept)
	upgraded, err := early.Source(ctx, listed.ID)
	require.NoError(t, err)
	require.Equal(t, second.Listing.Digest, upgraded.Digest)

	refusal := m.Post(install, "", nil)
	require.Equal(t, http.StatusConflict, refusal.Status)
	require.Contains(t, refusal.Body, "upgrade_required")
	require.Contains(t, refusal.Body, "Upgrade Wayfare")
	require.Contains(t, refusal.Body, "?format=wayfare/v2")
	require.Equal(t, http.StatusPaymentRequired, m.Post(install+"?format=wayfare/v7", "", nil).Status)
	require.Equal(t, http.StatusBadRequest, m.Post(install+"?format=2", "", nil).Status)

	query := api.SearchRequest{Query: "Find stock by name"}
	found, _ := asFirstRelease[api.SearchResults](t, late, http.MethodPost, "/v1/search", query)
	require.Len(t, found.Results, 1, "the first release shows no message of a search, and learns to upgrade from the install")
	require.Equal(t, 1, found.TooNew)
	require.Contains(t, found.Message, "Upgrade Wayfare")
	held := m.OnChain(late.Address)
	_, status := asFirstRelease[api.Problem](t, late, http.MethodPost, install, nil)
	require.Equal(t, http.StatusConflict, status)
	require.Equal(t, held, m.OnChain(late.Address))

	readable := m.List(m.Buyer(0), "Find stock by name")
	found, _ = asFirstRelease[api.SearchResults](t, late, http.MethodPost, "/v1/search", query)
	require.Len(t, found.Results, 1)
	require.Equal(t, readable.ID, found.Results[0].ID)
	found, _, err = late.Search(ctx, query, api.AnyPrice)
	require.NoError(t, err)
	require.Len(t, found.Results, 2)
	delivered, _, err := late.Install(ctx, listed.ID, api.AnyPrice)
	require.NoError(t, err)
	require.Equal(t, upgraded, delivered)
	m.RequireReconciled()
}

func TestABountyGoesOnlyToThoseWhoCanReadItsDelivery(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	requester, worker := m.Buyer(usdc.Dollar), m.Buyer(0)

	shop := m.ShopSkill("Find stock by name")
	old, _ := asFirstRelease[api.Bounty](t, requester, http.MethodPost, "/v1/bounties", testmarket.ShopBounty(shop, usdc.Dollar/10))
	require.Equal(t, "wayfare/v1", old.Format)
	_, err := worker.TakeLease(ctx, old.ID)
	require.NoError(t, err)
	_, err = worker.Deliver(ctx, old.ID, m.Delivery(needingV2(shop)))
	require.ErrorContains(t, err, "requester reads only up to wayfare/v1")
	require.Equal(t, api.LeasePassed, m.Deliver(worker, old.ID, shop).State)

	shop = m.ShopSkill("Find stock by name")
	posted := m.PostBounty(requester, testmarket.ShopBounty(shop, usdc.Dollar/10))
	require.Equal(t, api.LeasePassed, m.Deliver(worker, posted.ID, needingV2(shop)).State)
	refusal, _ := asFirstRelease[api.Problem](t, requester, http.MethodGet, "/v1/bounties/"+posted.ID+"/delivery", nil)
	require.Equal(t, "upgrade_required", refusal.Code)

	var current []*testmarket.Buyer
	for i := range 7 {
		if validator := m.Validator(usdc.Dollar); i < 3 {
			current = append(current, validator)
		} else {
			asFirstRelease[api.Validator](t, validator, http.MethodGet, "/v1/validator", nil)
		}
	}
	_, err = requester.RejectBounty(ctx, posted.ID, api.AnyPrice)
	require.NoError(t, err)
	for _, validator := range current {
		standing, err := validator.AsValidator().Validator(ctx)
		require.NoError(t, err)
		require.Len(t, standing.Cases, 1)
	}
	downgraded, _ := asFirstRelease[api.Validator](t, current[0], http.MethodGet, "/v1/validator", nil)
	require.Empty(t, downgraded.Cases)
}
