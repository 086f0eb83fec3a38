package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/vault"
)

type vaultListing struct {
	// Key is where the vault's key is kept.
	Key     string        `json:"key"`
	Entries []vault.Entry `json:"entries"`
}

func (g vaultCommands) vaultListCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the entries, without their secrets",
		Example: "  wayfare vault list",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) (err error) {
			var listing vaultListing
			if listing.Key, err = g.vault.KeyPlace(); err != nil {
				return err
			}
			if listing.Entries, err = g.vault.Entries(); err != nil {
				return err
			}
			return g.term.print(listing, listing.text())
		},
	}
}

func (l vaultListing) text() string {
	if len(l.Entries) == 0 {
		return "No login is saved. Add one with `wayfare vault set` or `wayfare vault import`."
	}
	rows := []string{"ORIGIN\tLOGIN\tSPARE LOGINS\tSECRETS\tSAVED"}
	for _, e := range l.Entries {
		login := "-"
		if e.OwnerOnly {
			login = "(owner-only)"
		} else if e.Username != nil {
			login = listOf([]string{*e.Username})
		}
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%s (%s)", plain(e.Origin), login, listOf(e.Spare),
			listOf(e.Secrets), e.SavedAt.Format(time.DateOnly), e.SavedBy))
	}
	if l.Key == vault.KeyInKeyring {
		return table(rows) + "The vault's key is in the system keyring."
	}
	return table(rows) + "The vault's key is in a private file beside it."
}

func listOf(names []string) string {
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = cmp.Or(plain(name), "(no name)")
	}
	return cmp.Or(strings.Join(shown, ", "), "-")
}
