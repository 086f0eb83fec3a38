package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent"
)

func validatorCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validator",
		Short: "Stake, and be paid to judge disputed bounties",
		Long: `Stake, and be paid to judge disputed bounties.

A validator replays a disputed delivery with a hidden input, and signs what it saw.
Where no expected answer settles a case, the validator reads the answer and judges.
An admin can take the whole stake for a false verdict. With no command, this shows
your stake and your cases.`,
		Example: "  wayfare validator stake 1\n  wayfare validator attest",
		Args:    cobra.NoArgs,
		RunE:    a.atMarket(a.showValidator),
	}
	cmd.AddCommand(&cobra.Command{
		Use: "stake DOLLARS", Short: "Add to your stake; you judge no bounty whose fee is above it", Example: "  wayfare validator stake 1", Args: cobra.ExactArgs(1),
		RunE: a.atMarket(func(ctx context.Context, v visit, args []string) error {
			amount, err := amountArgument(args[0])
			if err == nil {
				_, err = v.market.Stake(ctx, amount)
			}
			if err != nil {
				return err
			}
			return a.showValidator(ctx, v, nil)
		}),
	}, attestCommand(a), judgeCommand(a), &cobra.Command{
		Use: "unstake", Short: "Stop being drawn, and have the stake back after a delay", Example: "  wayfare validator unstake", Args: cobra.NoArgs,
		RunE: a.atMarket(func(ctx context.Context, v visit, _ []string) error {
			if _, err := v.market.Unstake(ctx); err != nil {
				return err
			}
			return a.showValidator(ctx, v, nil)
		}),
	})
	return cmd
}

func (a *app) showValidator(ctx context.Context, v visit, _ []string) error {
	own, err := v.market.Validator(ctx)
	if err != nil {
		return err
	}
	rows := []string{"Stake\t" + own.Stake.String()}
	if own.ReturnsAt != nil {
		rows = append(rows, "Returns\tto your balance, no sooner than "+toTheMinute(*own.ReturnsAt))
	}
	for _, c := range own.Cases {
		rows = append(rows, "Case\t"+plain(c.Bounty)+", due "+toTheMinute(c.DueAt))
	}
	return a.print(own, table(rows))
}

func attestCommand(a *app) *cobra.Command {
	var rounds roundFlags
	cmd := &cobra.Command{
		Use: "attest", Short: "Replay the cases that you were drawn for and sign verdicts, until stopped", Args: cobra.NoArgs,
		Example: "  wayfare validator attest\n  wayfare validator attest --once",
		RunE: a.atMarket(func(ctx context.Context, v visit, _ []string) error {
			signed, toJudge := []agent.Finding{}, []string{}
			if err := rounds.repeat(ctx, a, func() error {
				own, err := v.market.Validator(ctx)
				for _, c := range own.Cases {
					if slices.Contains(toJudge, c.Bounty) {
						continue
					}
					finding, failure := v.agent.Attest(ctx, v.market, c)
					if err = errors.Join(err, failure); finding.Works != nil {
						signed = append(signed, finding)
					}
					a.progress("%s", plain(fmt.Sprintf("Verdict on %s: %s. %s", c.Bounty, verdictWord(finding.Works), finding.Reason)))
					if finding.NeedsLook {
						toJudge = append(toJudge, c.Bounty)
						a.progress("%s", plain("Look at it with: wayfare validator judge "+c.Bounty))
					}
				}
				return err
			}); err != nil {
				return err
			}
			return a.print(struct {
				Verdicts []agent.Finding `json:"verdicts"`
				ToJudge  []string        `json:"to_judge,omitempty"`
			}{signed, toJudge}, fmt.Sprintf("Verdicts signed: %d.", len(signed)))
		}),
	}
	rounds.declare(cmd)
	return cmd
}
