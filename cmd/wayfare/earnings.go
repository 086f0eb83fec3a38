package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

func (g marketCommands) earningsCommand() *cobra.Command {
	var cursor string
	cmd := &cobra.Command{
		Use:     "earnings",
		Short:   "Show what you have earned: held, due and paid, by skill",
		Example: "  wayfare earnings\n  wayfare earnings sales\n  wayfare earnings explain SALE\n  wayfare earnings payouts",
		Args:    cobra.NoArgs,
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, _ []string) error {
			summary, err := market.Earnings(ctx, cursor)
			if err != nil {
				return err
			}
			report := earningsReport{Earnings: summary}
			if terms, err := api.QuotePayout(ctx, market, 0); err == nil {
				report.Payout = &terms
			}
			return g.term.print(report, describeEarnings(report))
		}),
	}
	cursorFlag(cmd, &cursor)
	cmd.AddCommand(g.salesCommand(), g.explainSaleCommand(), g.earningsPayoutsCommand())
	return cmd
}

type earningsReport struct {
	api.Earnings
	// Payout is absent when the market cannot give it.
	Payout *api.PayoutTerms `json:"payout_terms,omitempty"`
}

func describeEarnings(e earningsReport) string {
	text := table([]string{
		fmt.Sprintf("Held\t%s\tuntil each sale's hold ends", e.Held),
		fmt.Sprintf("Due\t%s\tto spend or withdraw", e.Due),
		fmt.Sprintf("Sending\t%s\tin payouts that are not final yet", e.Sending),
		fmt.Sprintf("Paid\t%s\tsee `wayfare earnings payouts`", e.Paid),
		fmt.Sprintf("Spent\t%s\ton your own purchases", e.Spent),
	})
	if e.NotFromSales > 0 {
		text += fmt.Sprintf("%s of this came from other things than installs, such as site fees.\n", e.NotFromSales)
	}
	if e.Payout != nil {
		text += fmt.Sprintf("Next payout: %s. Withdrawing costs %s.\n", describeNextPayout(*e.Payout), describeCharges(*e.Payout))
	}
	if len(e.Skills) == 0 {
		return text + "\nYou have shared in no sale yet."
	}
	rows := []string{"SKILL\tNAME\tSALES\tHELD\tDUE OR SENDING\tPAID OR SPENT\tREFUNDED"}
	for _, s := range e.Skills {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%d\t%s\t%s\t%s\t%s", plain(s.Skill), plain(s.Name), s.Sales, s.Held,
			s.DueOrSending, s.PaidOrSpent, s.Refunded))
	}
	return text + "\n" + table(rows) + nextPage(e.Next)
}

func (g marketCommands) salesCommand() *cobra.Command {
	var cursor string
	cmd := &cobra.Command{
		Use:     "sales [SKILL]",
		Short:   "List the sales that you shared in, and when each hold ends",
		Example: "  wayfare earnings sales\n  wayfare earnings sales example-com-5f0c2d7e91ab3c44",
		Args:    cobra.MaximumNArgs(1),
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
			page, err := market.Sales(ctx, append(args, "")[0], cursor)
			if err != nil {
				return err
			}
			rows := []string{"SALE\tSOLD\tSKILL\tPRICE\tYOURS\tSTATE"}
			for _, s := range page.Sales {
				rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%s", plain(s.ID), toTheMinute(s.SoldAt),
					plain(s.Skill), s.Price, s.Amount, saleState(s)))
			}
			return g.term.print(page, table(rows)+nextPage(page.Next))
		}),
	}
	cursorFlag(cmd, &cursor)
	return cmd
}

func saleState(s api.Sale) string {
	switch {
	case s.State != api.SaleHeld:
		return plain(string(s.State))
	case s.HoldEndsAt == nil:
		return "held, to be refunded"
	default:
		return "held until " + toTheMinute(*s.HoldEndsAt)
	}
}

func toTheMinute(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

func (g marketCommands) earningsPayoutsCommand() *cobra.Command {
	var cursor string
	cmd := &cobra.Command{
		Use:     "payouts",
		Short:   "List the payouts of your earnings, with their transactions",
		Example: "  wayfare earnings payouts",
		Args:    cobra.NoArgs,
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, _ []string) error {
			page, err := market.EarningsPayouts(ctx, cursor)
			if err != nil {
				return err
			}
			rows := []string{"BEGUN\tAMOUNT\tOF IT EARNINGS\tCHARGES\tSTATE\tTRANSACTION OR REASON"}
			for _, p := range page.Payouts {
				detail := p.Transaction
				if p.State == api.PayoutReturned {
					detail = p.Reason
				}
				rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%s", toTheMinute(p.CreatedAt), p.Amount, p.Earnings,
					p.Charges, plain(string(p.State)), plain(detail)))
			}
			return g.term.print(page, table(rows)+nextPage(page.Next))
		}),
	}
	cursorFlag(cmd, &cursor)
	return cmd
}
