package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

func publishCommand(a *app) *cobra.Command {
	var probe []string
	cmd := &cobra.Command{
		Use:   "publish SKILL",
		Short: "Offer a skill to the market, and wait for its verdict",
		Long: `Offer a skill to the market, and wait for its verdict.

The market runs the skill with the probe, so give values that anybody may see
and that have an answer. ` + "`wayfare export`" + ` shows exactly what else is sent.`,
		Example: "  wayfare publish example-com-5f0c2d7e91ab3c44 --probe word=anchor",
		Args:    cobra.ExactArgs(1),
		RunE: a.atMarket(func(ctx context.Context, v visit, args []string) error {
			inputs, err := parseInputs(probe)
			if err != nil {
				return err
			}
			submission, err := v.agent.Publish(ctx, v.market, args[0], inputs)
			if err != nil {
				return err
			}
			if submission.State == api.SubmissionListed && submission.Listing != nil {
				return a.print(submission, fmt.Sprintf("%s is listed at %s.", args[0], submission.Listing.Price))
			}
			if err := a.print(submission, fmt.Sprintf("%s was rejected: %q", args[0], submission.Reason)); err != nil {
				return err
			}
			return exitCode(exitFailed)
		}),
	}
	cmd.Flags().StringArrayVar(&probe, "probe", nil, "a public example input, as `NAME=VALUE`; repeat for each")
	return cmd
}
