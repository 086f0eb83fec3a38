package main

import (
	"context"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/internal/sandbox"
	"github.com/wayfare-market/wayfare/ledger"
)

func ledgerCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "ledger", Short: "Read the book"}
	cmd.AddCommand(
		a.withBook(&cobra.Command{Use: "balances", Short: "List every account that is not at zero", Args: cobra.NoArgs}, a.printBalances),
		a.withBook(&cobra.Command{Use: "entries", Short: "List every entry with its postings", Args: cobra.NoArgs}, a.printEntries),
	)
	return cmd
}

func (a *app) printBalances(ctx context.Context, book sandbox.Backends, _ []string) error {
	balances, err := ledger.TrialBalance(ctx, book.DB)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(balances)
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, b := range balances {
		_, _ = fmt.Fprintf(table, "%s\t%s\n", b.Account, b.Amount)
	}
	return table.Flush()
}

func (a *app) printEntries(ctx context.Context, book sandbox.Backends, _ []string) error {
	entries := []ledger.BookedEntry{}
	for entry, err := range ledger.Entries(ctx, book.DB) {
		if err != nil {
			return err
		}
		entries = append(entries, entry)
	}
	if a.json {
		return a.printJSON(entries)
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, entry := range entries {
		_, _ = fmt.Fprintf(table, "%s %s (%s)\n", entry.BookedAt.UTC().Format(time.DateTime), entry.Kind, entry.Key)
		for _, p := range entry.Postings {
			_, _ = fmt.Fprintf(table, "  %s\t%s -> %s\n", p.Amount, p.From, p.To)
		}
	}
	return table.Flush()
}
