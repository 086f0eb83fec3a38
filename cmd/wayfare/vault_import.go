package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

func (g vaultCommands) vaultImportCommand() *cobra.Command {
	var site, from string
	var replace bool
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Import a password manager's CSV export, or one site's cookies",
		Long: `Import the CSV export of Chrome, Firefox, Apple Passwords, Bitwarden, 1Password,
LastPass, Dashlane or Proton Pass; FILE may be - for standard input. Every row
that is left out is named, and the exit code is 3 if one needs your attention.

With --cookies, import one site's cookies instead.`,
		Example: `  wayfare vault import passwords.csv
  wayfare vault import --cookies example.com --from firefox
  wayfare vault import --cookies example.com --from cookies.txt`,
		Args: func(cmd *cobra.Command, args []string) error {
			if (len(args) == 1) == (site != "") || len(args) > 1 {
				return errors.New("give one CSV file, or --cookies SITE --from BROWSER")
			}
			return cmd.ValidateFlagGroups()
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if site == "" {
				return g.importLogins(args[0], replace)
			}
			imported, err := g.vault.ImportCookies(cmd.Context(), withScheme(site), from)
			if err != nil {
				return err
			}
			return g.term.print(imported, plain(fmt.Sprintf("Cookies for %s, from %s: %d saved, %d expired.",
				imported.Site, imported.File, imported.Saved, imported.Expired)))
		},
	}
	cmd.Flags().BoolVar(&replace, "replace", false, "take the file's password for an account that the vault has")
	cmd.Flags().StringVar(&site, "cookies", "", "import the cookies of this `SITE` alone")
	cmd.Flags().StringVar(&from, "from", "",
		"the `BROWSER` that has them (firefox, chrome or chromium), a profile's folder, or a cookies.txt")
	cmd.MarkFlagsRequiredTogether("cookies", "from")
	cmd.MarkFlagsMutuallyExclusive("cookies", "replace")
	return cmd
}

func (g vaultCommands) importLogins(path string, replace bool) error {
	export := g.term.stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		export = file
	}
	report, err := g.vault.ImportLogins(export, replace)
	if err != nil {
		return fmt.Errorf("import %s: %w", path, err)
	}
	for i, row := range report.Skipped {
		if row.Replaceable {
			report.Skipped[i].Reason += ": import with --replace to take this one"
		}
	}
	lines := []string{
		fmt.Sprintf("Logins: %d saved, %d unchanged, %d left out.", report.Saved, report.Unchanged, len(report.Skipped)),
	}
	needsAttention := false
	for _, s := range report.Skipped {
		row := fmt.Sprint("Row ", s.Row)
		if s.Origin != "" {
			row += " (" + s.Origin + ")"
		}
		lines = append(lines, row+" was left out: "+s.Reason+".")
		needsAttention = needsAttention || s.NeedsAttention
	}
	for _, origin := range report.Spare {
		lines = append(lines,
			origin+" has several logins: see them with `wayfare vault list`, and choose with `wayfare vault use`.")
	}
	if needsAttention {
		lines = append(lines, "Import a fresh export, or save those logins with `wayfare vault set`.")
	}
	if path != "-" {
		lines = append(lines, "Delete the file when you are done: it holds your passwords unencrypted.")
	}
	if err := g.term.print(report, plainLines(lines)); err != nil || !needsAttention {
		return err
	}
	return exitCode(exitInputRequired)
}
