package main

import (
	"context"

	"github.com/spf13/cobra"
)

func consoleCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "console",
		Short: "Print a link that signs your wallet in to the market's web console",
		Long: `Print a link that signs your wallet in to the market's web console.

It is free, and works once. Whoever opens it is signed in as you, so do not pass it on.`,
		Example: "  WAYFARE_MARKET=https://market.example wayfare console",
		Args:    cobra.NoArgs,
		RunE: a.atMarket(func(ctx context.Context, v visit, _ []string) error {
			link, err := v.market.ConsoleLink(ctx)
			if err != nil {
				return err
			}
			a.progress("This link works once, until %s.", toTheMinute(link.ExpiresAt))
			return a.print(link, plain(link.URL))
		}),
	}
}
