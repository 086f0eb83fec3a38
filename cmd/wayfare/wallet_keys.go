package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func (g marketCommands) keysCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "keys", Short: "List the API keys that can spend the wallet's balance", Args: cobra.NoArgs,
		Example: "  wayfare wallet keys",
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, _ []string) error {
			return g.term.printKeys(market.Keys(ctx))
		}),
	}
	request := api.KeyRequest{PerCallCap: 5 * usdc.Cent, DailyCap: usdc.Dollar}
	create := &cobra.Command{
		Use: "create NAME", Short: "Make an API key, and print its secret once", Args: cobra.ExactArgs(1),
		Example: "  wayfare wallet keys create nightly-job",
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
			request.Name = args[0]
			key, err := market.CreateKey(ctx, request)
			if err != nil {
				return err
			}
			g.term.progress("Key %s is made. Send its secret as `Authorization: Bearer SECRET`; "+
				"it cannot be shown again.", key.ID)
			return g.term.print(key, key.Secret)
		}),
	}
	create.Flags().Var(dollars{&request.PerCallCap}, "per-call-cap", "the most that the key may spend on one call")
	create.Flags().Var(dollars{&request.DailyCap}, "daily-cap", "the most that the key may spend in a UTC day")
	cmd.AddCommand(create, &cobra.Command{
		Use: "revoke ID", Short: "End an API key", Args: cobra.ExactArgs(1),
		Example: "  wayfare wallet keys revoke 3f9c0a6d1b7e42c58d03e6f1a9b2c4d7",
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
			return g.term.printKeys(market.RevokeKey(ctx, args[0]))
		}),
	})
	return cmd
}

func (t *terminal) printKeys(keys api.Keys, err error) error {
	if err != nil {
		return err
	}
	rows := []string{"ID\tNAME\tPER CALL\tPER DAY\tSPENT TODAY"}
	for _, k := range keys.Keys {
		rows = append(rows, fmt.Sprintf("%s\t%q\t%s\t%s\t%s", k.ID, k.Name, k.PerCallCap, k.DailyCap, k.SpentToday))
	}
	return t.print(keys, table(rows))
}
