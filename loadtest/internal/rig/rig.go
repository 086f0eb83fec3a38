// Package rig runs real wayfared processes behind one public URL, on a private
// database and chain, for scenarios that break them from outside. Everything
// listens on loopback, and nothing outlives Stop.
package rig

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	sol "github.com/gagliardetto/solana-go"

	"github.com/wayfare-market/wayfare/internal/sandbox"
	"github.com/wayfare-market/wayfare/internal/sandbox/chain"
	"github.com/wayfare-market/wayfare/internal/sandbox/postgres"
	"github.com/wayfare-market/wayfare/x402/solana"
)

const feePayerLamports = 100 * sol.LAMPORTS_PER_SOL

// Config describes a rig.
type Config struct {
	// Dir receives all state, and each replica's log.
	Dir string
	// Program is the path of wayfared.
	Program  string
	SlotTime time.Duration
}

// A Rig is a market of two replicas. The first settles payments itself, and
// the second through a remote facilitator.
type Rig struct {
	// URL is the market's public one.
	URL      string
	Replicas []*Replica
	Chain    *chain.Chain
	Treasury sol.PublicKey
	// Database carries the replicas' connections. DatabaseURL goes around it.
	Database    *DatabaseProxy
	DatabaseURL string

	config Config
	stops  []func()
}

// Start returns once both replicas answer.
func Start(ctx context.Context, config Config) (*Rig, error) {
	r := &Rig{config: config}
	if err := r.start(ctx); err != nil {
		r.Stop()
		return nil, fmt.Errorf("start the market: %w", err)
	}
	return r, nil
}

func (r *Rig) start(ctx context.Context) error {
	proxiedURL, err := r.startDatabase(ctx)
	if err != nil {
		return err
	}
	if r.Chain, err = chain.Start(ctx, chain.Config{Dir: r.path("chain"), SlotTime: r.config.SlotTime}); err != nil {
		return err
	}
	r.stops = append(r.stops, r.Chain.Stop)
	treasury, feePayer := sol.NewWallet().PrivateKey, sol.NewWallet().PrivateKey
	r.Treasury = treasury.PublicKey()
	rpc, err := solana.NewChain(r.Chain.URL, solana.Devnet)
	if err := errors.Join(err,
		r.Chain.Fund(ctx, r.Treasury, 0),
		r.Chain.Airdrop(ctx, feePayer.PublicKey(), feePayerLamports),
		os.WriteFile(r.path("treasury.json"), solana.FormatKey(treasury), 0o600),
		os.WriteFile(r.path("fee-payer.json"), solana.FormatKey(feePayer), 0o600),
		os.WriteFile(r.path("quote-keys"), []byte(rand.Text()+rand.Text()), 0o600),
		os.WriteFile(r.path("database-url"), []byte(proxiedURL), 0o600),
	); err != nil {
		return err
	}

	facilitator := httptest.NewServer(sandbox.FacilitatorHandler(solana.NewFacilitator(rpc, feePayer)))
	front := httptest.NewUnstartedServer(nil)
	r.stops = append(r.stops, facilitator.Close, front.Close)
	r.URL = "http://" + front.Listener.Addr().String()
	args := []string{
		"serve", "--model", "none", "--tick", "1s", "--site-interval", "10ms", "--network", "devnet", "--listen", "127.0.0.1:0",
		"--public-url", r.URL, "--rpc-url", r.Chain.URL, "--database-url-file", r.path("database-url"),
		"--treasury-key-file", r.path("treasury.json"), "--fee-payer-key-file", r.path("fee-payer.json"), "--quote-key-file", r.path("quote-keys"),
	}
	r.Replicas = []*Replica{
		{program: r.config.Program, logPath: r.path("replica-0.log"), args: args},
		{program: r.config.Program, logPath: r.path("replica-1.log"), args: slices.Concat(args, []string{"--facilitator-url", facilitator.URL})},
	}
	front.Config.Handler = newFront(r.Replicas)
	front.Start()
	for _, replica := range r.Replicas {
		r.stops = append(r.stops, replica.Kill)
		if err := replica.Start(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *Rig) startDatabase(ctx context.Context) (proxiedURL string, _ error) {
	server, err := postgres.Start(ctx, postgres.Config{Dir: r.path("postgres")})
	if err != nil {
		return "", err
	}
	r.stops, r.DatabaseURL = append(r.stops, server.Stop), server.URL
	location, err := url.Parse(server.URL)
	if err != nil {
		return "", err
	}
	if r.Database, err = NewDatabaseProxy(ctx, location.Host); err != nil {
		return "", err
	}
	r.stops, location.Host = append(r.stops, r.Database.Close), r.Database.Address()
	return location.String(), nil
}

func (r *Rig) path(name string) string { return filepath.Join(r.config.Dir, name) }

// Stop ends everything that Start began.
func (r *Rig) Stop() {
	for _, stop := range slices.Backward(r.stops) {
		stop()
	}
}
