package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/savings"
)

// savingsCommands show what skills have saved.
type savingsCommands struct {
	term    *terminal
	savings *savings.Tally
}

func (g savingsCommands) savingsCommand() *cobra.Command {
	var reset bool
	cmd := &cobra.Command{
		Use:     "savings",
		Short:   "Show the money and time that skills have saved over a browser",
		Example: "  wayfare savings",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if reset {
				if err := g.savings.Reset(); err != nil {
					return err
				}
			}
			s, err := g.savings.Total()
			if err != nil {
				return err
			}
			return g.term.print(s.Report(), describeSavings(s))
		},
	}
	cmd.Flags().BoolVar(&reset, "reset", false, "start the total again from nothing")
	return cmd
}

func describeSavings(s savings.Total) string {
	if s.Since.IsZero() {
		return "Nothing has been run or bought yet."
	}
	took := func(ms float64) time.Duration {
		return time.Duration(ms * float64(time.Millisecond)).Round(time.Millisecond)
	}
	return fmt.Sprintf(`Saved since %s, by estimate: %s and %s

Measured
  runs          %d succeeded, %d did not
  searches      %d for %s, of which %d for %s led to no skill
  installs      %s
  site fees     %s
  time          %s
Estimated, with each successful run as one task in a browser
  browser cost  %s
  browser time  %s

The cost of recording your own skills is not counted.`,
		s.Since.Format(time.DateOnly), s.MoneySaved(), took(s.MSSaved()), s.Runs, s.FailedRuns, s.Searches, s.SearchFees,
		s.WastedSearches, s.WastedFees,
		s.InstallFees, s.SiteFees, took(s.SpentMS), s.EstimatedBrowserCost, took(s.EstimatedBrowserMS))
}
