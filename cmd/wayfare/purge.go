package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

func (g marketCommands) purgeCommand() *cobra.Command {
	var request api.PurgeRequest
	cmd := &cobra.Command{
		Use:   "purge [SKILL]",
		Short: "Erase what you published from the market, for good",
		Long: `Erase what you published from the market, for good.

It erases all your versions and submissions of the skill, or those that you name,
and says what else still holds the same content. Your local copy stays.

Copies that buyers already have cannot be called back. If it held a password, a
key or any other secret, change that secret now.`,
		Example: `  wayfare purge example-com-5f0c2d7e91ab3c44 --dry-run
  wayfare purge example-com-5f0c2d7e91ab3c44 --version 2
  wayfare purge --submission 3f9c0a6d1b7e42c58d03e6f1a9b2c4d7`,
		Args: cobra.MaximumNArgs(1),
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
			if request.Skill = append(args, "")[0]; (request.Skill == "") == (request.Submission == "") {
				return usageError{errors.New("give either a skill's id at the market, or --submission")}
			}
			purge, err := market.Purge(ctx, request)
			if err != nil {
				return err
			}
			return g.term.print(purge, plainLines(purge.Report(func(kept api.Copy) string {
				switch {
				case kept.Contributor != market.Wallet.Address():
					return "It is another wallet's: ask the market's operator to purge it."
				case kept.Version > 0:
					return fmt.Sprintf("To purge it too: wayfare purge %s --version %d", kept.Skill, kept.Version)
				default:
					return "To purge it too: wayfare purge --submission " + kept.Submission
				}
			})))
		}),
	}
	cmd.Flags().IntSliceVar(&request.Versions, "version", nil, "only version `N`; repeat for more")
	cmd.Flags().StringVar(&request.Submission, "submission", "", "the submission with this `ID`, and any version that it became")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "say what would be erased and kept, and erase nothing")
	return cmd
}
