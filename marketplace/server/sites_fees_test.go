package server_test

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

const (
	ownedSite   = "example.com"
	ownedOrigin = "https://shop.example.com"
	ownedSkill  = "example-com-0123456789abcdef"
)

// A siteMarket is a market in which owner has proven ownedSite, and asks $0.002 for each run.
type siteMarket struct {
	*testmarket.Market
	t     *testing.T
	owner *testmarket.Buyer
}

func newSiteMarket(t *testing.T) siteMarket {
	t.Helper()
	m := testmarket.New(t)
	e := siteMarket{m, t, m.Buyer(0)}
	m.ClaimSite(e.owner, ownedSite, 2000)
	return e
}

func (e siteMarket) run(payer *testmarket.Buyer, fee usdc.Amount) api.SiteFeeRequest {
	return api.SiteFeeRequest{Payer: payer.Address.String(), Run: rand.Text(), Skill: ownedSkill, Origin: ownedOrigin,
		Payee: e.owner.Address.String(), Fee: fee}
}

func (e siteMarket) body(request api.SiteFeeRequest) string {
	body, err := json.Marshal(request)
	require.NoError(e.t, err)
	return string(body)
}

func (e siteMarket) prepaid() *testmarket.Buyer {
	payer := e.Buyer(usdc.Dollar)
	_, err := payer.TopUp(e.t.Context(), usdc.Dollar)
	require.NoError(e.t, err)
	return payer
}

func (e siteMarket) earned() usdc.Amount { return e.InBook(accounts.Earnings.Of(e.owner.Address)) }

// worth is all that payer has, on the chain and at the market.
func (e siteMarket) worth(payer *testmarket.Buyer) usdc.Amount {
	return e.OnChain(payer.Address) + e.InBook(accounts.Balance.Of(payer.Address))
}

func requireSiteRefusal(t *testing.T, err error, code, detail string) {
	t.Helper()
	problem, refused := errors.AsType[*api.Problem](err)
	require.True(t, refused, err)
	require.Equal(t, code, problem.Code, problem.Detail)
	require.Contains(t, problem.Detail, detail)
}

func TestSiteFeeGoesWholeToTheOwnerOnceAndIsPaidOut(t *testing.T) {
	t.Parallel()
	e, ctx := newSiteMarket(t), t.Context()
	for _, payer := range []*testmarket.Buyer{e.prepaid(), e.Buyer(usdc.Dollar)} {
		request := e.run(payer, 2000)
		for range 3 {
			paid, _, err := payer.PaySiteFee(ctx, request)
			require.NoError(t, err)
			require.Equal(t, api.PaidSiteFee{Run: request.Run, Skill: ownedSkill, Payee: request.Payee, Amount: 2000,
				PaidAt: paid.PaidAt}, paid)
		}
		require.Equal(t, usdc.Dollar-2000, e.worth(payer))
	}
	require.Equal(t, usdc.Amount(4000), e.earned())

	e.Wait(48 * time.Hour)
	income, err := e.owner.AsSiteOwner().SiteIncome(ctx, ownedSite, 7)
	require.NoError(t, err)
	both := api.Takings{Runs: 2, Income: 4000}
	require.Equal(t, both, income.Takings)
	require.Equal(t, []api.SkillTakings{{Skill: ownedSkill, Takings: both}}, income.Skills)
	income, err = e.owner.AsSiteOwner().SiteIncome(ctx, ownedSite, 2)
	require.NoError(t, err)
	require.Zero(t, income.Takings, "the calls are older than the days asked for")
	income, err = e.Buyer(0).AsSiteOwner().SiteIncome(ctx, ownedSite, 7)
	require.NoError(t, err)
	require.Zero(t, income.Takings, "a stranger sees nothing")

	current, err := e.Policy.Current(ctx)
	require.NoError(t, err)
	current.Payouts.Minimum = 4000
	e.Gas.Policy = current
	require.NoError(t, e.Cluster.Fund(ctx, e.owner.Address, 0))
	require.NoError(t, e.Payouts.RequestEarnings(ctx))
	for range 2 {
		e.Finalize()
		require.NoError(t, e.Sender.Pay(ctx))
	}
	require.Equal(t, usdc.Amount(4000), e.OnChain(e.owner.Address))
	e.RequireReconciled()
}

func TestSiteFeeIsTakenOnceFromPaymentsThatRace(t *testing.T) {
	t.Parallel()
	e := newSiteMarket(t)
	payer := e.prepaid()
	require.NoError(t, e.Cluster.Fund(t.Context(), payer.Address, int64(usdc.Dollar)))
	before, body := e.worth(payer), e.body(e.run(payer, 2000))
	var means []http.Header
	for range 3 {
		means = append(means, e.Signature(payer, "/v1/site-fees", body), e.Signature(payer, "/v1/site-fees", body),
			e.Payment(payer, e.Terms("/v1/site-fees", body)))
	}
	var paying sync.WaitGroup
	for _, header := range means {
		paying.Go(func() { e.Post("/v1/site-fees", body, header) })
	}
	paying.Wait()
	require.Equal(t, usdc.Amount(2000), e.earned())
	require.Equal(t, before-2000, e.worth(payer))
	e.RequireReconciled()
}

func TestSiteFeeOwedFromBeforeTheTermsChanged(t *testing.T) {
	t.Parallel()
	e, ctx := newSiteMarket(t), t.Context()
	payer := e.prepaid()
	setFee := func(fee usdc.Amount) {
		_, err := e.owner.AsSiteOwner().SetSiteFee(ctx, api.SiteFeeChange{Scope: ownedSite, Fee: &fee})
		require.NoError(t, err)
	}
	requirePays := func(request api.SiteFeeRequest, amount usdc.Amount) {
		t.Helper()
		paid, _, err := payer.PaySiteFee(ctx, request)
		require.NoError(t, err)
		require.Equal(t, amount, paid.Amount)
	}
	requireNotOwed := func(request api.SiteFeeRequest, why string) {
		t.Helper()
		_, _, err := payer.PaySiteFee(ctx, request)
		requireSiteRefusal(t, err, api.NotOwed, why)
	}

	setFee(5000)
	first := e.run(payer, 2000)
	requirePays(first, 2000)
	requireNotOwed(e.run(payer, 1999), "has not lately been")
	e.Wait(31 * 24 * time.Hour)
	requireNotOwed(e.run(payer, 2000), "has not lately been")

	setFee(1000)
	requirePays(e.run(payer, 5000), 1000)
	stranger := e.run(payer, 1000)
	stranger.Payee = payer.Address.String()
	requireNotOwed(stranger, "not the proven wallet")

	_, err := e.owner.AsSiteOwner().SetDelisted(ctx, ownedSite, true)
	require.NoError(t, err)
	requirePays(e.run(payer, 1000), 1000)
	setFee(0)
	requireNotOwed(e.run(payer, 1000), "asks no fee")

	setFee(1000)
	e.DNS.Set(ownedSite)
	require.NoError(t, e.Sites.Recheck(ctx))
	requireNotOwed(e.run(payer, 1000), "not the proven wallet")
	requirePays(first, 2000) // A retry still learns that it was paid.

	require.Equal(t, usdc.Amount(4000), e.earned())
	require.Equal(t, usdc.Dollar-4000, e.worth(payer))
	e.RequireReconciled()
}

func TestSiteFeeTransferThatCannotBeBookedGoesToItsPayersBalance(t *testing.T) {
	t.Parallel()
	e := newSiteMarket(t)
	payer, other := e.Buyer(usdc.Dollar), e.Buyer(usdc.Dollar)
	body := e.body(e.run(payer, 2000))
	reply := e.Post("/v1/site-fees", body, e.Payment(other, e.Terms("/v1/site-fees", body)))
	require.Equal(t, http.StatusForbidden, reply.Status, "nobody pays under another's name")

	payment := e.Payment(payer, e.Terms("/v1/site-fees", body))
	e.DNS.Set(ownedSite)
	_, err := e.owner.AsSiteOwner().VerifyClaim(t.Context(), ownedSite)
	require.NoError(t, err)
	require.Contains(t, e.Post("/v1/site-fees", body, payment).Body, api.NotOwed)

	require.Zero(t, e.earned())
	require.Equal(t, usdc.Dollar, e.worth(payer))
	require.Equal(t, usdc.Dollar, e.worth(other))
	e.RequireReconciled()
}

func TestSiteFeeRequestsThatAreMalformedGetNoQuote(t *testing.T) {
	t.Parallel()
	e := newSiteMarket(t)
	for name, spoil := range map[string]func(*api.SiteFeeRequest){
		"payer":  func(r *api.SiteFeeRequest) { r.Payer = "me" },
		"payee":  func(r *api.SiteFeeRequest) { r.Payee = "" },
		"run":    func(r *api.SiteFeeRequest) { r.Run += "\x00" },
		"skill":  func(r *api.SiteFeeRequest) { r.Skill = "a\x00" },
		"origin": func(r *api.SiteFeeRequest) { r.Origin = "https://%ff.example.com" },
		"fee":    func(r *api.SiteFeeRequest) { r.Fee = -2000 },
	} {
		request := e.run(e.owner, 2000)
		spoil(&request)
		require.Equal(t, http.StatusBadRequest, e.Post("/v1/site-fees", e.body(request), nil).Status, name)
	}
}

func TestSiteFeeOfAnOriginIsStillTakenOnceItsOwnerProvesTheDomain(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	e := siteMarket{m, t, m.Buyer(0)}
	m.Sites.Transport = cannedFile(m.ProofLine(e.owner))
	m.ClaimSite(e.owner, ownedOrigin, 2000)
	m.ClaimSite(e.owner, ownedSite, 5000)
	payer := e.prepaid()
	paid, _, err := payer.PaySiteFee(t.Context(), e.run(payer, 2000))
	require.NoError(t, err)
	require.Equal(t, usdc.Amount(2000), paid.Amount)
}

func TestSiteFeeCannotBePaidWithAnAPIKey(t *testing.T) {
	t.Parallel()
	e := newSiteMarket(t)
	payer := e.prepaid()
	key, err := payer.CreateKey(t.Context(), api.KeyRequest{Name: "leaked", PerCallCap: usdc.Dollar, DailyCap: usdc.Dollar})
	require.NoError(t, err)
	reply := e.Post("/v1/site-fees", e.body(e.run(payer, 2000)), http.Header{"Authorization": {"Bearer " + key.Secret}})
	require.Equal(t, http.StatusForbidden, reply.Status)
	require.Zero(t, e.earned())
}
