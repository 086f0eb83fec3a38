package main

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/payout"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/replica"
)

func serveCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run one replica of a market, on your own database and a real chain",
		Long: `Run one replica of a market, on your own database and a real chain.

Each flag can also be set in the environment: --public-url is WAYFARED_PUBLIC_URL.`,
		Args: cobra.NoArgs,
	}
	flags := addServeFlags(cmd)
	markSettings(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		s, err := flags.read(a.stderr)
		if err != nil {
			return err
		}
		return a.serve(cmd.Context(), s)
	}
	return cmd
}

func (a *app) serve(ctx context.Context, s serveSettings) (err error) {
	for _, l := range []struct {
		flag, address string
		listener      *net.Listener
	}{{"listen", s.listen, &s.replica.Public}, {"metrics-listen", s.metricsListen, &s.replica.Private}} {
		if l.address == "" {
			continue
		}
		if *l.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", l.address); err != nil {
			return fmt.Errorf("%w: choose another address with --%s", err, l.flag)
		}
		defer (*l.listener).Close()
	}
	if s.market.DB, err = openMigrated(ctx, s.databaseURL); err != nil {
		return err
	}
	defer s.market.DB.Close()
	s.market.Policy = policy.NewStore(s.market.DB, s.market.Now)
	model, err := s.model.open(ctx, a.stderr)
	if err != nil {
		return fmt.Errorf("%w; with --model none, search matches words only", err)
	}
	if model != nil {
		defer model.Close()
		s.market.Embedder = model
	}
	m, err := marketplace.New(ctx, s.market)
	if errors.Is(err, payout.ErrNoTreasuryAccount) {
		mint := s.market.Chain.Network().USDC
		return fmt.Errorf("%w: open it with `spl-token create-account %s --owner ADDRESS`, "+
			"for the address in `wayfared signer status`", err, mint)
	}
	if err != nil {
		return err
	}
	statement, err := m.Statements.Current(ctx)
	if err != nil {
		return err
	}
	if statement.Market != m.PublicURL {
		return fmt.Errorf("the signer is that of %s, which is not --public-url: if the market has moved, "+
			"run `wayfared signer serve --public-url %s`, and start a worker first", statement.Market, m.PublicURL)
	}
	return replica.Run(ctx, m, s.replica)
}
