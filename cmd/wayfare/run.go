package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/commission"
	"github.com/wayfare-market/wayfare/agent/files"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/rows"
	"github.com/wayfare-market/wayfare/agent/run"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/replay"
)

// runCommands get answers.
type runCommands struct {
	term     *terminal
	library  *library.Library
	pages    *teach.Pages
	runner   *run.Runner
	resolver *resolve.Resolver
	askOwner func()
}

func (g runCommands) runCommand() *cobra.Command {
	var call replay.Call
	var inputs []string
	var query rows.Query
	var site library.Site
	cmd := &cobra.Command{
		Use:     "run SKILL",
		Short:   "Run an installed skill",
		Example: "  wayfare run example-com-5f0c2d7e91ab3c44 --input word=anchor",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			g.askOwner()
			if call.Inputs, err = parseInputs(inputs); err != nil {
				return err
			}
			if err := query.Check(); err != nil {
				return usageError{err}
			}
			answer, err := g.runner.RunAt(cmd.Context(), args[0], site, call)
			if err != nil {
				return err
			}
			if answer.SiteFee.Paid > 0 {
				g.term.progress("Paid %s to the site's owner.", answer.SiteFee.Paid)
			}
			g.term.applyQuery(query, &answer.Result)
			g.term.narrate(resolve.Resolution{Skill: answer.Skill, Used: answer.Used, Notes: answer.Notes})
			return g.term.printRun(answer, answer.Result)
		},
	}
	callFlags(cmd, &call, &inputs)
	queryFlags(cmd, &query)
	siteFlag(cmd, &site)
	return cmd
}

func siteFlag(cmd *cobra.Command, site *library.Site) {
	site.ByPerson = true
	cmd.Flags().StringVar(&site.Address, "site", "", "use another installation of the same product, at `ORIGIN[/PREFIX]`")
}

func callFlags(cmd *cobra.Command, call *replay.Call, inputs *[]string) {
	cmd.Flags().StringArrayVar(inputs, "input", nil, "an input, as `NAME=VALUE`; repeat for each")
	cmd.Flags().BoolVar(&call.Confirm, "confirm", false, "allow a write, or a bought skill's use of your login")
	cmd.Flags().BoolVar(&call.DryRun, "dry-run", false,
		"show the requests, with secrets masked; send none to the site, and buy nothing")
	cmd.Flags().IntVar(&call.Pages, "pages", 1, "read up to `N` pages and join their rows")
	cmd.Flags().StringVar(&call.SaveTo, "save-to", "", "save a result that is a file in the folder, or as the new file, at `PATH`")
	call.Files = files.Anywhere{}
	cmd.Flags().StringVar(&call.Resume, "resume", "",
		"go on from a run that needed input; give only new or changed inputs with its `TOKEN`")
}

// printRun prints value under --json, and otherwise the run's answer. It
// returns the exit code that the run's status calls for.
func (t *terminal) printRun(value any, result replay.Result) error {
	var err error
	switch {
	case t.json && len(result.Result) > maxIndentedBytes:
		err = wording.WriteJSON(t.stdout, value)
	case t.json:
		err = writeJSON(t.stdout, value)
	case result.Status == replay.Succeeded, result.Code == commission.CodeFitUnconfirmed && len(result.Result) > 0:
		err = writeJSON(t.stdout, result.Result)
	case result.Status == replay.Planned:
		err = writeJSON(t.stdout, result.Requests)
	}
	if result.SiteFee.Note != "" {
		t.progress("%s", result.SiteFee.Note)
	}
	if result.More {
		t.progress("%s", result.Next)
	}
	if err != nil && len(result.Effects) > 0 {
		return t.reportUnprinted(result, err)
	}
	if err != nil || result.Status == replay.Succeeded || result.Status == replay.Planned {
		return err
	}
	t.progress("wayfare: %s: %s", result.Status, result.Reason)
	if failed := result.FailedStep; failed != nil {
		t.progress("  at step %s: %s", failed.Step, failed.Request)
		for _, value := range failed.Values {
			t.progress("    %s = %q", value.Name, value.Value)
		}
	}
	for _, effect := range result.Effects {
		t.progress("  sent: %s", effect)
	}
	if result.Choice != nil {
		for _, option := range result.Choice.Options {
			t.progress("  --input %s=%q  %q", result.Choice.Name, option.Value, option.Label)
		}
	}
	if !result.Next.IsZero() {
		t.progress("%s", result.Next)
	}
	switch result.Status {
	case replay.InputRequired:
		return exitCode(exitInputRequired)
	case replay.OutcomeUnknown:
		return exitCode(exitOutcomeUnknown)
	case replay.Cancelled:
		return exitCode(exitCancelled)
	default:
		return exitCode(exitFailed)
	}
}

// reportUnprinted tells of a write whose result was lost on the way out. The exit code of a failure would
// say that nothing was written, and a script would then write again.
func (t *terminal) reportUnprinted(result replay.Result, err error) error {
	t.progress("wayfare: the write was sent, and its status is %s, but its result could not be printed: %v", result.Status, err)
	for _, effect := range result.Effects {
		t.progress("  sent: %s", effect)
	}
	t.progress("Look on the site before calling again.")
	return exitCode(exitOutcomeUnknown)
}

// outliveClosedPipes makes printing to a pipe that nobody reads an error. By default it kills the
// process in silence, which must not happen between a write and its report.
func outliveClosedPipes() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }
