package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/savings"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill/identity"
)

func TestSearchesThatLeadToNoSkillStopAtTheRediscoveryCost(t *testing.T) {
	m := testmarket.New(t)
	settleIn(t, m, m.Buyer(usdc.Dollar))
	jsonOf[home.Settings](t, 0, "settings", "Rediscovery-Cost=$0.0025")
	for range 2 {
		require.Equal(t, resolve.CodeNoSkill, jsonOf[resolve.Resolution](t, 1, "resolve", "shop stock").Code)
	}
	stopped := jsonOf[resolve.Resolution](t, 1, "resolve", "shop stock")
	require.Equal(t, resolve.CodeCheaperToBrowse, stopped.Code)
	require.Equal(t, "search $0.001 + $0.002 for earlier searches that led to no skill comes to $0.003, "+
		"which is not under your rediscovery cost of $0.0025", stopped.Reason)
	require.Zero(t, stopped.Cost.Total)
	require.Equal(t, usdc.Amount(2000), m.InBook(accounts.SearchRevenue))
	require.Equal(t, usdc.Amount(-2000), jsonOf[savings.Report](t, 0, "savings").MoneySaved)

	// A skill that is found but cannot be bought yet is no better.
	m.List(m.Buyer(0), "Find stock in the shop")
	jsonOf[resolve.Resolution](t, 3, "resolve", "shop stock", "--rediscovery-cost", "0.05")
	bought := jsonOf[resolve.Resolution](t, 0, "resolve", "shop stock", "--rediscovery-cost", "0.05", "--input", "word=lamp")
	require.Equal(t, usdc.Amount(3000), bought.Adoption.Wasted)
}

func TestResolveWeighsTheFeesAndSavingsAddThemUp(t *testing.T) {
	m := testmarket.New(t)
	listing := m.List(m.Buyer(0), "Find stock in the shop")
	settleIn(t, m, m.Buyer(usdc.Dollar))
	command := []string{"resolve", "shop stock", "--input", "word=lamp"}
	refused := jsonOf[resolve.Resolution](t, 1, append(command, "--rediscovery-cost", "0.007323")...)
	require.Equal(t, resolve.CodeCheaperToBrowse, refused.Code)
	require.Equal(t, resolve.Cost{Search: 1000, Total: 1000}, refused.Cost)

	bought := jsonOf[resolve.Resolution](t, 0, command...)
	require.Equal(t, &resolve.Adoption{
		Adopted: true, Skill: listing.ID, Wasted: 1000, Search: 1000, Install: 6323, ExpectedUses: 1, Fees: 7323,
		Rediscovery: 144_000, Estimated: true,
		Reason: "search $0.001 + install $0.006323 + 1 × site fee $0.00 comes to $0.007323, " +
			"which is under the estimated rediscovery cost of $0.144",
	}, bought.Adoption)
	jsonOf[resolve.Resolution](t, 0, "run", listing.ID, "--input", "word=rope")

	saved := jsonOf[savings.Report](t, 0, "savings")
	require.Equal(t, []int64{2, 2, 1}, []int64{saved.Runs, saved.Searches, saved.WastedSearches})
	require.Equal(t, usdc.Amount(2*144_000-2000-6323), saved.MoneySaved)
	require.Positive(t, saved.SpentMS)
	require.InDelta(t, 32_000-saved.SpentMS, saved.MSSaved, 1e-6)
	require.Zero(t, jsonOf[savings.Report](t, 0, "savings", "--reset"))
}

func TestASitesFeeIsWeighedForEachExpectedUse(t *testing.T) {
	m := testmarket.New(t)
	owner, s := m.Buyer(0), m.ShopSkill("Find stock in the shop")
	shop, mux := s.Steps[0].Origin, http.NewServeMux()
	mux.HandleFunc(api.ProofPath, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, m.ProofLine(owner)) })
	mux.Handle("/", &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host, _ = strings.Cut(shop, "://")
	}})
	site := httptest.NewServer(mux)
	defer site.Close()
	s.Site, s.Steps[0].Origin = site.Listener.Addr().String(), site.URL
	s.ID = identity.Derive(s)
	require.Equal(t, api.SubmissionListed, m.Publish(m.Buyer(0), s, map[string]string{"word": "rope"}).State)
	m.ClaimSite(owner, site.URL, 2000)
	settleIn(t, m, m.Buyer(usdc.Dollar))
	jsonOf[home.Settings](t, 0, "settings", "expected_uses=69")

	command := []string{"resolve", "shop stock", "--input", "word=lamp"}
	require.Contains(t, jsonOf[resolve.Resolution](t, 1, command...).Reason,
		"69 × site fee $0.002 comes to $0.145323, which is not under")
	bought := jsonOf[resolve.Resolution](t, 0, append(command, "--expected-uses", "68")...)
	require.Equal(t, resolve.Cost{Search: 1000, Install: 6323, Site: 2000, Total: 9323, Rediscovery: 144_000}, bought.Cost)
	require.Equal(t, usdc.Amount(2000), jsonOf[savings.Report](t, 0, "savings").SiteFees)
}

func TestSettingsChangeTogetherOrNotAtAll(t *testing.T) {
	t.Setenv("WAYFARE_HOME", t.TempDir())
	jsonOf[home.Settings](t, 0, "settings", "rediscovery_cost=0.25", "expected_uses=20")
	require.Contains(t, jsonOf[failure](t, exitUsage, "settings", "expected_uses=5", "rediscovery_cost=250000").Error,
		"must be from")
	require.Contains(t, jsonOf[failure](t, exitUsage, "settings", "uses=5").Error, "choose from rediscovery_cost, expected_uses")
	require.Contains(t, jsonOf[failure](t, exitUsage, "resolve", "shop stock", "--expected-uses", "-1").Error, "must be from")
	bounty := home.BountySettings{WaitSeconds: 120}
	require.Equal(t, home.Settings{RediscoveryCost: new(25 * usdc.Cent), ExpectedUses: 20, Bounty: bounty},
		jsonOf[home.Settings](t, 0, "settings"))
	require.Equal(t, home.Settings{ExpectedUses: 20, Bounty: bounty},
		jsonOf[home.Settings](t, 0, "settings", "rediscovery_cost=auto"))
}

func TestPriceExplainsAListingWithNoWallet(t *testing.T) {
	m := testmarket.New(t)
	listing := m.List(m.Buyer(0), "Find stock in the shop")
	t.Setenv("WAYFARE_HOME", t.TempDir())
	t.Setenv("WAYFARE_MARKET", m.URL)
	require.Equal(t, listing.Price, jsonOf[api.PricePage](t, 0, "price", listing.ID).Price.Amount)
	require.Contains(t, jsonOf[failure](t, 1, "price", "nothing").Error, "nothing")
	var out bytes.Buffer
	require.Zero(t, execute(t.Context(), []string{"price", listing.ID}, strings.NewReader(""), &out, &out))
	require.Regexp(t,
		`(?s)costs \$0\.006323 .*saving +0\.271698 .*confidence +0\.5 .*freshness +1 .*reliability +0\.764 .*demand +0\.85 `, out.String())
}
