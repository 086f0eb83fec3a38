package main

import (
	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

func resolveCommand(a *app) *cobra.Command {
	var intent agent.Intent
	var inputs []string
	var rediscovery usdc.Amount
	cmd := &cobra.Command{
		Use:   "resolve INTENT",
		Short: "Get something done with an installed skill, or one bought at the market",
		Long: `Get something done with an installed skill, or one bought at the market.

The intent is sent to the market in WAYFARE_MARKET; inputs never are. Values
are not read out of the intent, so give each with --input.`,
		Example: `  wayfare resolve "find cargo by keyword" --input word=anchor`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ag, err := a.agent()
			if err != nil {
				return err
			}
			if intent.Inputs, err = parseInputs(inputs); err != nil {
				return err
			}
			intent.Text = args[0]
			if cmd.Flags().Changed("rediscovery-cost") {
				intent.RediscoveryCost = &rediscovery
			}
			r, err := ag.Resolve(cmd.Context(), intent)
			if err != nil {
				return advise(err)
			}
			if r.Adoption != nil && r.Adoption.Adopted {
				a.progress("The market is worth it: %s.", r.Adoption.Reason)
			}
			if r.Cost.Total > 0 {
				a.progress("This cost %s: search %s, install %s, site fee %s.", r.Cost.Total, r.Cost.Search, r.Cost.Install, r.Cost.Site)
			}
			return a.printRun(r, r.Result)
		},
	}
	cmd.Flags().StringVar(&intent.URL, "url", "", "keep to the site of this `URL`")
	cmd.Flags().StringArrayVar(&inputs, "input", nil, "an input, as `NAME=VALUE`; repeat for each")
	cmd.Flags().BoolVar(&intent.Confirm, "confirm", false, "allow a write, or a bought skill's use of your login")
	cmd.Flags().IntVar(&intent.ExpectedUses, "expected-uses", 0, "weigh a site's fee for `N` runs, in place of the setting")
	cmd.Flags().Var(dollars{&rediscovery}, "rediscovery-cost", "what this task would cost in a browser, in place of the setting")
	return cmd
}
