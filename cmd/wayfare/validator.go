package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/bounty"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// validatorCommands stake, and judge disputed bounties.
type validatorCommands struct {
	term      *terminal
	validator *bounty.Validator
	connect   connector
}

func (g validatorCommands) validatorCommand() *cobra.Command {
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
		RunE:    g.connect.atMarket(g.showValidator),
	}
	cmd.AddCommand(&cobra.Command{
		Use: "stake DOLLARS", Short: "Add to your stake; you judge no bounty whose fee is above it",
		Example: "  wayfare validator stake 1", Args: cobra.ExactArgs(1),
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
			amount, err := amountArgument(args[0])
			if err == nil {
				_, err = market.AsValidator().Stake(ctx, amount)
			}
			if err != nil {
				return err
			}
			return g.showValidator(ctx, market, nil)
		}),
	}, g.attestCommand(), g.judgeCommand(), &cobra.Command{
		Use: "unstake", Short: "Stop being drawn, and have the stake back after a delay",
		Example: "  wayfare validator unstake", Args: cobra.NoArgs,
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, _ []string) error {
			if _, err := market.AsValidator().Unstake(ctx); err != nil {
				return err
			}
			return g.showValidator(ctx, market, nil)
		}),
	})
	return cmd
}

func (g validatorCommands) showValidator(ctx context.Context, market api.Client, _ []string) error {
	own, err := market.AsValidator().Validator(ctx)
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
	return g.term.print(own, table(rows))
}

func (g validatorCommands) attestCommand() *cobra.Command {
	var rounds roundFlags
	cmd := &cobra.Command{
		Use: "attest", Short: "Replay the cases that you were drawn for and sign verdicts, until stopped", Args: cobra.NoArgs,
		Example: "  wayfare validator attest\n  wayfare validator attest --once",
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, _ []string) error {
			done := bounty.Attestations{Signed: []bounty.Finding{}}
			round := func() error { return g.validator.AttestCases(ctx, market, &done, g.narrateFinding) }
			if err := rounds.repeat(ctx, g.term, round); err != nil {
				return err
			}
			return g.term.print(done, fmt.Sprintf("Verdicts signed: %d.", len(done.Signed)))
		}),
	}
	rounds.declare(cmd)
	return cmd
}

func (g validatorCommands) narrateFinding(f bounty.Finding) {
	g.term.progress("%s", plain(fmt.Sprintf("Verdict on %s: %s. %s", f.Bounty, verdictWord(f.Works), f.Reason)))
	if f.NeedsLook {
		g.term.progress("%s", plain("Look at it with: wayfare validator judge "+f.Bounty))
	}
}
