// Package testmarket runs a market for one test, on a real database and chain.
// No job runs unless the test starts them, so a test decides what happens when.
package testmarket

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody/signerd"
	"github.com/wayfare-market/wayfare/dev/testdb"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/audit"
	"github.com/wayfare-market/wayfare/marketplace/gas"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	sandboxchain "github.com/wayfare-market/wayfare/sandbox/chain"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// A Market is a running market, with controls for its clock, chain and DNS.
type Market struct {
	*marketplace.Market
	URL string
	// Config is what the market was started with. DB, Chain and FeePayer are the parts of it that most tests need.
	Config   marketplace.Config
	DB       *pgxpool.Pool
	Chain    *solana.Chain
	FeePayer solana.Key
	// Signer holds TreasuryKey, the treasury's first key. A test that uses the key itself acts as its thief.
	Signer      *signerd.Local
	TreasuryKey solana.Key
	// Cluster is the chain behind Chain.
	Cluster *sandboxchain.Chain
	DNS     DNS

	t       testing.TB
	ahead   atomic.Int64
	handler atomic.Pointer[http.Handler]
	// approvers are the two admins of Approve.
	approvers []solana.Key
}

// Operator is the actor and reason for a test's admin actions.
var Operator = adminlog.By{Actor: "operator", Reason: "A test asks for it."}

// Policy is the default policy with fixed charges for payouts, so that a test sees charges although gas is free.
func Policy() policy.Policy {
	p := policy.Default()
	p.Payouts = policy.Payouts{Minimum: usdc.Dollar, SmallCharge: 2_000, OpeningCharge: 25 * usdc.Cent}
	return p
}

// New starts a market under Policy. Options may change its configuration first.
func New(t testing.TB, options ...func(*marketplace.Config)) *Market {
	t.Helper()
	ctx := t.Context()
	// Blocks come slowly enough that no blockhash expires by itself on a busy machine.
	cluster, err := sandboxchain.Start(ctx,
		sandboxchain.Config{Dir: t.TempDir(), SlotTime: 150 * time.Millisecond, LandingDelay: time.Millisecond})
	require.NoError(t, err)
	t.Cleanup(cluster.Stop)
	m := &Market{Cluster: cluster, TreasuryKey: solana.NewKey(), t: t}
	config := marketplace.Config{
		DB: testdb.New(t), FeePayer: solana.NewKey(),
		QuoteKeys: [][]byte{[]byte(rand.Text() + rand.Text())}, Policy: Policy(), Tick: time.Hour,
		SiteInterval: time.Millisecond,
		GroundKeys:   [][]byte{[]byte(rand.Text() + rand.Text())},
		Now:          func() time.Time { return time.Now().Add(time.Duration(m.ahead.Load())) },
		Logger:       slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
	config.Treasury, config.LookupTXT = m.TreasuryKey.Address(), m.DNS.lookupTXT
	config.Chain, err = solana.NewChain(cluster.URL, solana.Devnet)
	require.NoError(t, err)
	config.Facilitator = solana.NewFacilitator(config.Chain, config.FeePayer)
	require.NoError(t, cluster.Fund(ctx, config.Treasury, 0))
	require.NoError(t, cluster.Airdrop(ctx, config.FeePayer.Address(), 10*solana.LamportsPerSOL))

	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter,
		r *http.Request) {
		(*m.handler.Load()).ServeHTTP(w, r)
	}))
	m.URL, config.PublicURL = listener.URL, listener.URL
	for _, option := range options {
		option(&config)
	}
	m.startSigner(&config)
	m.Config, m.DB, m.Chain, m.FeePayer = config, config.DB, config.Chain, config.FeePayer
	m.SetGas(0)
	m.Market = m.Replica(config)
	m.Handle(m.API)
	t.Cleanup(listener.Close)
	return m
}

// Replica returns another process's view of the market, as after a restart.
func (m *Market) Replica(config marketplace.Config) *marketplace.Market {
	m.t.Helper()
	replica, err := marketplace.New(m.t.Context(), config)
	require.NoError(m.t, err)
	m.t.Cleanup(func() { require.NoError(m.t, replica.Stop(context.WithoutCancel(m.t.Context()))) })
	return replica
}

// Handle replaces what answers at URL.
func (m *Market) Handle(handler http.Handler) { m.handler.Store(&handler) }

// Wait moves the market's clock forward.
func (m *Market) Wait(d time.Duration) { m.ahead.Add(int64(d)) }

// SetGas pins the price of one SOL. A market starts at zero, where no transaction has a network charge.
func (m *Market) SetGas(coin usdc.Amount) {
	m.t.Helper()
	require.NoError(m.t, gas.Store{DB: m.DB, Now: m.Config.Now}.Pin(m.t.Context(), m.Chain.ID(), coin))
	if m.Market != nil {
		m.Wait(policy.Lag)
	}
}

// Blocks moves the chain forward.
func (m *Market) Blocks(n int) {
	m.t.Helper()
	require.NoError(m.t, m.Cluster.Advance(m.t.Context(), n))
}

// Finalize lands what was sent, and makes it final.
func (m *Market) Finalize() {
	m.t.Helper()
	m.Blocks(sandboxchain.FinalityBlocks + 2)
}

// OnChain is the USDC that owner holds.
func (m *Market) OnChain(owner chain.Address) usdc.Amount {
	m.t.Helper()
	holding, err := m.Chain.Holding(m.t.Context(), owner)
	require.NoError(m.t, err)
	return holding.Amount
}

// InBook is an account's balance in the ledger.
func (m *Market) InBook(account ledger.Account) usdc.Amount {
	m.t.Helper()
	balances, err := ledger.Balances(m.t.Context(), m.DB, account)
	require.NoError(m.t, err)
	return balances[0]
}

// Audit audits the market.
func (m *Market) Audit() audit.Report {
	m.t.Helper()
	// m.Chain may be a node that a test has made to lie.
	honest, err := solana.NewChain(m.Cluster.URL, solana.Devnet)
	require.NoError(m.t, err)
	report, err := audit.Run(m.t.Context(), m.DB, honest, m.Statements.Identity, m.Signer.Client)
	require.NoError(m.t, err)
	return report
}

// RequireReconciled fails the test if the audit finds anything.
func (m *Market) RequireReconciled() {
	m.t.Helper()
	require.Empty(m.t, m.Audit().Findings)
}
