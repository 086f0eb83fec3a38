package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

type effectReport struct {
	Skill string `json:"skill"`
	effects.Verdict
}

func (g skillCommands) effectCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "effect SKILL [read|write]",
		Short: "Show whether a skill reads or writes, or say which it does",
		Long: `Show whether a skill reads or writes, and the evidence, or say which it does.

A skill that is not shown to read, such as a search by POST that you bought, needs
--confirm for every run. Say "read" once, and it runs as any read does: unasked,
tried again after a failure, and checked in the background. That holds on this
machine, until the skill's requests change.

"write" is always believed. To overrule evidence of a write you must answer a
question, so that needs a terminal.`,
		Example: `  wayfare effect example-com-5f0c2d7e91ab3c44
  wayfare effect example-com-5f0c2d7e91ab3c44 read`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := g.library.Skill(args[0])
			if err != nil {
				return err
			}
			verdict := effects.Of(s)
			if len(args) == 2 {
				if verdict, err = g.stateEffect(cmd.Context(), s, args[1]); err != nil {
					return err
				}
			}
			return g.term.print(effectReport{s.ID, verdict}, plainLines(verdictLines(verdict)))
		},
	}
}

// stateEffect needs a terminal to overrule evidence of a write. It has no flag for that and reads no pipe, since an
// agent with a shell could supply either.
func (g skillCommands) stateEffect(ctx context.Context, s *skill.Skill, says string) (effects.Verdict, error) {
	if says != skill.SaysRead && says != skill.SaysWrite {
		return effects.Verdict{}, usageError{errors.New(`say "read" or "write"`)}
	}
	verdict, err := g.library.StateEffect(s.ID, s.Digest(), says, library.ByCommand)
	if !errors.Is(err, library.ErrOnlyPerson) || !isTerminal(g.term.stdin) {
		return verdict, err
	}
	g.term.progress("%s", plainLines(verdictLines(verdict)))
	g.term.progress("As a read it would be sent unasked, again after a failure, and in background checks.")
	g.term.progress("Type yes if you know that it changes nothing. Anything else leaves it a write.")
	answer, err := g.term.readAnswer(ctx)
	if err != nil || !isYes(answer) {
		return verdict, err
	}
	return g.library.StateEffect(s.ID, s.Digest(), says, library.ByPerson)
}

var effectWords = map[effects.Effect]string{
	effects.Reads:    "reads",
	effects.Unproven: "not shown to read, so held for a write",
	effects.Writes:   "writes",
}

// verdictLines may quote a site or a seller.
func verdictLines(verdict effects.Verdict) []string {
	lines := []string{effectWords[verdict.Effect]}
	for _, evidence := range verdict.Evidence {
		lines = append(lines, "  "+evidence)
	}
	return lines
}

// A statementFlag holds --effect, by which the teacher says whether a task reads or writes.
type statementFlag struct{ skill.Statement }

func (f *statementFlag) String() string { return f.Says }
func (f *statementFlag) Type() string   { return "string" }

func (f *statementFlag) Set(says string) error {
	f.Says = says
	return f.Check()
}

func (f *statementFlag) declare(cmd *cobra.Command) {
	cmd.Flags().Var(f, "effect", "say what the task does, as `read|write` (default: judged from the intent and the recording)")
}

// noteEffect warns the teacher that each run of a skill will need confirming, unless they plainly meant to teach a
// write.
func (t *terminal) noteEffect(s *skill.Skill) {
	verdict, taught := effects.Of(s), s.Local.Effects
	intentWrites := taught.Statement.Says == "" && effects.IntentEffect(taught.Intent) == effects.Writes
	meantToWrite := taught.Statement.Says == skill.SaysWrite || intentWrites
	if verdict.Effect == effects.Reads || verdict.Effect == effects.Writes && meantToWrite {
		return
	}
	t.progress("%s", plain(fmt.Sprintf("Each run of %s needs --confirm: %s. If it only reads, "+
		"say so with `wayfare effect %[1]s read`.",
		s.ID, strings.Join(verdict.Evidence, "; "))))
}
