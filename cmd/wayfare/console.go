package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

func (g marketCommands) consoleCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "console",
		Short: "Print a link that signs your wallet in to the market's web console",
		Long: `Print a link that signs your wallet in to the market's web console.

It is free, and works once. Whoever opens it is signed in as you, so do not pass it on.`,
		Example: "  WAYFARE_MARKET=https://market.example wayfare console",
		Args:    cobra.NoArgs,
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, _ []string) error {
			link, err := market.ConsoleLink(ctx)
			if err != nil {
				return err
			}
			g.term.progress("This link works once, until %s.", toTheMinute(link.ExpiresAt))
			return g.term.print(link, plain(link.URL))
		}),
	}
}
