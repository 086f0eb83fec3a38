package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

type allowedList struct {
	Origins map[string]usdc.Amount `json:"origins"`
}

type feesPaid struct {
	Paid usdc.Amount `json:"paid"`
	Owed usdc.Amount `json:"owed"`
}

func (g walletCommands) walletFeeCommands() []*cobra.Command {
	return []*cobra.Command{
		{
			Use: "pay-fees", Short: "Pay the site fees that earlier runs still owe", Args: cobra.NoArgs,
			Example: "  wayfare wallet pay-fees",
			RunE:    func(cmd *cobra.Command, _ []string) error { return g.payFees(cmd.Context()) },
		},
		{
			Use: "allow [ORIGIN DOLLARS]", Short: "Let a site charge up to this much for a request, whatever the market lists",
			Long: `Let a site charge up to this much for a request, whatever the market lists,
and to any wallet. The caps still hold. 0 takes it back, and with no arguments
the allowed sites are listed.`,
			Example: "  wayfare wallet allow https://example.com 0.005",
			Args: func(_ *cobra.Command, args []string) error {
				if len(args) != 0 && len(args) != 2 {
					return errors.New("give an origin and the most that one request may cost")
				}
				return nil
			},
			RunE: func(_ *cobra.Command, args []string) error { return g.allowOrigin(args) },
		},
	}
}

func (g walletCommands) payFees(ctx context.Context) error {
	paid, err := g.fees.PayOwed(ctx)
	owed, unread := g.fees.Owed()
	if err = errors.Join(err, unread); err != nil {
		return advise(fmt.Errorf("paid %s, and %s is still owed: %w", paid, owed.Total(), err))
	}
	return g.term.print(feesPaid{paid, owed.Total()}, fmt.Sprintf("Paid %s, and %s is owed.", paid, owed.Total()))
}

func (g walletCommands) allowOrigin(args []string) error {
	if len(args) > 0 {
		most, err := amountArgument(args[1])
		if err != nil {
			return err
		}
		if err := g.purse.AllowOrigin(args[0], most); err != nil {
			return err
		}
	}
	allowed, err := g.purse.AllowedOrigins()
	if err != nil {
		return err
	}
	rows := []string{"ORIGIN\tMOST FOR A REQUEST"}
	for _, origin := range slices.Sorted(maps.Keys(allowed)) {
		rows = append(rows, origin+"\t"+allowed[origin].String())
	}
	return g.term.print(allowedList{allowed}, table(rows))
}
