package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func bountyTakeCommand(a *app) *cobra.Command {
	return a.onBounty("take", "Take the lease of a bounty's site", func(ctx context.Context, v visit, id string) error {
		lease, err := v.agent.TakeBounty(ctx, v.market, id)
		if err != nil {
			return err
		}
		return a.print(lease, describeBounty(lease.Bounty)+plain("Next: wayfare bounty browse "+id))
	})
}

func bountyBrowseCommand(a *app) *cobra.Command {
	var driving drivingFlags
	var example int
	cmd := a.onBounty("browse", "Take the lease, and do a bounty's task in a browser with no logins", func(ctx context.Context, v visit, id string) error {
		visit, err := driving.visit(a)
		if err != nil {
			return err
		}
		lease, err := v.agent.TakeBounty(ctx, v.market, id)
		if err != nil {
			return err
		}
		a.progress("%sUse example %d.", describeBounty(lease.Bounty), example)
		browsed, err := v.agent.BrowseBounty(ctx, v.market, id, example, visit)
		if err != nil && !errors.Is(err, agent.ErrNotLearned) {
			return err
		}
		return a.printBrowsed(browsed, err)
	})
	cmd.Long = cmd.Short + `.

It works as "wayfare browse" does, with the bounty's URL, intent and inputs. Do
the task with two examples, and then run "wayfare bounty deliver".`
	cmd.Example += ` --example 2 --do 'fill input[name=q] with {word}' --do 'press Enter'`
	cmd.Flags().IntVar(&example, "example", 1, "use the bounty's example number `N`")
	driving.declare(cmd)
	return cmd
}

func bountyDeliverCommand(a *app) *cobra.Command {
	return a.onBounty("deliver", "Hand in what was learned, and wait for the market's check", func(ctx context.Context, v visit, id string) error {
		lease, err := v.agent.DeliverBounty(ctx, v.market, id)
		if err == nil {
			err = a.print(lease, describeLease(lease))
		}
		if err == nil && lease.State != api.LeasePassed {
			err = exitCode(exitFailed)
		}
		return err
	})
}

func bountyReleaseCommand(a *app) *cobra.Command {
	return a.onBounty("release", "Give up a lease, and leave the bounty to others", func(ctx context.Context, v visit, id string) error {
		lease, err := v.agent.ReleaseBounty(ctx, v.market, id)
		if err != nil {
			return err
		}
		return a.print(lease, describeLease(lease))
	})
}

func describeLease(lease api.Lease) string {
	switch {
	case lease.State == api.LeasePassed && lease.Bounty.Fit != api.FitMet:
		return fmt.Sprintf("The delivery passed. Its fee of %s is paid if the requester, or else the validators, find that it does the task.", lease.Bounty.Fee)
	case lease.State == api.LeasePassed:
		return fmt.Sprintf("The delivery passed. %s goes to your earnings when the requester's call works, or the requester stays silent.", lease.Bounty.Fee)
	case lease.Reason != "":
		return plain("The delivery did not pass: " + lease.Reason)
	default:
		return plain(fmt.Sprintf("The lease is %s.", lease.State))
	}
}

// A shift is what one run of "bounty work" has done.
type shift struct {
	Delivered []string `json:"delivered"`
	// Left says why each other bounty that was tried is left to others.
	Left map[string]string `json:"left"`
	// misses counts, by site, the leases in a row that came to nothing.
	misses map[string]int
}

// siteMisses keeps one site's impossible bounties from having the market make this worker wait.
const siteMisses = 2

func bountyWorkCommand(a *app) *cobra.Command {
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
		RunE: a.atMarket(func(ctx context.Context, v visit, args []string) error {
			done := shift{Delivered: []string{}, Left: map[string]string{}, misses: map[string]int{}}
			var err error
			if len(args) == 1 {
				var history api.BountyHistory
				if history, err = v.market.Bounty(ctx, args[0]); err == nil {
					err = a.workOn(ctx, v, history.Bounty, &done)
				}
			} else {
				err = rounds.repeat(ctx, a, func() error { return a.workBoard(ctx, v, site, lowest, &done) })
			}
			if err != nil {
				return err
			}
			return a.print(done, fmt.Sprintf("Delivered %d, and left %d to others.", len(done.Delivered), len(done.Left)))
		}),
	}
	cmd.Flags().Var(dollars{&lowest}, "min-fee", "pass over bounties that offer less")
	cmd.Flags().StringVar(&site, "site", "", "only this `site`'s")
	rounds.declare(cmd)
	return cmd
}

// workBoard takes the best paid of each page first.
func (a *app) workBoard(ctx context.Context, v visit, site string, lowest usdc.Amount, done *shift) error {
	for q := (api.BountyQuery{State: api.BountyOpen, Site: site}); ; {
		page, err := v.market.Bounties(ctx, q)
		if err != nil {
			return err
		}
		slices.SortStableFunc(page.Bounties, func(a, b api.Bounty) int { return cmp.Compare(b.Fee, a.Fee) })
		for _, b := range page.Bounties {
			if b.Fee < lowest || b.SiteLeased || done.Left[b.ID] != "" || done.misses[b.Site] >= siteMisses {
				continue
			}
			err := a.workOn(ctx, v, b, done)
			if api.CodeOf(err) == api.RateLimited || ctx.Err() != nil {
				return err
			} else if err != nil {
				a.progress("%s", plain(inWords("Left %s: %v", b.ID, err)))
			}
		}
		if q.Cursor = page.Next; q.Cursor == "" {
			return nil
		}
	}
}

func (a *app) workOn(ctx context.Context, v visit, b api.Bounty, done *shift) error {
	a.progress("%s", plain(fmt.Sprintf("Working on %s, for %s: %q at %s", b.ID, b.Fee, b.Intent, b.Site)))
	lease, err := v.agent.WorkBounty(ctx, v.market, b)
	if err == nil && lease.State != api.LeasePassed {
		err = errors.New(describeLease(lease))
	}
	problem, refused := errors.AsType[*api.Problem](err)
	switch {
	case err == nil:
		done.Delivered, done.misses[b.Site] = append(done.Delivered, b.ID), 0
		a.progress("%s", describeLease(lease))
	case lease.State != "":
		done.Left[b.ID] = wording.Explain(err)
		done.misses[b.Site]++
	// One that the market would not lease just now is worth another try.
	case !refused || problem.Code == api.Forbidden:
		done.Left[b.ID] = wording.Explain(err)
	}
	return err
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

// repeat outlasts a round that fails. Being stopped is its ordinary end.
func (f *roundFlags) repeat(ctx context.Context, a *app, round func() error) error {
	for {
		err := round()
		if f.once {
			return err
		}
		if err != nil && ctx.Err() == nil {
			a.progress("%s", plain(wording.Explain(err)))
		}
		if pause.For(ctx, max(f.every, time.Second)) != nil {
			return nil //nolint:nilerr // See above.
		}
	}
}
