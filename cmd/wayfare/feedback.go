package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

func (g buyCommands) feedbackCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "feedback SKILL worked|failed",
		Short: "Tell the market whether a skill that you bought works",
		Long: `Tell the market whether a skill that you bought works.

It is free, signed by your wallet, and counts once a day. It sends the skill's
id and digest, and none of your inputs. A failure makes the market check sooner.`,
		Example: "  wayfare feedback example-com-5f0c2d7e91ab3c44 failed",
		Args:    cobra.ExactArgs(2),
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
			worked := strings.EqualFold(args[1], "worked")
			if !worked && !strings.EqualFold(args[1], "failed") {
				return usageError{fmt.Errorf("say worked or failed, not %q", args[1])}
			}
			receipt, err := g.buyer.Feedback(ctx, market, args[0], worked)
			if err != nil {
				return err
			}
			if !receipt.Counted {
				return g.term.print(receipt, fmt.Sprintf("The feedback was not counted: %q", receipt.Reason))
			}
			return g.term.print(receipt,
				fmt.Sprintf("The feedback was counted. The reliability of %s is %.2f.", args[0], receipt.Reliability))
		}),
	}
}
