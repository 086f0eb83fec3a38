package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// A siteReport is a claim with what it has brought in.
type siteReport struct {
	api.Claim
	Income api.SiteIncome `json:"takings"`
}

func (g marketCommands) siteShowCommand() *cobra.Command {
	var days int
	cmd := &cobra.Command{
		Use:     "show [SITE]",
		Short:   "Show a site's claim, fees, runs and income, or all of your claims",
		Example: "  wayfare site show\n  wayfare site show example.com",
		Args:    cobra.MaximumNArgs(1),
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) (err error) {
			if len(args) == 0 {
				return g.showClaims(ctx, market)
			}
			var report siteReport
			if report.Claim, err = market.AsSiteOwner().Claim(ctx, args[0]); err != nil {
				return err
			}
			if report.Income, err = market.AsSiteOwner().SiteIncome(ctx, args[0], days); err != nil {
				return err
			}
			return g.term.print(report, plainLines(append(describeClaim(report.Claim), describeIncome(report.Income, days)...)))
		}),
	}
	cmd.Flags().IntVar(&days, "days", 30, "how many days to count, today included")
	return cmd
}

func (g marketCommands) showClaims(ctx context.Context, market api.Client) error {
	all, err := market.AsSiteOwner().Claims(ctx)
	if err != nil {
		return err
	}
	if len(all.Claims) == 0 {
		return g.term.print(all, "This wallet has proven no site. Start with `wayfare site claim SITE`.")
	}
	var lines []string
	for _, claim := range all.Claims {
		lines = append(append(lines, describeClaim(claim)...), "")
	}
	return g.term.print(all, plainLines(lines[:len(lines)-1]))
}

func proofPlace(proof api.Proof) string {
	if proof.Method == "dns" {
		return "a TXT record on " + proof.Location
	}
	return "a text file at " + proof.Location
}

func describeClaim(c api.Claim) (lines []string) {
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	when := func(at time.Time) string { return at.UTC().Format(time.RFC3339) }
	switch {
	case c.State == api.ClaimProven && c.NextCheckAt != nil:
		say("%s is proven. Leave the proof in place: the next check is at %s.", c.Scope, when(*c.NextCheckAt))
	case c.State == api.ClaimWaiting && c.Change != nil:
		say("The proof of %s was found, but another wallet has a claim. Leave the proof in place, "+
			"and this one takes over at %s.", c.Scope, when(c.Change.At))
	case c.State == api.ClaimLapsed:
		say("The claim of %s has lapsed, and its fees are stopped.", c.Scope)
	default:
		say("%s is not proven for this wallet.", c.Scope)
	}
	if c.Problem != nil {
		say("At the last check, %s.", c.Problem.Detail)
	}
	if c.State == api.ClaimUnproven || c.State == api.ClaimLapsed {
		say("Publish this line as %s, then run `wayfare site verify %s`:", proofPlace(c.Proof), c.Scope)
		lines = append(lines, "", "  "+c.Proof.Line)
	}
	if c.State == api.ClaimUnproven || c.State == api.ClaimWaiting {
		return lines
	}
	if c.Change != nil {
		say("WARNING: the wallet %s takes over at %s. If it is not yours, remove its proof.", c.Change.Wallet, when(c.Change.At))
	}
	if c.Outranked {
		say("The claim of all of %s sets this origin's terms, so those below have no effect.", c.Site)
	}
	if c.Delisted {
		say("It is delisted: its skills are not found, sold, published or probed.")
	}
	say("Fee: %s", perRun(c.Fee))
	for _, id := range slices.Sorted(maps.Keys(c.SkillFees)) {
		say("  %s: %s", id, perRun(c.SkillFees[id]))
	}
	return lines
}

func perRun(fee usdc.Amount) string {
	if fee == 0 {
		return "none"
	}
	return fee.String() + " a run"
}

func describeIncome(income api.SiteIncome, days int) []string {
	const row = "%-8v  %-12v  %v"
	lines := []string{
		"", fmt.Sprintf("Days: %d. Paid runs: %d. Income: %s, apart from what your proxy took.", days, income.Runs,
			income.Income),
	}
	if income.Runs == 0 {
		return lines
	}
	lines = append(lines, "", fmt.Sprintf(row, "RUNS", "INCOME", "DAY"))
	for _, day := range income.Days {
		lines = append(lines, fmt.Sprintf(row, day.Runs, day.Income, day.Day))
	}
	lines = append(lines, "", fmt.Sprintf(row, "RUNS", "INCOME", "SKILL"))
	for _, s := range income.Skills {
		lines = append(lines, fmt.Sprintf(row, s.Runs, s.Income, s.Skill+"  "+s.Name))
	}
	return lines
}
