// Package marketplace wires the market's use cases together, and has the table of periodic jobs. It holds no rules of
// its own. A market keeps no state outside PostgreSQL, so any number of replicas can share a database.
package marketplace

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/client"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/approvals"
	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/marketplace/bounty"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/checkout"
	"github.com/wayfare-market/wayfare/marketplace/costs"
	"github.com/wayfare-market/wayfare/marketplace/gas"
	"github.com/wayfare-market/wayfare/marketplace/grounds"
	"github.com/wayfare-market/wayfare/marketplace/jobs"
	"github.com/wayfare-market/wayfare/marketplace/listing"
	"github.com/wayfare-market/wayfare/marketplace/offers"
	"github.com/wayfare-market/wayfare/marketplace/payout"
	"github.com/wayfare-market/wayfare/marketplace/payout/sender"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/products"
	"github.com/wayfare-market/wayfare/marketplace/purge"
	"github.com/wayfare-market/wayfare/marketplace/reports"
	"github.com/wayfare-market/wayfare/marketplace/review"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/marketplace/search"
	"github.com/wayfare-market/wayfare/marketplace/server"
	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/marketplace/statement"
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
	// SignerIdentity is the signer whose statement says where the treasury is.
	SignerIdentity custody.Identity
	// Treasury is optional. If it is given, it must be one of that statement's hot addresses.
	Treasury chain.Address
	// Signer signs payouts, and FeePayer pays their network fees. A replica that runs no jobs needs neither.
	Signer    *client.Client
	FeePayer  solana.Key
	QuoteKeys [][]byte
	Policy    policy.Source
	// GasFeed, if set, keeps the gas price current.
	GasFeed *gas.Feed
	// GroundKeys seal the logins of proving grounds. Without one, the market takes no grounds.
	GroundKeys grounds.Keys
	// Embedder is nil when there is no model.
	Embedder search.Embedder
	// SiteTransport defaults to one that reaches no private address.
	SiteTransport http.RoundTripper
	// LookupTXT defaults to the system's resolver.
	LookupTXT func(ctx context.Context, name string) ([]string, error)
	// Tick is how often open payments are resolved and due payouts are sent.
	Tick time.Duration
	// SiteInterval is the time between two requests to one site. It defaults to DefaultSiteInterval.
	SiteInterval time.Duration
	// Patience is how long a request waits for its payment to settle. It defaults as in gate.Config.
	Patience time.Duration
	Now      func() time.Time
	Logger   *slog.Logger
}

// A Market is one replica's use cases. Only programs and tests hold a Market, and they hand on the parts.
// It keeps none of its Config's keys, except inside Sender's signer, the facilitator and Grounds.
type Market struct {
	PublicURL string
	Treasury  chain.Address
	Policy    policy.Source
	Now       func() time.Time
	Logger    *slog.Logger

	// Who is calling.
	Keys     auth.Keys
	Sessions auth.Sessions
	Admins   auth.Admins

	// Money.
	Gas           *gas.Tariff
	Statements    *statement.Store
	Checkout      *checkout.Checkout
	ConsoleSearch offers.ConsoleSearch
	Sales         sales.Service
	Payouts       *payout.Service
	Reconciler    *payout.Reconciler
	Addresses     *payout.Follower
	// Sender is nil in a replica that cannot reach the signer.
	Sender    *sender.Sender
	Approvals *approvals.Service
	Policies  *policy.Store

	// Skills and sites.
	Catalog     *catalog.Catalog
	Submissions *review.Service
	Reviewer    *review.Reviewer
	Prices      listing.Pricer
	Purges      *purge.Service
	Search      *search.Service
	Prober      *verify.Prober
	Trust       *trust.Service
	Sites       *sites.Service
	Grounds     *grounds.Service
	Bounties    bounty.Roles

	// Reports.
	Wallets    reports.Wallets
	Earnings   reports.Earnings
	Book       reports.Book
	Costs      costs.Report
	Payments   reports.Payments
	Operations reports.Operations
	AdminLog   adminlog.Reader

	Jobs *jobs.Runner
	API  *server.API

	db          *pgxpool.Pool
	signer      *client.Client
	gasFeed     *gas.Feed
	book        payout.Book
	orderWorker approvals.Worker
}

// New checks that database, chain and treasury belong together. Jobs run only after StartJobs.
func New(ctx context.Context, config Config) (*Market, error) {
	if err := config.Chain.CheckNetwork(ctx); err != nil {
		return nil, err
	}
	m := &Market{
		PublicURL: config.PublicURL, Policy: config.Policy, Now: config.Now, Logger: config.Logger,
		db: config.DB, signer: config.Signer,
	}
	var err error
	if m.Treasury, err = m.wireStatement(ctx, config); err != nil {
		return nil, err
	}
	config.Treasury = m.Treasury
	m.wireAuth(config)
	m.wireGas(config)
	if err := m.wireCheckout(ctx, config); err != nil {
		return nil, err
	}
	if err := m.wirePayouts(ctx, config); err != nil {
		return nil, err
	}
	if err := m.storeStatement(ctx); err != nil {
		return nil, err
	}
	m.wireOrders(config)
	if err := m.wireSkills(config); err != nil {
		return nil, err
	}
	if err := m.wireJobs(config.Tick, config.Chain); err != nil {
		return nil, fmt.Errorf("set up jobs: %w", err)
	}
	m.wireReports(config)
	m.ConsoleSearch = offers.ConsoleSearch{Search: offers.Search{Index: m.Search, Policy: config.Policy}, Checkout: m.Checkout}
	m.API = m.newAPI(config)
	return m, nil
}

func (m *Market) wireAuth(config Config) {
	m.Keys = auth.Keys{DB: config.DB, Now: config.Now}
	m.Admins = auth.Admins{DB: config.DB, Now: config.Now}
	m.Sessions = auth.Sessions{
		DB: config.DB, PublicURL: config.PublicURL, ChallengeKeys: config.QuoteKeys, Signatures: config.Chain, Now: config.Now,
	}
}

func (m *Market) wireCheckout(ctx context.Context, config Config) (err error) {
	m.Sales = sales.Service{DB: config.DB, Now: config.Now}
	m.Policies = policy.NewStore(config.DB, config.Now)
	m.Addresses = &payout.Follower{DB: config.DB, Chain: config.Chain, Now: config.Now,
		Stated: func(ctx context.Context) (custody.Treasury, error) {
			return m.Statements.Treasury(ctx, config.Chain.ID())
		}}
	m.Checkout, err = checkout.New(ctx, config.DB, m.Keys, m.Gas, gate.Config{
		PublicURL: config.PublicURL, Payees: m.Addresses, Chain: config.Chain, Facilitator: config.Facilitator,
		QuoteKeys: config.QuoteKeys, Patience: config.Patience, Now: config.Now, Logger: config.Logger,
	})
	return err
}

func (m *Market) wireSkills(config Config) error {
	// The use cases queue their jobs through a client with no workers. The client that runs the jobs is made from the
	// use cases, so it cannot exist before them.
	queue, err := river.NewClient(riverpgxv5.New(config.DB), &river.Config{Logger: config.Logger})
	if err != nil {
		return fmt.Errorf("set up jobs: %w", err)
	}
	m.Search = &search.Service{DB: config.DB, Policy: config.Policy, Embedder: config.Embedder, Now: config.Now,
		Logger: config.Logger}
	m.Sites = newSites(config, m.book.ProbeSecret)
	m.Prober = newProber(m.Sites)
	m.Grounds = newGrounds(config, m.Prober)
	editor := &catalog.Editor{DB: config.DB, Policy: config.Policy, Index: m.Search, Embedder: config.Embedder, Now: config.Now}
	m.Catalog = &catalog.Catalog{DB: config.DB, Now: config.Now}
	m.Submissions = &review.Service{DB: config.DB, Policy: config.Policy, Jobs: queue, Catalog: editor, Now: config.Now}
	shelves := &products.Service{DB: config.DB, Look: m.Prober.Look, Now: config.Now}
	m.Reviewer = &review.Reviewer{DB: config.DB, Products: shelves, Catalog: editor, Prober: m.Prober,
		Reservations: bounty.Reservations{DB: config.DB}}
	m.Prices = listing.Pricer{DB: config.DB, Policy: config.Policy, Now: config.Now}
	m.Purges = &purge.Service{DB: config.DB, Submissions: m.Submissions, Now: config.Now}
	m.Trust = &trust.Service{DB: config.DB, Policy: config.Policy, Checker: m.Prober, Installations: shelves,
		Now: config.Now, Logger: config.Logger}
	m.Bounties = bounty.New(bounty.Config{
		DB: config.DB, Policy: config.Policy, Now: config.Now,
		Jobs: queue, Publisher: m.Submissions, Prober: m.Prober, Signatures: config.Chain,
	})
	return nil
}

func (m *Market) wireReports(config Config) {
	m.Wallets = reports.Wallets{DB: config.DB, Payouts: m.Payouts}
	m.Earnings = reports.Earnings{DB: config.DB}
	m.Book = reports.Book{DB: config.DB}
	m.Costs = costs.Report{DB: config.DB}
	m.Payments = reports.Payments{DB: config.DB}
	m.AdminLog = adminlog.Reader{DB: config.DB}
	m.Operations = reports.Operations{
		DB: config.DB, Chain: config.Chain, Treasury: m.Addresses, FeePayer: m.book.FeePayer,
		Checkout: m.Checkout, Payouts: m.Payouts, QueueNames: m.Jobs.QueueNames(), Now: config.Now,
	}
}

// Metrics are the market's own, for a Prometheus registry.
func (m *Market) Metrics() []prometheus.Collector {
	return []prometheus.Collector{m.Jobs.Metrics(), reports.Metrics{Operations: m.Operations, SitesCutOff: m.Trust.CutOff}}
}

// StartJobs works the queues until Stop.
func (m *Market) StartJobs(ctx context.Context) error {
	if m.Sender == nil {
		return errors.New("jobs need the signer, and the fee payer's key")
	}
	return m.Jobs.Start(ctx)
}

// Stop lets settlements finish until ctx ends, and cancels jobs. Work that is cut short is saved in the database, and
// any replica carries it on.
func (m *Market) Stop(ctx context.Context) error {
	return errors.Join(m.Checkout.Gate.Drain(ctx), m.Jobs.Stop(ctx))
}
