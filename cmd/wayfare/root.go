package main

import (
	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/internal/version"
)

// Help lists commands in the order in which they are added.
func init() { cobra.EnableCommandSorting = false }

func rootCommand(term *terminal) *cobra.Command {
	var showVersion bool
	root := &cobra.Command{
		Use:   "wayfare",
		Short: "Learn the requests that a website's pages make, and call them directly",
		Long: `Learn the requests that a website's pages make, and call them directly.

WAYFARE_HOME is the folder that holds your skills, vault and wallet.
WAYFARE_MARKET is the URL of a market. Wayfare also works without one.

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 more input or a confirmation is
needed, 4 a write was sent and its outcome is unknown, 130 interrupted.`,
		Example: `  wayfare setup
  wayfare browse https://example.com --intent "search the catalogue" --input word=anchor
  wayfare resolve "search the catalogue" --input word=rope`,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if showVersion {
				return term.print(map[string]string{"version": version.Current()}, "wayfare "+version.Current())
			}
			return cmd.Help()
		},
	}
	root.Flags().BoolVar(&showVersion, "version", false, "print the program's version")
	root.PersistentFlags().BoolVar(&term.json, "json", false, "print one JSON value on standard output")
	groups, completer := commands(term)
	for _, g := range groups {
		root.AddGroup(&cobra.Group{ID: g.title, Title: g.title})
		for _, cmd := range g.commands {
			cmd.GroupID = g.title
			root.AddCommand(cmd)
		}
	}
	root.SetHelpCommand(helpCommand(root))
	textHelp := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if term.json {
			_ = writeJSON(term.stdout, describeCommand(cmd))
		} else {
			textHelp(cmd, args)
		}
	})
	walk(root, func(cmd *cobra.Command) {
		// Otherwise a mistyped subcommand would print help and succeed.
		if !cmd.Runnable() {
			cmd.Args, cmd.RunE = cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
		completer.addCompletion(cmd)
		term.addReminders(cmd)
	})
	return root
}

func walk(cmd *cobra.Command, each func(*cobra.Command)) {
	each(cmd)
	for _, sub := range cmd.Commands() {
		walk(sub, each)
	}
}
