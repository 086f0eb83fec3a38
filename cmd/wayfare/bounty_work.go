package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/bounty"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// workerCommands work on strangers' bounties.
type workerCommands struct {
	term    *terminal
	worker  *bounty.Worker
	connect connector
}

func (g workerCommands) takeCommand() *cobra.Command {
	return g.connect.onBounty("take", "Take the lease of a bounty's site",
		func(ctx context.Context, market api.Client, id string) error {
			lease, err := g.worker.Lease(ctx, market, id)
			if err != nil {
				return err
			}
			return g.term.print(lease, describeBounty(lease.Bounty)+plain("Next: wayfare bounty browse "+id))
		})
}

func (g workerCommands) browseCommand() *cobra.Command {
	var driving drivingFlags
	var example int
	cmd := g.connect.onBounty("browse", "Take the lease, and do a bounty's task in a browser with no logins",
		func(ctx context.Context, market api.Client, id string) error {
			demo, err := driving.demonstration(g.term)
			if err != nil {
				return err
			}
			lease, err := g.worker.Lease(ctx, market, id)
			if err != nil {
				return err
			}
			g.term.progress("%sUse example %d.", describeBounty(lease.Bounty), example)
			browsed, err := g.worker.Browse(ctx, market, id, example, demo)
			if err != nil && !errors.Is(err, teach.ErrNotLearned) {
				return err
			}
			return g.term.printBrowsed(browsed, err)
		})
	cmd.Long = cmd.Short + `.

It works as "wayfare browse" does, with the bounty's URL, intent and inputs. Do
the task with two examples, and then run "wayfare bounty deliver".`
	cmd.Example += ` --example 2 --do 'fill input[name=q] with {word}' --do 'press Enter'`
	cmd.Flags().IntVar(&example, "example", 1, "use the bounty's example number `N`")
	driving.declare(cmd)
	return cmd
}

func (g workerCommands) deliverCommand() *cobra.Command {
	return g.connect.onBounty("deliver", "Hand in what was learned, and wait for the market's check",
		func(ctx context.Context, market api.Client, id string) error {
			lease, err := g.worker.Deliver(ctx, market, id)
			if err == nil {
				err = g.term.print(lease, describeLease(lease))
			}
			if err == nil && lease.State != api.LeasePassed {
				err = exitCode(exitFailed)
			}
			return err
		})
}

func (g workerCommands) releaseCommand() *cobra.Command {
	return g.connect.onBounty("release", "Give up a lease, and leave the bounty to others",
		func(ctx context.Context, market api.Client, id string) error {
			lease, err := g.worker.Release(ctx, market, id)
			if err != nil {
				return err
			}
			return g.term.print(lease, describeLease(lease))
		})
}

func describeLease(lease api.Lease) string {
	switch {
	case lease.State == api.LeasePassed && lease.Bounty.Fit != api.FitMet:
		return fmt.Sprintf("The delivery passed. Its fee of %s is paid if the requester, or else the validators, "+
			"find that it does the task.", lease.Bounty.Fee)
	case lease.State == api.LeasePassed:
		return fmt.Sprintf("The delivery passed. %s goes to your earnings when the requester's call works, "+
			"or the requester stays silent.", lease.Bounty.Fee)
	default:
		return plain((&bounty.NotPassedError{Lease: lease}).Error())
	}
}

// A workReport is what one run of "bounty work" has done.
type workReport struct {
	Delivered []string `json:"delivered"`
	// Left says why each other bounty that was tried is left to other workers.
	Left map[string]string `json:"left"`
}

// workNarrator tells the person how the work goes.
type workNarrator struct{ term *terminal }

func (n workNarrator) Started(b api.Bounty) {
	n.term.progress("%s", plain(fmt.Sprintf("Working on %s, for %s: %q at %s", b.ID, b.Fee, b.Intent, b.Site)))
}

func (n workNarrator) Delivered(lease api.Lease) { n.term.progress("%s", describeLease(lease)) }

func (n workNarrator) Left(b api.Bounty, why error) {
	n.term.progress("%s", plain(inWords("Left %s: %v", b.ID, why)))
}

func (g workerCommands) workCommand() *cobra.Command {
	var lowest usdc.Amount
	var site string
	var rounds roundFlags
	cmd := &cobra.Command{
		Use:   "work [BOUNTY]",
		Short: "Learn and deliver bounties unattended, until stopped",
		Long: `Learn and deliver bounties unattended, until stopped.

It does the tasks that need no driver: a page whose address holds the inputs, or
a plain form. It sends nothing that could change a site, and gives up the rest.
It does not deliver a skill whose answers lack the text that the bounty expects.`,
		Example: "  wayfare bounty work --min-fee 0.05\n  wayfare bounty work " + exampleBounty,
		Args:    cobra.MaximumNArgs(1),
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
			batch := g.worker.NewBatch(market, workNarrator{g.term})
			var err error
			if len(args) == 1 {
				var history api.BountyHistory
				if history, err = market.Bounty(ctx, args[0]); err == nil {
					err = batch.Work(ctx, history.Bounty)
				}
			} else {
				err = rounds.repeat(ctx, g.term, func() error { return batch.WorkBoard(ctx, site, lowest) })
			}
			if err != nil {
				return err
			}
			done := workReport{Delivered: batch.Delivered, Left: map[string]string{}}
			for id, why := range batch.Left {
				done.Left[id] = wording.Explain(why)
			}
			return g.term.print(done, fmt.Sprintf("Delivered %d, and left %d to others.", len(done.Delivered), len(done.Left)))
		}),
	}
	cmd.Flags().Var(dollars{&lowest}, "min-fee", "pass over bounties that offer less")
	cmd.Flags().StringVar(&site, "site", "", "only this `site`'s")
	rounds.declare(cmd)
	return cmd
}

// roundFlags are those of a command that looks for work until it is stopped.
type roundFlags struct {
	once  bool
	every time.Duration
}

func (f *roundFlags) declare(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.once, "once", false, "do what is waiting now, and stop")
	cmd.Flags().DurationVar(&f.every, "every", 10*time.Second, "how often to look for more")
}

// repeat calls round until ctx is done, which is not an error. A round that fails is reported, and the next one still
// runs.
func (f *roundFlags) repeat(ctx context.Context, term *terminal, round func() error) error {
	for {
		err := round()
		if f.once {
			return err
		}
		if err != nil && ctx.Err() == nil {
			term.progress("%s", plain(wording.Explain(err)))
		}
		if pause.For(ctx, max(f.every, time.Second)) != nil {
			return nil //nolint:nilerr // See above.
		}
	}
}
