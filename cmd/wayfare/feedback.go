package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func (g buyCommands) feedbackCommand() *cobra.Command {
	var site string
	cmd := &cobra.Command{
		Use:   "feedback SKILL worked|failed",
		Short: "Tell the market whether a skill that you bought works",
		Long: `Tell the market whether a skill that you bought works.

It is free, signed by your wallet, and counts once a day. It sends the skill's
id and digest, and none of your inputs. A failure makes the market check sooner.

With --site, the report counts only for the version of the product that the site
shows. The market is told that version, and not the site.`,
		Example: "  wayfare feedback example-com-5f0c2d7e91ab3c44 failed",
		Args:    cobra.ExactArgs(2),
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
			worked := strings.EqualFold(args[1], "worked")
			if !worked && !strings.EqualFold(args[1], "failed") {
				return usageError{fmt.Errorf("say worked or failed, not %q", args[1])}
			}
			report, err := g.reportOn(ctx, site, worked)
			if err != nil {
				return err
			}
			receipt, err := g.buyer.Feedback(ctx, market, args[0], report)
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
	cmd.Flags().StringVar(&site, "site", "", "it ran on the other installation at this `ORIGIN`")
	return cmd
}

func (g buyCommands) reportOn(ctx context.Context, site string, worked bool) (api.Feedback, error) {
	report := api.Feedback{Worked: &worked, Elsewhere: site != ""}
	if site == "" {
		return report, nil
	}
	base, err := library.Site{Address: site}.Base()
	if err != nil {
		return report, err
	}
	seen, err := g.runner.Look(ctx, base, library.Source{})
	report.ProductVersion = seen.Version
	return report, err
}
