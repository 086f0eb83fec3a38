// Package rig runs real wayfared processes behind one public URL, on a private
// database and chain, for scenarios that break them from outside. Everything
// listens on loopback, and nothing outlives Stop.
package rig

import (
	"cmp"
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

	"github.com/wayfare-market/wayfare/sandbox"
	sandboxchain "github.com/wayfare-market/wayfare/sandbox/chain"
	"github.com/wayfare-market/wayfare/sandbox/postgres"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

const feePayerLamports = 100 * solana.LamportsPerSOL

// Config describes a rig.
type Config struct {
	// Dir receives all state, and each replica's log.
	Dir string
	// Program is the path of wayfared.
	Program  string
	SlotTime time.Duration
	// Replicas is 2 by default. Flags are added to each replica's command line.
	Replicas int
	Flags    []string
	// SignerFlags are added to `wayfared signer init`.
	SignerFlags []string
	// Production puts nginx before the replicas, and gives them the database itself, with fsync on.
	Production bool
	// RealCharges leaves the market as a new one is in production: with the default policy, and no gas price.
	RealCharges bool
	// Standby adds a synchronous standby database to a production rig.
	Standby bool
}

// A Rig is a market. Its second replica settles through a remote facilitator, and any other by itself.
type Rig struct {
	// URL is the market's public URL.
	URL      string
	Replicas []*Replica
	Signer   *Signer
	Chain    *sandboxchain.Chain
	Treasury chain.Address
	FeePayer chain.Address
	// Database carries the replicas' connections, except in production. DatabaseURL goes around it.
	Database         *DatabaseProxy
	DatabaseURL      string
	Primary, Standby *postgres.Server

	config Config
	stops  []func()
}

// Start returns once every replica answers.
func Start(ctx context.Context, config Config) (*Rig, error) {
	r := &Rig{config: config}
	if err := r.start(ctx); err != nil {
		r.Stop()
		return nil, fmt.Errorf("start the market: %w", err)
	}
	return r, nil
}

func (r *Rig) start(ctx context.Context) error {
	replicasURL, err := r.startDatabase(ctx)
	if err != nil {
		return err
	}
	if err := r.fixCharges(ctx); err != nil {
		return err
	}
	if r.Chain, err = sandboxchain.Start(ctx, sandboxchain.Config{Dir: r.path("chain"), SlotTime: r.config.SlotTime}); err != nil {
		return err
	}
	r.stops = append(r.stops, r.Chain.Stop)
	treasury, feePayer := solana.NewKey(), solana.NewKey()
	r.Treasury, r.FeePayer = treasury.Address(), feePayer.Address()
	rpc, err := solana.NewChain(r.Chain.URL, solana.Devnet)
	if err := errors.Join(err,
		r.Chain.Fund(ctx, r.Treasury, 0),
		r.Chain.Airdrop(ctx, feePayer.Address(), feePayerLamports),
		os.WriteFile(r.path("fee-payer.json"), solana.FormatKey(feePayer), 0o600),
		os.WriteFile(r.path("quote-keys"), []byte(rand.Text()+rand.Text()), 0o600),
		os.WriteFile(r.path("database-url"), []byte(replicasURL), 0o600),
	); err != nil {
		return err
	}

	facilitator := httptest.NewServer(sandbox.FacilitatorHandler(solana.NewFacilitator(rpc, feePayer)))
	front := httptest.NewUnstartedServer(nil)
	r.stops = append(r.stops, facilitator.Close, front.Close)
	r.URL = "http://" + front.Listener.Addr().String()
	if err := r.startSigner(ctx, treasury); err != nil {
		return err
	}
	args := []string{
		"serve", "--model", "none", "--rate", "100000", "--max-requests", "8192", "--tick", "1s",
		"--site-interval", "10ms", "--network", "devnet", "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0",
		"--public-url", r.URL, "--rpc-url", r.Chain.URL, "--database-url-file", r.path("database-url"),
		"--signer-url", r.Signer.URL, "--signer-token-file", r.Signer.TokenFile, "--signer-identity", r.Signer.Identity.String(),
		"--fee-payer-key-file", r.path("fee-payer.json"),
		"--quote-key-file", r.path("quote-keys"),
	}
	for i := range cmp.Or(r.config.Replicas, 2) {
		replica := &Replica{daemon: daemon{
			program: r.config.Program, logPath: r.path(fmt.Sprintf("replica-%d.log", i)), args: slices.Concat(args, r.config.Flags),
		}}
		if i == 1 {
			replica.args = append(replica.args, "--facilitator-url", facilitator.URL)
		}
		r.Replicas, r.stops = append(r.Replicas, replica), append(r.stops, replica.Kill)
		if err := replica.Start(ctx); err != nil {
			return err
		}
	}
	if r.config.Production {
		// The built-in load balancer only reserved the port, which nginx now takes.
		front.Close()
		return r.startNginx(ctx, front.Listener.Addr().String())
	}
	front.Config.Handler = newFront(r.Replicas)
	front.Start()
	return nil
}

func (r *Rig) startDatabase(ctx context.Context) (replicasURL string, err error) {
	if r.Primary, err = postgres.Start(ctx, postgres.Config{Dir: r.path("postgres"), Durable: r.config.Production}); err != nil {
		return "", err
	}
	r.stops, r.DatabaseURL = append(r.stops, r.Primary.Stop), r.Primary.URL
	location, err := url.Parse(r.Primary.URL)
	switch {
	case err != nil:
		return "", err
	case r.config.Standby:
		if r.Standby, err = r.Primary.StartStandby(ctx, r.path("standby")); err != nil {
			return "", err
		}
		r.stops = append(r.stops, r.Standby.Stop)
		standby, err := url.Parse(r.Standby.URL)
		if err != nil {
			return "", err
		}
		location.Host += "," + standby.Host
		location.RawQuery += "&target_session_attrs=read-write"
	case !r.config.Production:
		if r.Database, err = NewDatabaseProxy(ctx, location.Host); err != nil {
			return "", err
		}
		r.stops, location.Host = append(r.stops, r.Database.Close), r.Database.Address()
	}
	return location.String(), nil
}

func (r *Rig) path(name string) string { return filepath.Join(r.config.Dir, name) }

// Stop ends everything that Start began.
func (r *Rig) Stop() {
	for _, stop := range slices.Backward(r.stops) {
		stop()
	}
}
