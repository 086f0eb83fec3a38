package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

func publishCommand(a *app) *cobra.Command {
	var probe, errorProbes []string
	var terms api.PublishRequest
	cmd := &cobra.Command{
		Use:   "publish SKILL",
		Short: "Offer a skill to the market, and wait for its verdict",
		Long: `Offer a skill to the market, and wait for its verdict.

The market runs the skill with the probe, so give values that anybody may see
and that have an answer. ` + "`wayfare export`" + ` shows exactly what else is sent.`,
		Example: "  wayfare publish example-com-5f0c2d7e91ab3c44 --probe word=anchor",
		Args:    cobra.ExactArgs(1),
		RunE: a.atMarket(func(ctx context.Context, v visit, args []string) error {
			var err error
			if terms.Probe, err = parseInputs(probe); err != nil {
				return err
			}
			for _, flag := range errorProbes {
				change, err := parseInputs([]string{flag})
				if err != nil {
					return err
				}
				terms.ErrorProbes = append(terms.ErrorProbes, change)
			}
			submission, err := v.agent.Publish(ctx, v.market, args[0], terms)
			if err == nil {
				err = a.print(submission, describeSubmission(submission))
			}
			if err == nil && submission.State != api.SubmissionListed {
				err = exitCode(exitFailed)
			}
			return err
		}),
	}
	cmd.Flags().StringArrayVar(&probe, "probe", nil, "a public example input, as `NAME=VALUE`; repeat for each")
	cmd.Flags().StringArrayVar(&errorProbes, "error-probe", nil, "an input that the site refuses, as `NAME=VALUE`, to confirm one of the skill's errors")
	cmd.Flags().StringVar(&terms.Replaces, "replaces", "", "the `ID` of the listed skill that this one repairs or improves")
	cmd.Flags().BoolVar(&terms.Unverified, "unverified", false, "list it even if the market cannot run it: a login, a write, or robots.txt")
	return cmd
}
