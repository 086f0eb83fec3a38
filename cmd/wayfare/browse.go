package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/replay"
)

// teachCommands learn skills.
type teachCommands struct {
	term    *terminal
	library *library.Library
	teacher *teach.Teacher
}

const browseHelp = `Do a task in a browser, and learn a skill from the requests that its pages make.

A window opens for you to do the task. Select the result's text if you like, then
close the window or press Enter here. The window's profile keeps your logins, and
the site's cookies go into the vault, for skills to use. Without --intent nothing
is learned and no recording is kept, which is the way to sign in.

With --do or --answer, the browser is headless, and starts signed out unless you
give --use-profile:

  fill SELECTOR with TEXT            replace a field's text, or tick with true
  type SELECTOR with TEXT            add to a field's text, key by key
  select SELECTOR with OPTION        choose an option by its value or label
  select-many SELECTOR with A | B    choose these options and no others
  upload SELECTOR with PATH [| ...]  give files to a file field or its button
  click SELECTOR [with TEXT]         click the first visible match [showing TEXT]
  doubleclick SELECTOR [with TEXT]   click it twice
  hover SELECTOR [with TEXT]         move the mouse onto it
  drag SELECTOR onto SELECTOR        drag it; each may have "with TEXT"
  wait SELECTOR [with TEXT]          wait for a visible match
  wait-gone SELECTOR [with TEXT]     wait until there is none
  press [SELECTOR with] KEY          press Enter, Tab, ArrowDown, Control+a, ...
  accept [TEXT], dismiss             answer the dialog that the last step opened
  goto URL, back                     open another page, or the one before
  new-tab URL, tab N, close-tab [N]  open a tab, turn to one or close one
  login [SELECTOR]                   fill the vault's login into the page's form,
                                     or SELECTOR's; submit it with another step

Selectors are CSS, and may hold spaces. FRAME >>> SELECTOR looks inside a frame,
and a final :nth-match(N) takes the Nth match. {NAME} stands for an input, in a
step, the URL or --answer; "with" may be left out before a lone {NAME}. Save the
login for a login step with "wayfare vault set"; it is never printed.

The output is the answer, the skill's id, and "via", which is how the skill runs.
That is http, or rendered if no request explains the answer of a headless read:
each run then does the steps in a browser. Notes, such as why a skill is rendered,
go to standard error, and with --json are also in "notes". If no skill could be
learned, the answer is still printed, and the exit code is 1.

A read is proved at once: see "wayfare prove". Do a task twice, with the same
intent and other inputs, for a better skill. The last three recordings of a task
stay in WAYFARE_HOME, and never leave it.`

func (g teachCommands) browseCommand() *cobra.Command {
	var driving drivingFlags
	var intent string
	var inputs []string
	var useProfile bool
	var effect statementFlag
	cmd := &cobra.Command{
		Use:   "browse URL",
		Short: "Do a task in a browser, and learn a skill from it",
		Long:  browseHelp,
		Example: `  wayfare browse https://example.com --intent "search the catalogue" --input word=anchor
  wayfare browse https://example.com --intent "search the catalogue" --input word=rope \
    --do 'fill form input[name=q] with {word}' --do 'press Enter' --answer 'table.results'
  wayfare browse https://example.com/login --intent "list my orders" \
    --do login --do 'click button with Sign in' --answer 'table.orders'
  wayfare browse https://example.com/login    # sign in yourself, and learn nothing`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			demo, err := driving.demonstration(g.term)
			if err != nil {
				return err
			}
			demo.URL, demo.Intent, demo.UseProfile, demo.Statement = args[0], intent, useProfile, effect.Statement
			if demo.Inputs, err = parseInputs(inputs); err != nil {
				return err
			}
			browsed, err := g.teacher.Browse(cmd.Context(), demo)
			if err != nil && !errors.Is(err, teach.ErrNotLearned) {
				return err
			}
			if learned, absent := g.library.Skill(browsed.Skill); absent == nil {
				g.term.noteEffect(learned)
			}
			return g.term.printBrowsed(browsed, err)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&intent, "intent", "", "what the task is for, in your own words")
	flags.StringArrayVar(&inputs, "input", nil, "a value that the task types or chooses, as `NAME=VALUE`; repeat for each")
	flags.BoolVar(&useProfile, "use-profile", false,
		"give a headless browser the logins of the window's profile, and the vault's cookies")
	effect.declare(cmd)
	driving.declare(cmd)
	return cmd
}

// drivingFlags say who does a task in the browser, and how.
type drivingFlags struct {
	steps   []string
	answer  string
	timeout time.Duration
	visible bool
}

func (f *drivingFlags) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.steps, "do", nil, "a `STEP` to perform; repeat for each, in order")
	flags.StringVar(&f.answer, "answer", "",
		"where the result is, as `SELECTOR [with TEXT]` (default: the selected text, else the page's)")
	flags.DurationVar(&f.timeout, "timeout", 30*time.Second, "how long each step may take")
	flags.BoolVar(&f.visible, "visible", false, "open the window also with --do or --answer, and hand it to you after the steps")
}

func (f *drivingFlags) demonstration(term *terminal) (teach.Demonstration, error) {
	demo := teach.Demonstration{Answer: f.answer, StepTimeout: f.timeout}
	for _, text := range f.steps {
		step, err := capture.ParseStep(text)
		if err != nil {
			return demo, usageError{err}
		}
		demo.Steps = append(demo.Steps, step)
	}
	if scripted := len(f.steps) > 0 || f.answer != ""; f.visible || !scripted {
		demo.Person = term.awaitEnter
	}
	return demo, nil
}

// awaitEnter ignores the end of the input, which leaves closing the window as the way to finish.
func (t *terminal) awaitEnter() <-chan struct{} {
	t.progress("Do the task in the browser, then close its window or press Enter here.")
	entered := make(chan struct{})
	go func() {
		if _, err := bufio.NewReader(t.stdin).ReadString('\n'); err == nil {
			close(entered)
		}
	}()
	return entered
}

// printBrowsed gives the answer also when no skill could be learned from it.
func (t *terminal) printBrowsed(browsed teach.Browsed, notLearned error) error {
	report := struct {
		Status replay.Status `json:"status"`
		Error  string        `json:"error,omitempty"`
		teach.Browsed
	}{Status: replay.Succeeded, Browsed: browsed}
	if notLearned != nil {
		report.Status, report.Error = replay.Failed, wording.Explain(notLearned)
	}
	if browsed.Omitted > 0 {
		t.progress("%d requests, bodies or messages were past the recorder's limits, and were left out.", browsed.Omitted)
	}
	if browsed.Conflict != "" {
		t.progress("Earlier recordings of this task were not used: %s", browsed.Conflict)
	}
	for _, note := range browsed.Notes {
		t.progress("%s", note)
	}

	text := fmt.Sprintf("%s\n\nbrowser  %.0f ms for the task, after %.0f ms to launch; %d requests\n",
		browsed.Answer, browsed.Timing.TaskMS, browsed.Timing.LaunchMS, browsed.Exchanges)
	for _, file := range browsed.Downloads {
		text += "file     " + cmp.Or(file.Path, file.Name+", "+file.Status) + "\n"
	}
	if browsed.Skill != "" {
		text += fmt.Sprintf("skill    %s (via %s; recordings used: %d)\n", browsed.Skill, browsed.Via, browsed.LearnedFrom)
	}
	if lines := proofLines(browsed.Proof); len(lines) > 0 {
		text += "proof    " + strings.Join(lines, "\n         ") + "\n"
	}
	if err := t.print(report, text); err != nil {
		t.progress("wayfare: the task was done in the browser, with any write in it, "+
			"but its result could not be printed: %v", err)
		return exitCode(exitOutcomeUnknown)
	}
	if notLearned == nil {
		return nil
	}
	t.progress("wayfare: the task was done in the browser, but %v", notLearned)
	return exitCode(exitFailed)
}
