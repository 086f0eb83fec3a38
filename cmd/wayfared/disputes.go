package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/bounty"
)

func bounties(market backends) bounty.Roles {
	return bounty.New(bounty.Config{DB: market.DB, Policy: policies(market), Now: time.Now})
}

func disputesCommand(a *app) *cobra.Command {
	const public = "; anybody may read the reason"
	cmd := &cobra.Command{Use: "disputes", Short: "Decide the bounties that validators could not, and slash false verdicts"}
	cmd.AddCommand(
		listDisputesCommand(a),
		a.withBackends(&cobra.Command{Use: "show BOUNTY",
			Short: "Print a dispute as JSON, with its skill, answers and verdicts", Args: cobra.ExactArgs(1)},
			func(ctx context.Context, market backends, args []string) error {
				dispute, err := bounties(market).Admins.Dispute(ctx, args[0])
				if err != nil {
					return err
				}
				return a.printJSON(dispute)
			}),
		a.loggedCommand("pay BOUNTY", "Give a referred bounty's fee to its worker"+public, a.decide(api.BountyPaid)),
		a.loggedCommand("refund BOUNTY", "Give a referred bounty's fee back to its requester"+public, a.decide(api.BountyRefunded)),
		a.loggedCommand("slash BOUNTY VALIDATOR", "Move a validator's whole stake into the reserve"+public, a.slash),
	)
	return cmd
}

func listDisputesCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the bounties whose delivery is or was in dispute, newest first",
		Args: cobra.NoArgs}
	var q api.BountyQuery
	cmd.Flags().StringVar((*string)(&q.State), "state", "", "only those in this `state`; referred ones wait for you")
	cmd.Flags().StringVar(&q.Cursor, "cursor", "", "the `cursor` that the page before gave")
	return a.withBackends(cmd, func(ctx context.Context, market backends, _ []string) error {
		page, err := bounties(market).Board.Disputes(ctx, q)
		if err != nil {
			return err
		}
		rows := []string{"BOUNTY\tSTATE\tFEE\tSITE\tINTENT"}
		for _, b := range page.Bounties {
			rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%q", b.ID, b.State, b.Fee, b.Site, b.Intent))
		}
		return a.print(page, aligned(rows)+more(page.Next))
	})
}

func (a *app) decide(outcome api.BountyState) loggedAction {
	return func(ctx context.Context, market backends, args []string, by adminlog.By) error {
		b, err := bounties(market).Admins.Decide(ctx, args[0], outcome, by)
		if err != nil {
			return err
		}
		return a.print(b, fmt.Sprintf("The fee of %s is %s.", b.Fee, b.State))
	}
}

func (a *app) slash(ctx context.Context, market backends, args []string, by adminlog.By) error {
	validator, err := accounts.ParseWallet(args[1])
	if err != nil {
		return err
	}
	b, err := bounties(market).Admins.Slash(ctx, args[0], validator, by)
	if err != nil {
		return err
	}
	return a.print(b, "The stake is in the reserve.")
}
