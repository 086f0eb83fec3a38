package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/batch"
	"github.com/wayfare-market/wayfare/agent/batch/listfile"
	"github.com/wayfare-market/wayfare/replay"
)

// batchCommands run many calls as one.
type batchCommands struct {
	term     *terminal
	batches  *batch.Runner
	askOwner func()
}

func (g batchCommands) batchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "batch",
		Short: "Run a skill over a list, or several skills side by side or in a chain",
		Example: `  wayfare batch run example-com-5f0c2d7e91ab3c44 --each words.csv
  wayfare batch list`,
	}
	cmd.AddCommand(g.runBatchCommand(), g.resumeBatchCommand(), g.cancelBatchCommand(), g.listBatchesCommand())
	return cmd
}

// batchFlags say what to run some steps over.
type batchFlags struct {
	plan            batch.Plan
	each            string
	inputs, ignored []string
	confirm, dryRun bool
}

func (f *batchFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.each, "each", "", "run once for each row of this CSV or JSON `FILE`, or of standard input for -")
	flags.StringArrayVar(&f.ignored, "ignore", nil, "pass over this `COLUMN` of the file; repeat for each")
	flags.StringArrayVar(&f.inputs, "input", nil, "an input of every run, as `NAME=VALUE`; repeat for each")
	flags.BoolVar(&f.confirm, "confirm", false, "allow the writes that are known at the start")
	flags.BoolVar(&f.dryRun, "dry-run", false, "list the calls that are known at the start, and make none")
	flags.IntVar(&f.plan.Pages, "pages", 1, "read up to `N` pages in each of the first steps' calls")
	flags.StringVar(&f.plan.SaveTo, "save-to", "", "save the results that are files in this `FOLDER`")
	siteFlag(cmd, &f.plan.Site)
	queryFlags(cmd, &f.plan.Query)
}

func (g batchCommands) runBatchCommand() *cobra.Command {
	var flags batchFlags
	var stepsFile string
	cmd := &cobra.Command{
		Use:   "run [SKILL]...",
		Short: "Run installed skills for each row of a list",
		Long: `Run installed skills for each row of a list.

Several skills run side by side. --steps takes a JSON list of steps instead, in
which one skill's fields can feed the next. Writes are shown as one list before
any is sent, unless you give --confirm.`,
		Example: `  wayfare batch run example-com-5f0c2d7e91ab3c44 --each words.csv --sort price --limit 1
  wayfare batch run example-com-5f0c2d7e91ab3c44 example-org-0d41c7aa52e96b13 --input word=rope
  wayfare batch run --steps steps.json --input word=rope`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, skills []string) (err error) {
			if (len(skills) == 0) == (stepsFile == "") {
				return usageError{errors.New("give either skills or --steps")}
			}
			for _, id := range skills {
				flags.plan.Steps = append(flags.plan.Steps, batch.Step{Skill: id})
			}
			if stepsFile != "" {
				if flags.plan.Steps, err = readFileAs(g.term, stepsFile, listfile.ReadSteps); err != nil {
					return err
				}
			}
			return g.start(cmd.Context(), flags)
		},
	}
	cmd.Flags().StringVar(&stepsFile, "steps", "", "take the steps from this JSON `FILE`")
	flags.addTo(cmd)
	return cmd
}

// readFileAs reads a file that the command line names, or standard input for -.
func readFileAs[T any](t *terminal, path string, read func(io.Reader) (T, error)) (value T, err error) {
	from := t.stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return value, usageError{err}
		}
		defer func() { _ = file.Close() }()
		from = file
	}
	if value, err = read(from); err != nil {
		return value, usageError{fmt.Errorf("read %s: %w", path, err)}
	}
	return value, nil
}

func (g batchCommands) readList(f batchFlags) ([]map[string]string, error) {
	inputs, err := g.batches.InputsAt(f.plan.Steps, f.plan.Site)
	if err != nil {
		return nil, err
	}
	list, err := readFileAs(g.term, f.each, func(file io.Reader) (listfile.List, error) {
		list, err := listfile.Read(file, listfile.Columns{Inputs: inputs, Ignored: f.ignored})
		if errors.Is(err, listfile.ErrNoInput) {
			err = fmt.Errorf("%w: rename it, or pass it over with --ignore", err)
		}
		return list, err
	})
	if err == nil && list.TitleRows > 0 {
		g.term.progress("Rows above the header that were passed over: %d.", list.TitleRows)
	}
	return list.Each, err
}

func (g batchCommands) start(ctx context.Context, f batchFlags) (err error) {
	if f.plan.Inputs, err = parseInputs(f.inputs); err != nil {
		return err
	}
	if f.each != "" {
		if f.plan.Each, err = g.readList(f); err != nil {
			return err
		}
	}
	id := batch.NewID()
	caller, err := g.caller(f.confirm)
	if err != nil {
		return err
	}
	caller.Begun = func() { g.term.progress("This is %s. If it stops, `wayfare batch resume %s` goes on.", id, id) }
	var report batch.Report
	if f.dryRun {
		report, err = g.batches.DryRun(f.plan, caller)
	} else {
		report, err = g.batches.Start(ctx, id, f.plan, caller)
	}
	if err != nil {
		return err
	}
	return g.conclude(ctx, report)
}

// caller also readies the process for writes.
func (g batchCommands) caller(confirm bool) (batch.Caller, error) {
	g.askOwner()
	outliveClosedPipes()
	folder, err := os.Getwd()
	told := time.Now()
	return batch.Caller{Folder: folder, Confirm: confirm, Progress: func(done, total int) {
		if time.Since(told) > firstReminder {
			told = time.Now()
			g.term.progress("%d of %d calls are done. Ctrl-C stops.", done, total)
		}
	}}, err
}

// conclude puts each of a batch's questions to a person who is there, and prints how it then stands.
func (g batchCommands) conclude(ctx context.Context, report batch.Report) error {
	for report.Question != nil && report.ByPerson && isTerminal(g.term.stdin) {
		g.term.progress("%s\nType yes to approve. Anything else refuses.", report.Question.Question)
		answer, err := g.term.readAnswer(ctx)
		if err != nil {
			break
		}
		var next batch.Report
		if caller, _ := g.caller(true); isYes(answer) { // A batch that has begun has its folder.
			next, err = g.batches.Resume(ctx, report.Call, caller)
		} else {
			next, err = g.batches.Cancel(ctx, report.Call)
		}
		if err != nil {
			g.term.progress("wayfare: %v", err)
			break
		}
		report = next
	}
	return g.printReport(ctx, report)
}

// A batchAnswer is a report under --json.
type batchAnswer struct {
	batch.Report
	// List is the question, while the batch waits for the person.
	List string `json:"question,omitempty"`
}

func (g batchCommands) printReport(ctx context.Context, r batch.Report) error {
	answer, next := batchAnswer{Report: r}, ""
	switch {
	case r.Question != nil && r.ByPerson:
		answer.List, next = r.Question.Question, fmt.Sprintf("To send this list: wayfare batch resume %s --confirm", r.Call)
	case r.Question != nil:
		answer.List, next = r.Question.Question, fmt.Sprintf("To send this list: wayfare approve %s, and then resume it.", r.Call)
	case r.Call != "":
		next = fmt.Sprintf("To do the rest: wayfare batch resume %s", r.Call)
	}
	var printed any = r.Results
	if g.term.json {
		printed = answer
	}
	err := writeJSON(g.term.stdout, printed)
	for _, line := range append(r.Notes, answer.List, r.Reason+".", wording.Text(r.Remedy), next) {
		if line != "" {
			g.term.progress("%s", line)
		}
	}
	if r.SiteFee > 0 {
		g.term.progress("The sites' fees were %s.", r.SiteFee)
	}
	switch {
	case err != nil && r.Wrote:
		g.term.progress("wayfare: writes were sent, but the results could not be printed: %v. See `wayfare batch list`.", err)
		return exitCode(exitOutcomeUnknown)
	case err != nil || r.Status == replay.Succeeded || r.Status == replay.Planned:
		return err
	case r.Counts[replay.OutcomeUnknown] > 0:
		g.term.progress("Look on the site before repeating an item whose outcome is unknown.")
		return exitCode(exitOutcomeUnknown)
	case ctx.Err() != nil:
		return exitCode(exitCancelled)
	case r.Status == replay.InputRequired:
		return exitCode(exitInputRequired)
	default:
		return exitCode(exitFailed)
	}
}

func (g batchCommands) resumeBatchCommand() *cobra.Command {
	var confirm bool
	cmd := &cobra.Command{
		Use:   "resume BATCH",
		Short: "Go on with a batch that stopped, or show one that is over",
		Example: `  wayfare batch resume batch-k3xq7mz2ab
  wayfare batch resume batch-k3xq7mz2ab-4dfe --confirm`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			caller, err := g.caller(confirm)
			if err != nil {
				return err
			}
			report, err := g.batches.Resume(cmd.Context(), args[0], caller)
			if err != nil {
				return err
			}
			return g.conclude(cmd.Context(), report)
		},
	}
	cmd.Flags().BoolVar(&confirm, "confirm", false, "allow the list that was shown with this id")
	return cmd
}

func (g batchCommands) cancelBatchCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "cancel BATCH",
		Short:   "Drop what is left of a batch",
		Example: "  wayfare batch cancel batch-k3xq7mz2ab",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := g.batches.Cancel(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return g.term.print(report, plain(report.Reason)+".")
		},
	}
}

func (g batchCommands) listBatchesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the week's batches that wrote, or that stopped early",
		Example: "  wayfare batch list",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			all, err := g.batches.List()
			if err != nil {
				return err
			}
			lines := []string{"BATCH\tBEGUN\tDONE\tSTATE\tSKILLS"}
			for _, kept := range all {
				state := "can be resumed"
				if kept.Over {
					state = "over"
				}
				if kept.Problem != "" {
					state = "damaged"
				}
				lines = append(lines, fmt.Sprintf("%s\t%s\t%d of %d\t%s\t%s", plain(kept.Call), toTheMinute(kept.BegunAt),
					kept.Done, kept.Total, state, plain(strings.Join(kept.Skills, ", "))))
			}
			return g.term.print(map[string][]batch.Kept{"batches": all}, table(lines))
		},
	}
}
