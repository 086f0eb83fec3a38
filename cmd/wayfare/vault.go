package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/login"
	"github.com/wayfare-market/wayfare/agent/vault"
	"github.com/wayfare-market/wayfare/skill"
)

// vaultCommands keep logins.
type vaultCommands struct {
	term   *terminal
	vault  *vault.Vault
	logins *login.Service
}

func (g vaultCommands) vaultCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "vault",
		Short: "Keep the logins that skills use",
		Example: `  wayfare vault set https://wiki.example.com --username mara
  wayfare vault list`,
	}
	cmd.AddCommand(g.vaultSetCommand(), g.vaultListCommand(), g.vaultImportCommand(), g.vaultUseCommand(),
		g.vaultLockCommand(), g.vaultUnlockCommand(), g.vaultRemoveCommand())
	return cmd
}

// onEntry runs a change to the entry that the first argument names, and reports it as done.
func (g vaultCommands) onEntry(
	done string, change func(origin string, args []string) error,
) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		origin, err := skill.OriginOf(withScheme(args[0]))
		if err != nil {
			return err
		}
		if err := change(origin, args[1:]); errors.Is(err, vault.ErrOwnerOnly) {
			return fmt.Errorf("the entry for %s is owner-only: use `wayfare vault set --owner-only`, "+
				"or `wayfare vault unlock` first", origin)
		} else if err != nil {
			return err
		}
		return g.term.print(map[string]string{"origin": origin}, done+" "+plain(origin))
	}
}

// withScheme assumes https for a bare host. If that is wrong, the login is merely not found, and is never sent
// unencrypted.
func withScheme(address string) string {
	if address = strings.TrimSpace(address); strings.Contains(address, "://") {
		return address
	}
	return "https://" + address
}

func (g vaultCommands) vaultSetCommand() *cobra.Command {
	var secret vault.Secret
	var fromStdin, ownerOnly bool
	cmd := &cobra.Command{
		Use:   "set ORIGIN",
		Short: "Save a login or another secret, for use on that origin alone",
		Example: `  wayfare vault set https://wiki.example.com --username mara
  wayfare vault set https://bank.example.com --username mara --owner-only
  wayfare vault set https://api.example.com --secret x_api_key --password-stdin < key.txt`,
		Args: cobra.ExactArgs(1),
		RunE: g.onEntry("Saved for", func(origin string, _ []string) (err error) {
			if secret.Value, err = g.term.readSecret(fromStdin); err != nil {
				return err
			}
			if ownerOnly {
				if secret.Passphrase, err = g.term.choosePassphrase(origin); err != nil {
					return err
				}
			}
			return g.vault.Save(origin, secret)
		}),
	}
	cmd.Flags().StringVar(&secret.Username, "username", "",
		"the account's `NAME`; leave it out if the site asks only for a password")
	cmd.Flags().StringVar(&secret.Name, "secret", "", "save the value under this `NAME` instead of as the password")
	cmd.Flags().BoolVar(&fromStdin, "password-stdin", false, "read the value from standard input instead of asking")
	cmd.Flags().BoolVar(&ownerOnly, "owner-only", false, "keep the entry behind a passphrase, which is asked for at the terminal")
	cmd.MarkFlagsMutuallyExclusive("username", "secret")
	return cmd
}

func (g vaultCommands) vaultUseCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "use ORIGIN USERNAME",
		Short:   "Choose which of an origin's accounts is signed in to",
		Example: "  wayfare vault use https://wiki.example.com mara",
		Args:    cobra.ExactArgs(2),
		RunE: g.onEntry("Changed the account for", func(origin string, args []string) error {
			return g.vault.UseLogin(origin, args[0])
		}),
	}
}

func (g vaultCommands) vaultLockCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "lock ORIGIN",
		Short:   "Make an entry owner-only, behind a passphrase",
		Example: "  wayfare vault lock https://bank.example.com",
		Args:    cobra.ExactArgs(1),
		RunE: g.onEntry("Only you can now use the entry for", func(origin string, _ []string) error {
			passphrase, err := g.term.choosePassphrase(origin)
			if err != nil {
				return err
			}
			return g.vault.LockEntry(origin, passphrase)
		}),
	}
}

func (g vaultCommands) vaultUnlockCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "unlock ORIGIN",
		Short:   "Take the passphrase off an entry, so that agents can use it",
		Example: "  wayfare vault unlock https://bank.example.com",
		Args:    cobra.ExactArgs(1),
		RunE: g.onEntry("Agents can now use the entry for", func(origin string, _ []string) error {
			passphrase, err := g.term.askPassphrase(origin)
			if err != nil {
				return err
			}
			return g.vault.UnlockEntry(origin, passphrase)
		}),
	}
}

func (g vaultCommands) vaultRemoveCommand() *cobra.Command {
	var username, name string
	cmd := &cobra.Command{
		Use:   "remove ORIGIN",
		Short: "Remove an origin's entry, with its site's sessions and imported cookies",
		Example: `  wayfare vault remove https://wiki.example.com
  wayfare vault remove https://wiki.example.com --username mara`,
		Args: cobra.ExactArgs(1),
	}
	cmd.RunE = g.onEntry("Removed for", func(origin string, _ []string) error {
		switch {
		case cmd.Flags().Changed("username"):
			return g.vault.RemoveLogin(origin, username)
		case cmd.Flags().Changed("secret"):
			return g.vault.RemoveSecret(origin, name)
		default:
			return g.vault.RemoveEntry(origin)
		}
	})
	cmd.Flags().StringVar(&username, "username", "", "remove only the account of this `NAME`")
	cmd.Flags().StringVar(&name, "secret", "", "remove only the value of this `NAME`")
	cmd.MarkFlagsMutuallyExclusive("username", "secret")
	return cmd
}
