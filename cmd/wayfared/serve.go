package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/internal/market"
	"github.com/wayfare-market/wayfare/internal/market/policy"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/migrations"
	"github.com/wayfare-market/wayfare/web"
	"github.com/wayfare-market/wayfare/x402/solana"
)

type serveSettings struct {
	listen, publicURL, network                     string
	database, rpc, facilitator                     *secretURL
	treasuryKeyFile, feePayerKeyFile, quoteKeyFile string
	model                                          *modelFlags
	tick, siteInterval                             time.Duration
}

func serveCommand(a *app) *cobra.Command {
	var s serveSettings
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run one replica of a market, on your own database and a real chain",
		Long: `Run one replica of a market, on your own database and a real chain.

Each flag can also be set in the environment: --public-url is WAYFARED_PUBLIC_URL.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), s) },
	}
	flags := cmd.Flags()
	flags.StringVar(&s.listen, "listen", "127.0.0.1:8402", "the `address` to serve on")
	flags.StringVar(&s.publicURL, "public-url", "", "the `URL` at which callers reach the market")
	flags.StringVar(&s.network, "network", "", "mainnet or devnet")
	s.database = addSecretURL(cmd, "database-url", "the `URL` of a PostgreSQL with pgvector")
	s.rpc = addSecretURL(cmd, "rpc-url", "the `URL` of a Solana RPC that keeps history")
	s.facilitator = addSecretURL(cmd, "facilitator-url", "the `URL` of an x402 facilitator, in place of settling with the fee payer's key")
	flags.StringVar(&s.treasuryKeyFile, "treasury-key-file", "", "the keypair `file` of the wallet that holds the market's USDC")
	flags.StringVar(&s.feePayerKeyFile, "fee-payer-key-file", "", "the keypair `file` of the wallet that pays network fees in SOL")
	flags.StringVar(&s.quoteKeyFile, "quote-key-file", "", "a `file` of secrets, one a line and 32 bytes or more; the first signs quotes")
	s.model = addModelFlags(cmd)
	flags.DurationVar(&s.tick, "tick", 30*time.Second, "how often open payments are resolved and due payouts sent")
	flags.DurationVar(&s.siteInterval, "site-interval", market.DefaultSiteInterval, "the time between two requests to one site, across all replicas")
	return cmd
}

func (a *app) serve(ctx context.Context, s serveSettings) error {
	config, databaseURL, err := s.config()
	if err != nil {
		return err
	}
	config.Logger = a.logger(slog.LevelInfo)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.listen)
	if err != nil {
		return fmt.Errorf("%w: choose another address with --listen", err)
	}
	defer listener.Close()
	if config.DB, err = market.Connect(ctx, databaseURL); err != nil {
		return err
	}
	defer config.DB.Close()
	if err := migrations.Up(ctx, config.DB); err != nil {
		return err
	}
	stored := policy.NewStore(config.DB, config.Now)
	if err := stored.Seed(ctx, policy.Default()); err != nil {
		return err
	}
	config.Policy = stored
	model, err := s.model.open(ctx, a.stderr)
	if err != nil {
		return fmt.Errorf("%w; with --model none, search matches words only", err)
	}
	if model != nil {
		defer model.Close()
		config.Embedder = model
	}
	m, err := market.New(ctx, config)
	if err != nil {
		return err
	}
	config.Logger.InfoContext(ctx, "serving", "address", listener.Addr().String(), "treasury", config.Treasury.PublicKey().String())
	return m.Serve(ctx, listener, web.New(m, marketplace.New(m)))
}

// config reports every setting that is missing or wrong at once, and makes no request.
func (s serveSettings) config() (_ market.Config, databaseURL string, _ error) {
	config := market.Config{PublicURL: s.publicURL, Tick: s.tick, SiteInterval: s.siteInterval, Now: time.Now}
	problems := []error{required("public-url", s.publicURL)}
	note := func(err error) bool {
		problems = append(problems, err)
		return err == nil
	}
	databaseURL, err := s.database.read()
	note(err)
	config.Treasury, err = readKey("treasury-key-file", s.treasuryKeyFile)
	note(err)
	quoteKeys, err := readSetting("quote-key-file", s.quoteKeyFile)
	note(err)
	for line := range strings.Lines(quoteKeys) {
		if key := strings.TrimSpace(line); key != "" {
			config.QuoteKeys = append(config.QuoteKeys, []byte(key))
		}
	}
	_, err = s.model.source()
	note(err)
	if s.siteInterval <= 0 || s.siteInterval > 5*time.Second {
		note(errors.New("--site-interval must be above 0 and at most 5s, or a probe would run out of time between its requests"))
	}
	if s.tick < time.Second {
		note(errors.New("--tick must be at least 1s"))
	}

	network, err := solana.NetworkNamed(s.network)
	if note(required("network", s.network)) {
		note(err)
	}
	if rpcURL, err := s.rpc.read(); note(err) {
		config.Chain, err = solana.NewChain(rpcURL, network)
		note(err)
	}

	// With a remote facilitator, only payouts cost the market fees, and the treasury can pay those.
	config.FeePayer = config.Treasury
	if s.feePayerKeyFile != "" || !s.facilitator.given() {
		config.FeePayer, err = readKey("fee-payer-key-file", s.feePayerKeyFile)
		note(err)
	}
	if s.facilitator.given() {
		if url, err := s.facilitator.read(); note(err) {
			config.Facilitator, err = solana.RemoteFacilitator(url)
			note(err)
		}
	}
	if err := errors.Join(problems...); err != nil {
		return config, "", err
	}
	if config.Facilitator == nil {
		// The fee payer signs transactions that strangers wrote.
		if config.FeePayer.PublicKey() == config.Treasury.PublicKey() {
			return config, "", errors.New("the fee payer's key must not be the treasury's")
		}
		config.Facilitator = solana.NewFacilitator(config.Chain, config.FeePayer)
	}
	return config, databaseURL, nil
}
