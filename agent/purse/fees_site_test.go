package purse_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/siteproxy"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/solana"
)

const siteFee = usdc.Amount(2000)

// An ownedSite has a proven owner and a listed fee, and an agent that has bought its skills.
type ownedSite struct {
	*testmarket.Market
	t           *testing.T
	owner, user *testmarket.Buyer
	agent       *agent.Agent
	// origin answers with front, which is the site itself until a proxy is put before it.
	origin string
	front  atomic.Pointer[http.Handler]
	// status is what the site answers, and calls how often it has.
	status, calls atomic.Int64
	// ahead is how far the clock of the agent and the proxy is.
	ahead atomic.Int64
}

func newOwnedSite(t *testing.T, funds usdc.Amount) *ownedSite {
	t.Helper()
	s := &ownedSite{Market: testmarket.New(t), t: t}
	s.owner, s.user = s.Buyer(0), s.Buyer(funds)
	s.status.Store(http.StatusOK)
	s.answerWith(s)
	s.origin = s.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*s.front.Load()).ServeHTTP(w, r) }))
	s.ClaimSite(s.owner, s.origin, siteFee)

	s.agent = s.process(t.TempDir())
	require.NoError(t, s.agent.Purse.SaveKey(s.user.Key))
	s.changeWallet(func(w *purse.Settings) { w.Network, w.RPCURL = solana.Devnet.Name, s.Cluster.URL })
	s.install("hours", http.MethodGet, library.Source{Market: s.URL})
	s.install("order", http.MethodPost, library.Source{Market: s.URL})
	return s
}

func (s *ownedSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == api.ProofPath {
		fmt.Fprintln(w, s.ProofLine(s.owner))
		return
	}
	s.calls.Add(1)
	w.WriteHeader(int(s.status.Load()))
	fmt.Fprint(w, "open")
}

func (s *ownedSite) serve(handler http.Handler) string {
	server := httptest.NewServer(handler)
	s.t.Cleanup(server.Close)
	return server.URL
}

func (s *ownedSite) answerWith(handler http.Handler) { s.front.Store(&handler) }

// process opens home as another process would, with patience for a busy machine.
func (s *ownedSite) process(dir string) *agent.Agent {
	a, err := agent.Open(dir)
	require.NoError(s.t, err)
	a.Markets.URL = s.URL
	a.Markets.Timeout, a.Fees.Timeout = time.Minute, time.Minute
	a.Home.Now = func() time.Time { return time.Now().Add(time.Duration(s.ahead.Load())) }
	return a
}

func (s *ownedSite) install(id, method string, from library.Source) {
	site, err := skill.SiteOf(s.origin)
	require.NoError(s.t, err)
	require.NoError(s.t, s.agent.Library.Install(&skill.Skill{
		Format: skill.Format, ID: id, Name: id, Site: site,
		Steps:   []skill.Step{{Method: method, Origin: s.origin, Path: "/" + id}},
		Outcome: skill.Outcome{As: skill.AsText, From: skill.Selector{In: skill.Text}},
	}, from))
}

func (s *ownedSite) setFee(fee usdc.Amount) {
	_, err := s.owner.AsSiteOwner().SetSiteFee(s.t.Context(), api.SiteFeeChange{Scope: s.origin, Fee: &fee})
	require.NoError(s.t, err)
}

func (s *ownedSite) changeWallet(change func(*purse.Settings)) {
	_, err := s.agent.Purse.ChangeSettings(change)
	require.NoError(s.t, err)
}

// enforce puts a new proxy before the site.
func (s *ownedSite) enforce(payee *testmarket.Buyer, fee usdc.Amount) *siteproxy.Proxy {
	ctx := s.t.Context()
	require.NoError(s.t, s.Cluster.Fund(ctx, payee.Address, 0))
	proxy, err := siteproxy.Open(ctx, siteproxy.Config{
		Upstream: s.serve(s), PublicURL: s.origin, Dir: s.t.TempDir(), PayTo: payee.Address, Fee: fee,
		Rules: siteproxy.Rules{Agents: true},
		Chain: s.Chain, Facilitator: s.Config.Facilitator, Now: s.agent.Home.Now,
		Logger: slog.New(slog.NewTextHandler(s.t.Output(), nil)),
	})
	require.NoError(s.t, err)
	s.t.Cleanup(func() { require.NoError(s.t, proxy.Close(context.WithoutCancel(ctx))) })
	s.answerWith(proxy)
	return proxy
}

// interceptMarket hands each of the market's requests to intercept, with the market itself.
func (s *ownedSite) interceptMarket(
	intercept func(w http.ResponseWriter, r *http.Request, market http.Handler),
) (restore func()) {
	market := s.API
	s.Handle(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { intercept(w, r, market) }))
	return func() { s.Handle(market) }
}

func (s *ownedSite) breakMarket() (asked *atomic.Int64, restore func()) {
	asked = new(atomic.Int64)
	return asked, s.interceptMarket(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		asked.Add(1)
		w.WriteHeader(http.StatusBadGateway)
	})
}

func (s *ownedSite) wait(d time.Duration) { s.ahead.Add(int64(d)) }

func (s *ownedSite) run(id string) replay.Result {
	s.t.Helper()
	result, err := s.agent.Runner.Run(s.t.Context(), id, replay.Call{Confirm: true})
	require.NoError(s.t, err)
	return result
}

func (s *ownedSite) requireRun(id string, paid, owed usdc.Amount) {
	s.t.Helper()
	result := s.run(id)
	require.Equal(s.t, replay.Succeeded, result.Status, result.Reason)
	require.Equal(s.t, [2]usdc.Amount{paid, owed}, [2]usdc.Amount{result.SiteFee.Paid, result.SiteFee.Owed}, result.SiteFee.Note)
}

// requireStopped runs a skill that must fail with code, and not reach the site.
func (s *ownedSite) requireStopped(id string, code replay.Code, reason string) {
	s.t.Helper()
	before, result := s.calls.Load(), s.run(id)
	require.Equal(s.t, code, result.Code, result.Reason)
	require.Equal(s.t, replay.Failed, result.Status)
	require.Contains(s.t, result.Reason, reason)
	require.Zero(s.t, result.SiteFee.Total())
	require.Equal(s.t, before, s.calls.Load())
}

// requireIncome checks what the owner got through the market and on the chain, and that the user spent just that.
func (s *ownedSite) requireIncome(booked, direct usdc.Amount) {
	s.t.Helper()
	require.Equal(s.t, booked, s.InBook(accounts.Earnings.Of(s.owner.Address)))
	require.Equal(s.t, direct, s.OnChain(s.owner.Address))
	require.Equal(s.t, usdc.Dollar-booked-direct, s.OnChain(s.user.Address)+s.InBook(accounts.Balance.Of(s.user.Address)))
	require.Zero(s.t, s.owed())
}

func (s *ownedSite) owed() usdc.Amount {
	fees, err := s.agent.Fees.Owed()
	require.NoError(s.t, err)
	return fees.Total()
}
