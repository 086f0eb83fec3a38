package main

import (
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/skill"
)

const proveHelp = `Try a read that was taught here against its site, with values that no recording used.

"wayfare browse" does this by itself. "wayfare learn" makes no request, so prove
its skills with this command. It runs your inputs, then nonsense and another value
from the site's own answer. Those two go only into an input that the recordings
show to be a search, a filter or a link to a record. For any other input, give a
second value yourself with --other.

The verdict is proven, open or refuted, and "wayfare inspect" shows it afterwards.
A refuted skill does not run until it is taught or proved again, and the exit code
is 1. If the site answers nonsense with a default, later runs check for that.`

func (g teachCommands) proveCommand() *cobra.Command {
	var given, second []string
	cmd := &cobra.Command{
		Use:   "prove SKILL",
		Short: "Try a taught read with nonsense and an unseen value",
		Long:  proveHelp,
		Example: `  wayfare prove example-com-5f0c2d7e91ab3c44 --input word=rope
  wayfare prove example-com-5f0c2d7e91ab3c44 --input port=oslo --other port=bergen`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			inputs, err := parseInputs(given)
			if err != nil {
				return err
			}
			others, err := parseInputs(second)
			if err != nil {
				return err
			}
			proved, err := g.teacher.Prove(cmd.Context(), args[0], inputs, others)
			if err != nil {
				return err
			}
			text := strings.Join(proofLines(proved.ReadProof), "\n  ")
			if ask := proved.SecondExample; ask != nil {
				text += "\nTo settle it, give a second value with " + shellescape.Quote("--other="+ask.Input+"=VALUE") + "."
			}
			if err := g.term.print(proved, text); err != nil || proved.Verdict != skill.Refuted {
				return err
			}
			return exitCode(exitFailed)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&given, "input", nil,
		"a value that has an answer, as `NAME=VALUE`; repeat for each (default: those of the last answer)")
	flags.StringArrayVar(&second, "other", nil, "a second value that has another answer, as `NAME=VALUE`")
	return cmd
}

// proofLines returns the verdict and then its evidence, or nothing for a skill that was never proved.
func proofLines(proof skill.ReadProof) []string {
	if proof.Verdict == "" {
		return nil
	}
	return append([]string{string(proof.Verdict)}, proof.Evidence...)
}
