package main

import (
	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/rows"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/replay"
)

func (g runCommands) resolveCommand() *cobra.Command {
	var intent resolve.Intent
	var inputs, dummies []string
	var query rows.Query
	var rediscovery usdc.Amount
	cmd := &cobra.Command{
		Use:   "resolve INTENT",
		Short: "Get something done: by an installed skill, one from the market, or the browser",
		Long: `Get something done: by an installed skill, one from the market, or the browser.

The intent is sent to the market in WAYFARE_MARKET; inputs never are. Values
are not read out of the intent, so give each with --input. Only a skill that
surely fits is bought or run. Any others are listed, and --skill chooses one.
That choice is remembered, and so is --not. A broken skill is mended.

With --url, the skills of the product that its page shows serve it too. The
market is then told the product, and not the site.

With bounty.fee in your settings, and --dummy inputs, a task that no skill fits
is first posted as a bounty, which makes its URL and intent public. Unless
--expect says what each dummy's answer holds, you are asked to judge the delivery.

If the task needs clicking or typing in a page, this prints the wayfare browse
command that teaches it.`,
		Example: `  wayfare resolve "find cargo by keyword" --input word=anchor
  wayfare resolve "read a port's page" --url 'https://example.com/ports/{port}' --input port=oslo`,
		Args: func(cmd *cobra.Command, args []string) error {
			if intent.Skill != "" {
				return cobra.MaximumNArgs(1)(cmd, args)
			}
			return cobra.ExactArgs(1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			g.askOwner()
			defer g.pages.CloseAll()
			if intent.Inputs, err = parseInputs(inputs); err != nil {
				return err
			}
			if intent.Dummies, err = parseDummies(dummies); err != nil {
				return err
			}
			if err := query.Check(); err != nil {
				return usageError{err}
			}
			intent.Text, intent.URLByPerson = append(args, "")[0], true
			if cmd.Flags().Changed("rediscovery-cost") {
				intent.RediscoveryCost = &rediscovery
			}
			r, err := g.resolver.Resolve(cmd.Context(), intent)
			if err != nil {
				return err
			}
			if r.Page != nil {
				g.leaveToBrowse(intent, &r)
			}
			g.term.applyQuery(query, &r.Result)
			g.term.narrate(r)
			if r.Used != nil && intent.Skill == "" && r.Status == replay.Succeeded {
				g.term.progress("If that is not what you meant, call again with --not %s.", r.Skill)
			}
			return g.term.printRun(r, r.Result)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&intent.URL, "url", "", "keep to the site of this `URL` and the product that it runs, and start the browser there")
	flags.StringVar(&intent.Skill, "skill", "", "use the skill with this `ID`, and buy it if need be")
	flags.StringArrayVar(&intent.Not, "not", nil, "the skill with this `ID` does not serve the intent; repeat for each")
	flags.BoolVar(&intent.NoneFits, "none-fits", false, "use no skill and no search, and go on to a bounty or the browser")
	flags.DurationVar(&intent.MaxAge, "max-age", 0,
		"take a result up to this old, such as 10m, from an earlier call with --max-age")
	flags.IntVar(&intent.ExpectedUses, "expected-uses", 0, "weigh a site's fee for `N` runs, in place of the setting")
	flags.Var(dollars{&rediscovery}, "rediscovery-cost", "what this task would cost in a browser, in place of the setting")
	dummyFlags(cmd, &dummies, &intent.Expected)
	callFlags(cmd, &intent.Call, &inputs)
	queryFlags(cmd, &query)
	return cmd
}

// narrate says on standard error how the answer was come by.
func (t *terminal) narrate(r resolve.Resolution) {
	if r.Adoption != nil && r.Adoption.Adopted {
		t.progress("The market is worth it: %s.", r.Adoption.Reason)
	}
	for _, note := range r.Notes {
		t.progress("%s", plain(wording.Text(note)))
	}
	if r.Healed != "" {
		t.progress("The skill was broken, and has been mended from the %s.", r.Healed)
	}
	if !r.FetchedAt.IsZero() {
		t.progress("This result is from %s.", toTheMinute(r.FetchedAt))
	}
	t.nameSkill(r.Skill, r.Used)
	if r.Path != "" {
		t.progress("Path: %s, in %.0f ms.", r.Path, r.TookMS)
	}
	if r.Cost.Total > 0 {
		bounty := ""
		if r.Cost.Bounty > 0 {
			bounty = ", bounty " + r.Cost.Bounty.String()
		}
		t.progress("This cost %s: search %s, install %s, site fee %s%s.", r.Cost.Total, r.Cost.Search, r.Cost.Install,
			r.Cost.Site, bounty)
	}
	if len(r.Candidates) > 0 {
		t.progress("%s", candidateTable(r.Candidates))
	}
}
