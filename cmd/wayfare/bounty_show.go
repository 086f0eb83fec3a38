package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

func (g marketCommands) bountyListCommand() *cobra.Command {
	var q api.BountyQuery
	var mine bool
	cmd := &cobra.Command{
		Use: "list", Short: "List the open bounties, or your own", Args: cobra.NoArgs,
		Example: "  wayfare bounty list\n  wayfare bounty list --mine --state delivered",
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, _ []string) error {
			list := market.Bounties
			if mine {
				list = market.OwnBounties
			} else if q.State == "" {
				q.State = api.BountyOpen
			}
			page, err := list(ctx, q)
			if err != nil {
				return err
			}
			if len(page.Bounties) == 0 {
				return g.term.print(page, "There are no such bounties.")
			}
			rows := []string{"BOUNTY\tSTATE\tFEE\tDEADLINE\tSITE\tINTENT"}
			for _, b := range page.Bounties {
				rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%q", plain(b.ID), plain(string(b.State)), b.Fee,
					toTheMinute(b.Deadline), plain(b.Site), b.Intent))
			}
			return g.term.print(page, table(rows)+nextPage(page.Next))
		}),
	}
	cmd.Flags().BoolVar(&mine, "mine", false, "those that this wallet posted, or is the worker of")
	cmd.Flags().StringVar((*string)(&q.State), "state", "", fmt.Sprintf("only those in this `state`: %v", api.BountyStates()))
	cmd.Flags().StringVar(&q.Site, "site", "", "only this `site`'s")
	cursorFlag(cmd, &q.Cursor)
	return cmd
}

func (g marketCommands) bountyShowCommand() *cobra.Command {
	return g.connect.onBounty("show", "Show a bounty and its history",
		func(ctx context.Context, market api.Client, id string) error {
			return showBounty(ctx, g.term, market, id)
		})
}

func showBounty(ctx context.Context, term *terminal, market api.Client, id string) error {
	history, err := market.Bounty(ctx, id)
	if err != nil {
		return err
	}
	var rows []string
	for _, event := range history.Events {
		rows = append(rows, toTheMinute(event.At)+"\t"+plain(string(event.State))+"\t"+plain(event.Note))
	}
	for _, verdict := range history.Verdicts {
		rows = append(rows, "Verdict\t"+verdictWord(verdict.Works)+"\t"+plain(verdict.Validator))
	}
	return term.print(history, describeBounty(history.Bounty)+"\n"+table(rows))
}

func verdictWord(works *bool) string {
	switch {
	case works == nil:
		return "none"
	case *works:
		return "works"
	default:
		return "fails"
	}
}

func describeBounty(b api.Bounty) string {
	state := string(b.State)
	if b.DueAt != nil && b.State != api.BountyPaid {
		state += ", until " + toTheMinute(*b.DueAt)
	}
	rows := []string{
		"Bounty\t" + plain(b.ID), "State\t" + plain(state), fmt.Sprintf("Fee\t%s; a rejection costs %s", b.Fee, b.RejectionFee),
		"URL\t" + plain(b.URL), fmt.Sprintf("Intent\t%q", b.Intent),
	}
	for i, example := range b.Examples {
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(example)) {
			pairs = append(pairs, fmt.Sprintf("%s=%q", plain(name), example[name]))
		}
		if i < len(b.Expected) {
			pairs = append(pairs, fmt.Sprintf("must give %q", b.Expected[i]))
		}
		rows = append(rows, fmt.Sprintf("Example %d\t%s", i+1, strings.Join(pairs, " ")))
	}
	if b.Fit != "" && b.State != api.BountyPaid && b.State != api.BountyRefunded {
		rows = append(rows, "Fit\t"+b.Fit.Meaning())
	}
	if b.Skill != "" {
		rows = append(rows, "Listed as\t"+plain(b.Skill))
	}
	return table(rows)
}
