package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/pricing"
)

func (g marketCommands) priceCommand() *cobra.Command {
	var cursor string
	cmd := &cobra.Command{
		Use:     "price SKILL",
		Short:   "Explain a skill's price term by term, with its history; no wallet is needed",
		Example: "  wayfare price example-com-5f0c2d7e91ab3c44",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if marketURL() == "" {
				return errNoMarket
			}
			page, err := api.Client{URL: marketURL()}.Price(cmd.Context(), args[0], cursor)
			if err != nil {
				return err
			}
			return g.term.print(page, plainLines(describePrice(page))+nextPage(page.Next))
		},
	}
	cursorFlag(cmd, &cursor)
	return cmd
}

func describePrice(page api.PricePage) []string {
	p, e, r := page.Price, page.Price.Evidence, page.Rediscovery
	standing := string(page.State)
	if !page.State.ForSale() {
		standing += ", and not for sale"
	}
	lines := []string{
		fmt.Sprintf("%s costs %s under policy %d. It is %s.", page.Skill, p.Amount, p.Policy, standing),
		"",
		fmt.Sprintf("%s + %s × these five, rounded down:", p.Range.Lowest, p.Range.Highest-p.Range.Lowest),
		fmt.Sprintf("  saving       %-8s  rediscovery %s, over %s", p.Saving, e.Rediscovery, pricing.MaxRediscovery),
		fmt.Sprintf("  confidence   %-8s  passes that count: %d", p.Confidence, e.Passes),
		fmt.Sprintf("  freshness    %-8s  days since the last pass: %d", p.Freshness, e.DaysSincePass),
		fmt.Sprintf("  reliability  %-8s  from checks and feedback", p.Reliability),
		fmt.Sprintf("  demand       %-8s  buyers in 30 days: %d", p.Demand, e.Buyers),
		"",
		fmt.Sprintf("Rediscovery is an estimate: latency %s + compute %s + tokens %s + retries %s, kept from %s to %s.",
			r.Latency, r.Compute, r.Tokens, r.Retry, pricing.MinRediscovery, pricing.MaxRediscovery),
		"",
	}
	const row = "%-20v  %-9v  %-6v  %-11v  %-6v  %-4v  %-11v  %v"
	lines = append(lines, fmt.Sprintf(row, "SINCE", "PRICE", "POLICY", "REDISCOVERY", "PASSES", "DAYS", "RELIABILITY", "BUYERS"))
	for _, old := range page.History {
		e := old.Evidence
		lines = append(lines, fmt.Sprintf(row, old.At.UTC().Format(time.RFC3339), old.Amount, old.Policy, e.Rediscovery,
			e.Passes, e.DaysSincePass, old.Reliability, e.Buyers))
	}
	return lines
}
