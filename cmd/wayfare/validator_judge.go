package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/bounty"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func (g validatorCommands) judgeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "judge BOUNTY [works|fails]",
		Short: "Look at a case's answers, or sign your own verdict on it",
		Long: `Look at a case's answers, or sign your own verdict on it.

With no verdict, this replays the delivery and shows its answers beside the task.
Say "works" if they are what the intent asks for, and "fails" if they are not.
Judge by the intent: the requester's expected text may be wrong or out of date.`,
		Example: "  wayfare validator judge " + exampleBounty + "\n  wayfare validator judge " + exampleBounty + " fails",
		Args:    cobra.RangeArgs(1, 2),
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
			if len(args) == 2 && args[1] != "works" && args[1] != "fails" {
				return usageError{fmt.Errorf("a verdict is works or fails, not %q", args[1])}
			}
			own, err := market.AsValidator().Validator(ctx)
			if err != nil {
				return err
			}
			at := slices.IndexFunc(own.Cases, func(c api.Case) bool { return c.Bounty == args[0] })
			if at < 0 {
				return errors.New("no such case waits for your verdict; `wayfare validator` lists those that do")
			}
			if len(args) == 1 {
				return g.showCase(ctx, market, own.Cases[at])
			}
			works := args[1] == "works"
			if err := g.validator.SignVerdict(ctx, market, own.Cases[at],
				api.Attestation{Works: works, Looked: true}); err != nil {
				return err
			}
			return g.term.print(bounty.Finding{Bounty: args[0], Works: &works}, "You have signed that the skill "+args[1]+".")
		}),
	}
}

func (g validatorCommands) showCase(ctx context.Context, market api.Client, c api.Case) error {
	replayed, err := bounty.ReplayCase(ctx, market.URL, c)
	if err != nil {
		return err
	}
	lines := []string{fmt.Sprintf("The task: %q", c.Intent), c.Fit.Meaning()}
	for _, trial := range c.Trials {
		lines = append(lines, trial.String())
	}
	if len(replayed.Answer) > 0 {
		lines = append(lines, fmt.Sprintf("Replayed now with %v: %s", c.Inputs, replayed.Answer))
	} else {
		lines = append(lines, "Replayed now, it has no answer: "+replayed.Reason)
	}
	lines = append(lines, "Next: wayfare validator judge "+c.Bounty+" works|fails")
	return g.term.print(struct {
		api.Case
		Replay bounty.Finding `json:"replay"`
	}{c, replayed}, plainLines(lines))
}
