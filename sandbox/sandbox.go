// Package sandbox runs a whole market from one folder: a real database, a real
// chain with test money, and the same market that serves in production. It
// listens on loopback only, and one sandbox at a time uses a folder.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/wayfare-market/wayfare/custody/signerd"
	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/gas"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/search/embedding"
	"github.com/wayfare-market/wayfare/marketplace/server/ingress"
	"github.com/wayfare-market/wayfare/migrations"
	"github.com/wayfare-market/wayfare/replica"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// Config says where a sandbox lives.
type Config struct {
	Dir     string
	Listen  string
	Model   embedding.Config
	NoModel bool
	// RealFees has the market charge as in production, with SOL at $200. Otherwise gas is free.
	RealFees bool
	Progress io.Writer
	Logger   *slog.Logger
}

// limits are wide, since all of a sandbox's callers have one address.
var limits = ingress.Limits{Rate: 5000, MaxRequests: 8192}

// ReadyFile appears once the sandbox answers, and goes when it stops.
const ReadyFile = "sandbox.json"

const realCoinPrice = 200 * usdc.Dollar

// firstPolicy is the default policy with short waits.
func firstPolicy() policy.Policy {
	p := policy.Default()
	p.HoldSeconds = 2
	p.Bounties.UnstakeSeconds = 60
	return p
}

// Errors that the user can mend by another setting. The caller knows what that setting is called.
var (
	ErrNotLoopback  = errors.New("a sandbox listens on loopback only, since it gives money away and runs loopback sites")
	ErrAddressInUse = errors.New("is in use")
	ErrRunning      = errors.New("a sandbox is already running")
	ErrNoSandbox    = errors.New("holds no sandbox")
)

// Run serves until ctx ends, and then stops everything that it started.
func Run(ctx context.Context, config Config) error {
	if !netguard.IsLoopbackURL("http://" + config.Listen) {
		return ErrNotLoopback
	}
	unlock, err := lock(config.Dir)
	if err != nil {
		return err
	}
	defer unlock()
	ready := filepath.Join(config.Dir, ReadyFile)
	// A sandbox that was killed left its file behind.
	_ = os.Remove(ready)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", config.Listen)
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("%s %w", config.Listen, ErrAddressInUse)
	}
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()

	b, err := startBackends(ctx, config.Dir, config.Progress)
	if err != nil {
		return err
	}
	defer b.stop()
	marketConfig, err := prepare(ctx, config, b)
	if err != nil {
		return err
	}
	if model := openModel(ctx, config); model != nil {
		defer model.Close()
		marketConfig.Embedder = model
	}

	host, _, _ := net.SplitHostPort(config.Listen)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	marketConfig.PublicURL = "http://" + net.JoinHostPort(host, port)
	signer, err := startSigner(ctx, config.Dir, &marketConfig)
	if err != nil {
		return err
	}
	defer func() { _ = signer.Stop() }() // Its state is on the disk already.
	m, err := marketplace.New(ctx, marketConfig)
	if err != nil {
		return err
	}
	urls := api.Sandbox{
		MarketURL: marketConfig.PublicURL, RPCURL: b.chain.URL, FacilitatorURL: marketConfig.PublicURL + facilitatorPath,
	}
	routes := sandboxRoutes(urls, b.chain)
	routes[facilitatorPath+"/"] = http.StripPrefix(facilitatorPath, FacilitatorHandler(marketConfig.Facilitator))

	// The listener already queues connections, so callers may come at once.
	defer func() { _ = os.Remove(ready) }()
	if err := writeJSON(ready, urls); err != nil {
		return err
	}
	_, _ = fmt.Fprintf(config.Progress, "The sandbox is ready at %s\n", urls.MarketURL)
	ctx, cancel := b.watch(ctx)
	defer cancel()
	serving := replica.Config{Public: listener, Jobs: true, Limits: limits, Extra: routes}
	if err := replica.Run(ctx, m, serving); !errors.Is(context.Cause(ctx), errBackendEnded) {
		return err
	}
	return context.Cause(ctx)
}

// SignerFolder is the folder of the signer, inside a sandbox's own.
const SignerFolder = "signer"

// startSigner starts the signer inside this process, and puts it in market.
func startSigner(ctx context.Context, dir string, market *marketplace.Config) (*signerd.Local, error) {
	k, err := loadKeys(dir)
	if err != nil {
		return nil, err
	}
	signer, err := signerd.StartLocal(ctx, signerd.LocalConfig{
		Folder: signerd.Folder(filepath.Join(dir, SignerFolder)), Network: market.Chain, Key: k.Treasury,
		Market: market.PublicURL, Now: market.Now, Logger: market.Logger,
	})
	if err != nil {
		return nil, fmt.Errorf("start the signer: %w", err)
	}
	market.Signer, market.SignerIdentity = signer.Client, signer.Identity()
	return signer, nil
}

// openModel returns nil if the sandbox must do without one.
func openModel(ctx context.Context, config Config) embedding.Model {
	if config.NoModel {
		return nil
	}
	config.Model.Progress = config.Progress
	model, err := embedding.Open(ctx, config.Model)
	if err != nil && ctx.Err() == nil {
		_, _ = fmt.Fprintf(config.Progress, "Search will match words only, since the embedding model is missing: %v\n", err)
	}
	return model
}

// prepare migrates the database, and gives the market's keys what they need on the chain.
func prepare(ctx context.Context, config Config, b *backends) (marketplace.Config, error) {
	if err := migrations.Up(ctx, b.DB); err != nil {
		return marketplace.Config{}, err
	}
	stored := policy.NewStore(b.DB, time.Now)
	if err := stored.Seed(ctx, firstPolicy()); err != nil {
		return marketplace.Config{}, err
	}
	var coin usdc.Amount
	if config.RealFees {
		coin = realCoinPrice
	}
	if err := (gas.Store{DB: b.DB, Now: time.Now}).Pin(ctx, solana.Devnet.ID, coin); err != nil {
		return marketplace.Config{}, err
	}
	k, err := loadKeys(config.Dir)
	if err != nil {
		return marketplace.Config{}, err
	}
	chain, err := solana.NewChain(b.RPCURL, solana.Devnet)
	if err != nil {
		return marketplace.Config{}, err
	}
	const feePayerLamports = 1000e9
	if err := errors.Join(b.chain.Fund(ctx, k.Treasury.Address(), 0),
		b.chain.Airdrop(ctx, k.FeePayer.Address(), feePayerLamports)); err != nil {
		return marketplace.Config{}, fmt.Errorf("fund the market's keys: %w", err)
	}
	return marketplace.Config{
		DB: b.DB, Chain: chain, Facilitator: solana.NewFacilitator(chain, k.FeePayer),
		FeePayer: k.FeePayer, QuoteKeys: [][]byte{k.Quote},
		// Each use derives a key of its own from this secret, and a sandbox never replaces it.
		GroundKeys: [][]byte{k.Quote},
		Policy:     stored, Tick: time.Second, SiteInterval: 10 * time.Millisecond, Now: time.Now, Logger: config.Logger,
	}, nil
}
