package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// helpCommand takes the place of cobra's, which succeeds for a command that does not exist.
func helpCommand(root *cobra.Command) *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND...]",
		Short:   "Explain a command, with examples",
		Example: "  wayfare help vault set",
		GroupID: root.Groups()[0].ID,
		RunE: func(_ *cobra.Command, args []string) error {
			cmd, rest, err := root.Find(args)
			if err != nil || len(rest) > 0 {
				return usageError{fmt.Errorf("there is no command %q", strings.Join(args, " "))}
			}
			return cmd.Help()
		},
		ValidArgsFunction: func(_ *cobra.Command, args []string, typed string) (names []string, _ cobra.ShellCompDirective) {
			if cmd, _, err := root.Find(args); err == nil {
				for _, sub := range cmd.Commands() {
					if sub.IsAvailableCommand() && strings.HasPrefix(sub.Name(), typed) {
						names = append(names, sub.Name())
					}
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
	}
}

// commandHelp is the help under --json.
type commandHelp struct {
	Usage    string            `json:"usage"`
	Summary  string            `json:"summary"`
	Details  string            `json:"details,omitempty"`
	Examples string            `json:"examples,omitempty"`
	Flags    map[string]string `json:"flags,omitempty"`
	Commands []commandHelp     `json:"commands,omitempty"`
}

func describeCommand(cmd *cobra.Command) commandHelp {
	help := commandHelp{
		Usage: cmd.UseLine(), Summary: cmd.Short, Details: cmd.Long, Examples: strings.TrimSpace(cmd.Example),
		Flags: map[string]string{},
	}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { _, help.Flags["--"+flag.Name] = pflag.UnquoteUsage(flag) })
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			help.Commands = append(help.Commands, describeCommand(sub))
		}
	}
	return help
}
