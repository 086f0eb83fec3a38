// Package marketplace wires the use cases behind the API and the console. It keeps
// no state outside PostgreSQL, so any number of replicas can share a database.
package marketplace

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/access"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/bounty"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/checkout"
	"github.com/wayfare-market/wayfare/marketplace/earnings"
	"github.com/wayfare-market/wayfare/marketplace/listing"
	"github.com/wayfare-market/wayfare/marketplace/payout"
	"github.com/wayfare-market/wayfare/marketplace/payout/sender"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/purge"
	"github.com/wayfare-market/wayfare/marketplace/review"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/marketplace/search"
	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/marketplace/trust"
	"github.com/wayfare-market/wayfare/verify"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// Config is everything that a market depends on.
type Config struct {
	// DB must be migrated.
	DB          *pgxpool.Pool
	PublicURL   string
	Chain       *solana.Chain
	Facilitator x402.FacilitatorClient
	Treasury    chain.Address
	// TreasuryKey signs payouts, and FeePayer pays their network fees. A replica that runs no jobs needs neither.
	TreasuryKey, FeePayer solana.Key
	QuoteKeys             [][]byte
	Policy                policy.Source
	// Embedder is nil when there is no model.
	Embedder search.Embedder
	// SiteTransport defaults to one that reaches no private address.
	SiteTransport http.RoundTripper
	// LookupTXT defaults to the system's resolver.
	LookupTXT func(ctx context.Context, name string) ([]string, error)
	// Tick is how often due money is moved.
	Tick time.Duration
	// SiteInterval is the time between two requests to one site. It defaults to DefaultSiteInterval.
	SiteInterval time.Duration
	// Patience is the gate's.
	Patience time.Duration
	Now      func() time.Time
	Logger   *slog.Logger
}

// A Market is one replica's use cases.
type Market struct {
	Config
	Checkout   *checkout.Checkout
	Sales      sales.Service
	Payouts    *payout.Service
	Reconciler *payout.Reconciler
	// Sender is nil in a replica without the treasury's key.
	Sender      *sender.Sender
	Prober      *verify.Prober
	Catalog     *catalog.Catalog
	Submissions *review.Service
	Reviewer    *review.Reviewer
	Prices      listing.Pricer
	Purges      *purge.Service
	Search      *search.Service
	Earnings    earnings.Service
	Access      access.Service
	Trust       *trust.Service
	Sites       *sites.Service
	Bounties    bounty.Roles
	book        payout.Book
	choreRuns   *prometheus.CounterVec
	jobs        *river.Client[pgx.Tx]
}

// New checks that database, chain and treasury belong together. Jobs run only after StartJobs.
func New(ctx context.Context, config Config) (*Market, error) {
	if err := config.Chain.CheckNetwork(ctx); err != nil {
		return nil, err
	}
	m := &Market{Config: config}
	var err error
	m.Checkout, err = checkout.New(ctx, config.DB, gate.Config{
		PublicURL: config.PublicURL, PayTo: config.Treasury, Chain: config.Chain, Facilitator: config.Facilitator,
		QuoteKeys: config.QuoteKeys, Patience: config.Patience, Now: config.Now, Logger: config.Logger,
	})
	if err != nil {
		return nil, err
	}
	if err := m.wirePayouts(ctx, config); err != nil {
		return nil, err
	}
	m.Search = &search.Service{DB: config.DB, Policy: config.Policy, Embedder: config.Embedder, Now: config.Now, Logger: config.Logger}
	m.Access = access.Service{DB: config.DB, PublicURL: config.PublicURL, Keys: config.QuoteKeys, Now: config.Now, Signatures: config.Chain}
	m.Sales = sales.Service{DB: config.DB, Now: config.Now}
	m.Earnings = earnings.Service{DB: config.DB}
	m.Sites = newSites(config, m.book.ProbeSecret)
	m.Prober = newProber(m.Sites)
	// The use cases queue their jobs through a client with no workers. The client that runs the jobs is made from the
	// use cases, so it cannot exist before them.
	queue, err := river.NewClient(riverpgxv5.New(config.DB), &river.Config{Logger: config.Logger})
	if err != nil {
		return nil, fmt.Errorf("set up jobs: %w", err)
	}
	editor := &catalog.Editor{DB: config.DB, Policy: config.Policy, Index: m.Search, Embedder: config.Embedder, Now: config.Now}
	m.Catalog = &catalog.Catalog{DB: config.DB, Now: config.Now}
	m.Submissions = &review.Service{DB: config.DB, Policy: config.Policy, Jobs: queue, Catalog: editor, Now: config.Now}
	m.Reviewer = &review.Reviewer{DB: config.DB, Catalog: editor, Prober: m.Prober, Reservations: bounty.Reservations{DB: config.DB}}
	m.Prices = listing.Pricer{DB: config.DB, Policy: config.Policy, Now: config.Now}
	m.Purges = &purge.Service{DB: config.DB, Submissions: m.Submissions, Now: config.Now}
	m.Trust = &trust.Service{DB: config.DB, Policy: config.Policy, Checker: m.Prober, Now: config.Now, Logger: config.Logger}
	m.Bounties = bounty.New(bounty.Config{
		DB: config.DB, Policy: config.Policy, Now: config.Now,
		Jobs: queue, Publisher: m.Submissions, Prober: m.Prober, Signatures: config.Chain,
	})
	if m.jobs, err = m.newJobs(); err != nil {
		return nil, fmt.Errorf("set up jobs: %w", err)
	}
	return m, nil
}

// StartJobs works the queues until Stop.
func (m *Market) StartJobs(ctx context.Context) error {
	if m.Sender == nil {
		return errors.New("jobs need the keys of the treasury and the fee payer")
	}
	return m.jobs.Start(context.WithoutCancel(ctx))
}

// Stop lets settlements finish until ctx ends, and cancels jobs. Whatever it
// cuts short is taken up again from the database.
func (m *Market) Stop(ctx context.Context) error {
	return errors.Join(m.Checkout.Gate.Drain(ctx), m.jobs.StopAndCancel(ctx))
}

// Account returns what the market holds for wallet.
func (m *Market) Account(ctx context.Context, wallet chain.Address) (api.Account, error) {
	balances, err := ledger.Balances(ctx, m.DB,
		accounts.Balance.Of(wallet), accounts.Earnings.Of(wallet), accounts.Held.Of(wallet), accounts.Undelivered.Of(wallet),
		accounts.Escrow.Of(wallet), accounts.Stake.Of(wallet))
	if err != nil {
		return api.Account{}, err
	}
	payouts, err := m.Payouts.Recent(ctx, wallet)
	return api.Account{
		Wallet: wallet.String(), Balance: balances[0], EarningsDue: balances[1], EarningsHeld: balances[2], Undelivered: balances[3],
		Escrow: balances[4], Stake: balances[5], Payouts: payouts,
	}, err
}
