package server_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/probesig"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// A claimedStore is a store with a listed skill, whose owner has proven it. It fails the test if the market sends it a
// request that is unsigned, or that carries a payment.
type claimedStore struct {
	siteMarket
	origin   string
	skill    *skill.Skill
	requests atomic.Int64
	charging atomic.Bool
}

func newClaimedStore(t *testing.T) *claimedStore {
	t.Helper()
	m, shop := testmarket.New(t), newStore(t)
	c := &claimedStore{siteMarket: siteMarket{m, t, m.Buyer(0)}}
	key := c.terms(ownedOrigin).ProbeKey
	c.origin = serveForTest(t, func(w http.ResponseWriter, r *http.Request) {
		c.requests.Add(1)
		if !probesig.Verify(r, key, r.Host, m.Now()) || r.Header.Get(wire.PaymentHeader) != "" {
			t.Errorf("the market sent %s with %v", r.URL, r.Header)
		}
		switch {
		case r.URL.Path == api.ProofPath:
			_, _ = fmt.Fprintln(w, m.ProofLine(c.owner))
		case c.charging.Load() && r.URL.Path != "/robots.txt":
			w.Header().Set(wire.TermsHeader, m.Post("/v1/search", `{"query":"rope"}`, nil).Header.Get(wire.TermsHeader))
			w.WriteHeader(http.StatusPaymentRequired)
		default:
			shop.ServeHTTP(w, r)
		}
	})
	c.skill = shop.skill("/goods", func(s *skill.Skill) {
		s.Site, s.Steps[0].Origin = strings.TrimPrefix(c.origin, "http://"), c.origin
	})
	_, submission := offer(m, c.skill)
	requireListed(t, submission, c.skill.ID, 1)
	m.ClaimSite(c.owner, c.origin, 2000)
	return c
}

func (c *claimedStore) found() []api.Result {
	found, err := c.Search.Find(c.t.Context(), c.owner.Address, api.SearchRequest{Query: "find goods"})
	require.NoError(c.t, err)
	return found.Results
}

func (c *claimedStore) listing() api.Listing {
	listing, err := c.Catalog.Listing(c.t.Context(), c.skill.ID)
	require.NoError(c.t, err)
	return listing
}

func TestSiteFeeShowsInTermsListingsAndSearches(t *testing.T) {
	t.Parallel()
	c := newClaimedStore(t)
	id := c.skill.ID
	for _, step := range []struct {
		change api.SiteFeeChange
		shown  usdc.Amount
	}{
		{api.SiteFeeChange{Fee: new(usdc.Amount(1000))}, 1000},
		{api.SiteFeeChange{Skill: id, Fee: new(usdc.Cent)}, usdc.Cent},
		{api.SiteFeeChange{Skill: id, Fee: new(usdc.Amount(0))}, 0},
		{api.SiteFeeChange{Skill: id}, 1000},
	} {
		step.change.Scope = c.origin
		_, err := c.owner.AsSiteOwner().SetSiteFee(t.Context(), step.change)
		require.NoError(t, err)
		require.Equal(t, []usdc.Amount{step.shown, step.shown, step.shown},
			[]usdc.Amount{c.terms(c.origin).FeeOf(id), c.listing().SiteFee, c.found()[0].SiteFee})
	}
	for _, fee := range []usdc.Amount{-1000, 999, usdc.Cent + 1} {
		_, err := c.owner.AsSiteOwner().SetSiteFee(t.Context(), api.SiteFeeChange{Scope: c.origin, Fee: &fee})
		requireSiteRefusal(t, err, "invalid", "a fee is from $0.001 to $0.01")
	}
	_, err := c.owner.AsSiteOwner().SetSiteFee(t.Context(), api.SiteFeeChange{Scope: c.origin,
		Skill: c.List(c.owner, "Another site's").ID, Fee: new(usdc.Cent)})
	requireSiteRefusal(t, err, "not_found", "no skill")

	c.Sites.Transport = cannedFile("")
	require.Equal(t, api.ClaimLapsed, c.verify(c.owner, c.origin).State)
	require.Zero(t, c.listing().SiteFee)
}

func TestSiteThatIsDelistedIsNotFoundSoldPublishedOrProbed(t *testing.T) {
	t.Parallel()
	c, ctx := newClaimedStore(t), t.Context()
	buyer, install := c.Buyer(usdc.Dollar), "/v1/skills/"+c.skill.ID+"/install"
	quoted := c.Payment(buyer, c.Terms(install, ""))
	withOption("most", "n")(c.skill)
	pending := c.Submit(buyer, c.skill, api.PublishRequest{Probe: map[string]string{"word": "rope"}})
	_, err := c.owner.AsSiteOwner().SetDelisted(ctx, c.origin, true)
	require.NoError(t, err)
	before := c.requests.Load()

	require.Empty(t, c.found())
	require.True(t, c.listing().Delisted)
	require.Equal(t, http.StatusConflict, c.Post(install, "", nil).Status)
	require.Contains(t, c.Post(install, "", quoted).Body, "delisted")
	require.Equal(t, usdc.Dollar, c.worth(buyer))
	requireRejected(t, c.Review(buyer, pending), "delisted")
	source, err := c.skill.Marshal()
	require.NoError(t, err)
	_, err = buyer.Publish(ctx, api.PublishRequest{YAML: string(source), Unverified: true})
	requireSiteRefusal(t, err, "forbidden", "delisted")

	c.Wait(7 * time.Hour)
	c.Sweep()
	standing, err := c.Operations.Standing(ctx)
	require.NoError(t, err)
	require.Zero(t, standing.Checks.Count, "a check that is never made is not late")
	detour := newStore(t).skill("/goods", func(s *skill.Skill) {
		s.Steps[0].Origin = serveForTest(t, http.RedirectHandler(c.origin+"/robots.txt", http.StatusFound).ServeHTTP)
		s.Site = strings.TrimPrefix(s.Steps[0].Origin, "http://")
	})
	require.Equal(t, verify.CodeDelisted, c.Prober.Probe(ctx, detour, map[string]string{"word": "rope"}).Code)
	require.Equal(t, before, c.requests.Load())

	_, err = c.owner.AsSiteOwner().SetDelisted(ctx, c.origin, false)
	require.NoError(t, err)
	require.Len(t, c.found(), 1)
	require.Equal(t, http.StatusPaymentRequired, c.Post(install, "", nil).Status)
	c.Sweep()
	require.Greater(t, c.requests.Load(), before, "the check that it missed is due")
	c.RequireReconciled()
}

func TestSiteThatChargesAProbeIsNotPaid(t *testing.T) {
	t.Parallel()
	c := newClaimedStore(t)
	c.charging.Store(true)
	c.Wait(7 * time.Hour)
	c.Sweep()
	page, err := c.Trust.Checks(t.Context(), c.skill.ID, api.PageQuery{})
	require.NoError(t, err)
	require.EqualValues(t, verify.Inconclusive, page.Checks[0].Status)
	require.Zero(t, c.earned())
}
