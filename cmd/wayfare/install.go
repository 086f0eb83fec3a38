package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/buy"
	"github.com/wayfare-market/wayfare/agent/run"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
)

// buyCommands buy skills and report on them.
type buyCommands struct {
	term    *terminal
	buyer   *buy.Buyer
	connect connector
	runner  *run.Runner
}

func (g buyCommands) installCommand() *cobra.Command {
	var want buy.Purchase
	var maxPrice usdc.Amount
	cmd := &cobra.Command{
		Use:   "install SKILL",
		Short: "Buy and install a skill from the market, by its id",
		Long: `Buy and install a skill from the market, by its id.

There is no search fee, and nothing is run. The wallet's caps apply. A skill that
the wallet owns costs nothing, and one that is installed is left as it is. If it is
paid by transfer, and not from a balance, the network charge is added to its price.`,
		Example: `  wayfare install example-com-5f0c2d7e91ab3c44
  wayfare install example-com-5f0c2d7e91ab3c44 --max-price 0.02`,
		Args: cobra.ExactArgs(1),
	}
	cmd.RunE = g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
		if want.Skill = args[0]; cmd.Flags().Changed("max-price") {
			want.MaxPrice = &maxPrice
		}
		done, err := g.buyer.Install(ctx, market, want)
		switch {
		case errors.Is(err, buy.ErrUnverified):
			next := advice.Textf("Add --confirm --max-price %s to buy it.",
				strings.TrimPrefix(done.Candidate.Price.String(), "$"))
			result := replay.Result{
				Status: replay.InputRequired, Code: replay.CodeConfirmRequired, Reason: err.Error(), Next: next,
			}
			return g.term.printRun(result, result)
		case err != nil:
			return err
		}
		outcome := fmt.Sprintf("Installed %s for %s.", want.Skill, done.Paid)
		if done.AlreadyInstalled {
			outcome = want.Skill + " is already installed."
		}
		return g.term.print(done, outcome+"\nRun it with: "+nextCommand(done.Candidate))
	})
	cmd.Flags().Var(dollars{&maxPrice}, "max-price", "buy nothing if the skill costs more than this")
	cmd.Flags().BoolVar(&want.Confirm, "confirm", false, "buy also a skill that the market could not verify")
	return cmd
}
