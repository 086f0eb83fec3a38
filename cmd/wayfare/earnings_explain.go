package main

import (
	"context"
	"fmt"

	"github.com/shopspring/decimal"
	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

func (g marketCommands) explainSaleCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "explain SALE",
		Short:   "Explain your part of a sale, down to the lines that earned it",
		Example: "  wayfare earnings explain 3f9c0a6d1b7e42c58d03e6f1a9b2c4d7",
		Args:    cobra.ExactArgs(1),
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
			e, err := market.ExplainSale(ctx, args[0])
			if err != nil {
				return err
			}
			return g.term.print(e, describeSale(e))
		}),
	}
}

func describeSale(e api.SaleExplanation) string {
	percent := func(bps int64) string { return decimal.New(bps, -2).String() + "%" }
	text := plainLines([]string{
		fmt.Sprintf("%s sold for %s on %s. Your part is %s, %s.", e.Skill, e.Price, toTheMinute(e.SoldAt), e.Amount,
			saleState(e.Sale)),
		fmt.Sprintf("Policy %d gave %s to contributors, %s to maintainers, %s to infrastructure, and the rest to the reserve.",
			e.Policy, percent(e.Rates.ContributorsBPS), percent(e.Rates.MaintainersBPS), percent(e.Rates.InfrastructureBPS)),
	})
	if s := e.Contributor; s != nil {
		if s.BPS > e.Rates.ContributorsBPS {
			text += "There was no recent repair, so the maintainers' share went to the contributors too.\n"
		}
		text += fmt.Sprintf("\nAs a contributor: %s of the price is %s, and your deltas are %s out of %s, which makes %s.\n",
			percent(s.BPS), s.Pool, inPoints(s.Weight), inPoints(s.OutOf), s.Amount) + describeEarnedLines(e)
	}
	if s := e.Maintainer; s != nil {
		text += fmt.Sprintf("\nAs a maintainer: %s of the price is %s, and you made %d of %d repairs, which makes %s.\n",
			percent(s.BPS), s.Pool, s.Weight, s.OutOf, s.Amount)
		for _, repair := range e.Repairs {
			text += fmt.Sprintf("  Version %d, %s\n", repair.Version, toTheMinute(repair.At))
		}
	}
	return text
}

func describeEarnedLines(e api.SaleExplanation) string {
	if len(e.Lines) == 0 {
		return "  No line was credited, so the author of the version earned alone.\n"
	}
	rows, route := []string{"  POINTS\tDISSIMILARITY\tDELTA\tVERSION\tLINE"}, ""
	for _, l := range e.Lines {
		if l.Route != route {
			route, rows = l.Route, append(rows, "\t\t\t\t"+plain(l.Route))
		}
		line := plain(l.Line)
		if l.Route != "" {
			line = "  " + line
		}
		if l.Skill != e.Skill {
			line += " (in " + plain(l.Skill) + ")"
		}
		rows = append(rows,
			fmt.Sprintf("  %d\t%.3f\t%s\t%d\t%s", l.Points, l.Dissimilarity, inPoints(int64(l.Delta)), l.Version, line))
	}
	return table(rows)
}

// inPoints shows thousandths exactly.
func inPoints(delta int64) string { return decimal.New(delta, -3).String() }
