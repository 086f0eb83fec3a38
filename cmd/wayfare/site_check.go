package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/sitecheck"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
)

// stagingCommands check a site's staging copy.
type stagingCommands struct {
	term     *terminal
	checker  *sitecheck.Checker
	connect  connector
	askOwner func()
}

func (g stagingCommands) siteCheckCommand() *cobra.Command {
	var request sitecheck.Request
	var inputsFile string
	cmd := &cobra.Command{
		Use:   "check ORIGIN",
		Short: "Run the listed skills against a staging copy, and say what would break",
		Long: `Run the listed skills against a staging copy, and say what would break.

The skills are those of the product that ORIGIN shows, unless --site or
--product says otherwise. Each runs with its public probe, or with its entry in
the file of --inputs:

  {"SKILL": {"word": "anchor"}}

Skills that the wallet lacks are bought, within its caps. It exits with 1 if any
would break, and with 3 if any could not be tried or a write was not read back.
Without --confirm, writes are listed as skipped and do not change the exit code.
Nor does a skill that the market has verified neither on your site nor on a
vouched ground, which runs only with --trust-skill.`,
		Example: `  wayfare site check https://staging.example.com
  wayfare site check http://localhost:3000/git --site example.com --inputs inputs.json --confirm`,
		Args: cobra.ExactArgs(1),
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) (err error) {
			g.askOwner()
			if inputsFile != "" {
				if request.Inputs, err = readFileAs(g.term, inputsFile, readInputsBySkill); err != nil {
					return err
				}
			}
			request.Staging = library.Site{Address: args[0], ByPerson: true}
			request.Progress = func(f sitecheck.Finding) { g.term.progress("%-11s %s", f.Verdict, f.Name) }
			report, err := g.checker.Check(ctx, market, request)
			if err != nil {
				return err
			}
			if err := g.term.print(report, plainLines(describeCheck(report))); err != nil {
				return err
			}
			return exitOfCheck[report.Status]
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&request.OfSite, "site", "", "check the skills of this `SITE`, a domain or an origin")
	flags.StringVar(&request.OfProduct, "product", "", "check the skills of the product with this `NAME` or id")
	flags.StringVar(&inputsFile, "inputs", "", "take inputs, by each skill's id or name, from this JSON `FILE`")
	flags.StringArrayVar(&request.Except, "except", nil, "leave out this `SKILL`; repeat for each")
	flags.BoolVar(&request.Trust, "trust", false, "let skills use your login for ORIGIN")
	flags.StringArrayVar(&request.TrustedSkills, "trust-skill", nil, "also check the unvouched skill with this `ID`; repeat for each")
	flags.BoolVar(&request.Confirm, "confirm", false, "as --trust, and also send writes")
	cmd.MarkFlagsMutuallyExclusive("site", "product")
	return cmd
}

var exitOfCheck = map[sitecheck.Status]error{
	sitecheck.WouldBreak: exitCode(exitFailed), sitecheck.Incomplete: exitCode(exitInputRequired),
}

var howToTry = []struct {
	codes []replay.Code
	how   string
}{
	{[]replay.Code{sitecheck.CodeWriteNotSent}, "--confirm sends the writes."},
	{[]replay.Code{sitecheck.CodeNotTrusted}, "--trust lets skills use your login."},
	{
		[]replay.Code{sitecheck.CodeNotVouched, sitecheck.CodeNotTrusted},
		"--trust-skill ID buys and runs one skill that the market cannot vouch for, with your login.",
	},
	{[]replay.Code{sitecheck.CodeNotBought}, "`wayfare wallet` shows the balance and the caps."},
	{[]replay.Code{replay.CodeLoginRequired}, "`wayfare vault set ORIGIN` saves the copy's login."},
	{
		[]replay.Code{replay.CodeMissingInput, replay.CodeInvalidInput, replay.CodeChoiceRequired, sitecheck.CodeFoundNothing},
		"--inputs gives values that the copy has an answer for.",
	},
}

func describeCheck(report sitecheck.Report) (lines []string) {
	for _, part := range []struct {
		verdict sitecheck.Verdict
		heading string
	}{{sitecheck.Broken, "Would break"}, {sitecheck.Unconfirmed, "Not read back"}, {sitecheck.Skipped, "Skipped"}} {
		for _, f := range report.Skills {
			if f.Verdict != part.verdict {
				continue
			}
			lines = append(lines, fmt.Sprintf("%s: %s (%s)", part.heading, f.Name, f.Skill), "  "+f.Reason)
			if f.FailedStep != nil {
				lines = append(lines, "  at step "+f.FailedStep.Step+": "+f.FailedStep.Request)
			}
		}
	}
	for _, hint := range howToTry {
		if slices.ContainsFunc(report.Skills, func(f sitecheck.Finding) bool {
			return f.Verdict == sitecheck.Skipped && slices.Contains(hint.codes, f.Code)
		}) {
			lines = append(lines, hint.how)
		}
	}
	return append(lines, fmt.Sprintf("The skills of %s on %s: %d passed, %d would break, %d not read back, %d skipped. Paid %s.",
		report.Of, report.Site, report.Passed, report.Broken, report.Unconfirmed, report.Skipped, report.Paid))
}
