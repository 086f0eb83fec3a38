package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/commission"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// requesterCommands post bounties and decide on their deliveries.
type requesterCommands struct {
	term      *terminal
	requester *commission.Requester
	connect   connector
}

const exampleBounty = "9b1c0e5d7a3f42c8b6d1e0f2a4c6e8b0"

func bountyCommand(requester requesterCommands, board marketCommands, worker workerCommands) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bounty",
		Short: "Pay somebody to learn a site, or be paid to",
		Long: `Pay somebody to learn a site, or be paid to.

A requester posts, and then accepts, rejects or cancels. A worker takes a lease,
browses and delivers, or has "work" do all three.`,
		Example: "  wayfare bounty list\n  wayfare bounty work",
	}
	cmd.AddCommand(
		requester.postCommand(), board.bountyListCommand(), board.bountyShowCommand(),
		requester.acceptCommand(), requester.rejectCommand(), requester.cancelCommand(),
		worker.takeCommand(), worker.browseCommand(), worker.deliverCommand(), worker.releaseCommand(), worker.workCommand(),
	)
	return cmd
}

// onBounty is a command whose one argument is a bounty's id.
func (c connector) onBounty(
	name, short string, run func(ctx context.Context, market api.Client, id string) error,
) *cobra.Command {
	return &cobra.Command{
		Use: name + " BOUNTY", Short: short, Args: cobra.ExactArgs(1), Example: "  wayfare bounty " + name + " " + exampleBounty,
		RunE: c.atMarket(func(ctx context.Context, market api.Client, args []string) error {
			return run(ctx, market, args[0])
		}),
	}
}

func dummyFlags(cmd *cobra.Command, dummies, expected *[]string) {
	cmd.Flags().StringArrayVar(expected, "expect", nil,
		"public `text` that the right answer to a dummy holds; give one for each dummy, in their order")
	cmd.Flags().StringArrayVar(dummies, "dummy", nil,
		"a made-up, public input for a bounty, as `NAME=VALUE`; give five for each name")
}

// parseDummies makes the nth value of each name the nth dummy.
func parseDummies(flags []string) (dummies []map[string]string, _ error) {
	counts := map[string]int{}
	for _, flag := range flags {
		name, value, ok := strings.Cut(flag, "=")
		if !ok || name == "" {
			return nil, usageError{fmt.Errorf("--dummy takes NAME=VALUE, not %q", flag)}
		}
		if counts[name] == len(dummies) {
			dummies = append(dummies, map[string]string{})
		}
		dummies[counts[name]][name] = value
		counts[name]++
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if counts[name] != len(dummies) {
			return nil, usageError{
				fmt.Errorf("--dummy has %d values for %s, and %d for another input", counts[name], name, len(dummies)),
			}
		}
	}
	return dummies, nil
}

func (g requesterCommands) postCommand() *cobra.Command {
	var request api.BountyRequest
	var inputs, dummies []string
	var open time.Duration
	cmd := &cobra.Command{
		Use:   "post URL",
		Short: "Put a fee in escrow for whoever learns a task",
		Long: `Put a fee in escrow for whoever learns a task.

The URL, the intent and the dummies become public. Each dummy must have an answer
on the site. Your real inputs stay here: they are only used to check that none of
them is in what is sent. The URL may hold inputs, as {name}.

--expect states what the answer to each dummy must hold, such as its price, and is
public too. Without it, nobody is paid until you or the validators have looked.`,
		Example: `  wayfare bounty post https://example.com --intent "the price of a product" --fee 0.10 --input word=anchor \
    --dummy word=rope --dummy word=lamp --dummy word=sail --dummy word=oar --dummy word=chart \
    --expect 12.50 --expect 48.00 --expect 310.00 --expect 27.90 --expect 19.99`,
		Args: cobra.ExactArgs(1),
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
			own, err := parseInputs(inputs)
			if err == nil {
				request.Dummies, err = parseDummies(dummies)
			}
			if err != nil {
				return err
			}
			if open < time.Second {
				return usageError{errors.New("--open takes a time of at least a second, such as 2h")}
			}
			request.URL, request.OpenSeconds = args[0], int64(open/time.Second)
			posted, err := g.requester.Post(ctx, market, request, own)
			if err != nil {
				return err
			}
			return g.term.print(posted,
				describeBounty(posted)+plain("Once it is delivered: wayfare bounty accept "+posted.ID+" --input NAME=VALUE"))
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Intent, "intent", "", "what the task is for, without your values")
	flags.Var(dollars{&request.Fee}, "fee", "what the worker gets")
	flags.StringArrayVar(&inputs, "input", nil, "a real input, as `NAME=VALUE`, which is never sent; repeat for each")
	flags.DurationVar(&open, "open", 24*time.Hour, "how long until the fee comes back, if nothing is delivered")
	dummyFlags(cmd, &dummies, &request.Expected)
	for _, name := range []string{"intent", "fee", "input", "dummy"} {
		_ = cmd.MarkFlagRequired(name) // It has just been declared.
	}
	return cmd
}

func (g requesterCommands) acceptCommand() *cobra.Command {
	var inputs []string
	var call commission.Collect
	cmd := g.connect.onBounty("accept", "Run a delivery with your real inputs, and release the fee if it fits",
		func(ctx context.Context, market api.Client, id string) (err error) {
			if call.Inputs, err = parseInputs(inputs); err != nil {
				return err
			}
			c, err := g.requester.Collect(ctx, market, id, call)
			if err != nil {
				return err
			}
			for _, trial := range c.Trials {
				g.term.progress("%s", plain(trial.String()))
			}
			if err := g.term.printRun(c, c.Result); err != nil || call.DryRun {
				return err
			}
			if c.Skill == "" {
				g.term.progress("wayfare: the answer is empty. %s", c.Next)
				return exitCode(exitFailed)
			}
			g.term.progress("%s is installed, and the bounty is %s.", c.Skill, c.Bounty.State)
			return nil
		})
	cmd.Long = cmd.Short + `.

A delivery that met the bounty's expected answers is paid once your inputs have an
answer too. Any other only shows its answer: if that is what you asked for, call
again with --fits.`
	cmd.Example += " --input word=anchor"
	cmd.Flags().BoolVar(&call.Fits, "fits", false,
		"say that you have seen the delivery's answer, and that it is what you asked for")
	cmd.Flags().StringArrayVar(&inputs, "input", nil,
		"a real input, as `NAME=VALUE`, which goes only to the site; repeat for each")
	cmd.Flags().BoolVar(&call.Confirm, "confirm", false, "let it call another of the site's hosts than the bounty's, www and api")
	cmd.Flags().BoolVar(&call.DryRun, "dry-run", false, "show the requests, and send none")
	return cmd
}

func (g requesterCommands) rejectCommand() *cobra.Command {
	return g.connect.onBounty("reject", "Pay the rejection fee, and have validators decide who gets the bounty's",
		func(ctx context.Context, market api.Client, id string) error {
			before, err := market.Bounty(ctx, id)
			if err != nil {
				return err
			}
			cost, err := commission.Reject(ctx, market, before.Bounty)
			if err != nil {
				return err
			}
			g.term.progress("The rejection cost %s.", cost)
			return showBounty(ctx, g.term, market, id)
		})
}

func (g requesterCommands) cancelCommand() *cobra.Command {
	return g.connect.onBounty("cancel", "Take the fee back; a worker that has the lease may still deliver",
		func(ctx context.Context, market api.Client, id string) error {
			if _, err := market.CancelBounty(ctx, id); err != nil {
				return err
			}
			return showBounty(ctx, g.term, market, id)
		})
}
