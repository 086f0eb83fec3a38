package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/ledger"
)

func ledgerCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "ledger", Short: "Read the book"}
	cmd.AddCommand(
		balancesCommand(a), statementCommand(a), exportBookCommand(a),
		a.withBackends(&cobra.Command{Use: "entries", Short: "List every entry with its postings", Args: cobra.NoArgs},
			a.printEntries),
	)
	return cmd
}

type balanceList struct {
	Balances []ledger.AccountBalance `json:"balances"`
}

func balancesCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "balances", Short: "List every account that is not at zero", Args: cobra.NoArgs}
	asOf := cmd.Flags().String("as-of", "", "at the end of this UTC `date`, such as 2026-01-31")
	read := ledger.AllBalances
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !cmd.Flags().Changed("as-of") {
			return nil
		}
		day, err := time.Parse(time.DateOnly, *asOf)
		if err != nil {
			return fmt.Errorf("--as-of takes a year, month and day, such as 2026-01-31, not %q", *asOf)
		}
		read = func(ctx context.Context, db ledger.Querier) ([]ledger.AccountBalance, error) {
			return ledger.BalancesAsOf(ctx, db, day)
		}
		return nil
	}
	return a.withBackends(cmd, func(ctx context.Context, market backends, _ []string) error {
		balances, err := read(ctx, market.DB)
		if err != nil {
			return err
		}
		var rows []string
		for _, b := range balances {
			rows = append(rows, fmt.Sprintf("%s\t%s", b.Account, b.Amount))
		}
		return a.print(balanceList{balances}, aligned(rows))
	})
}

func statementCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "statement ACCOUNT",
		Short: "List an account's postings, newest first, with its balance after each", Args: cobra.ExactArgs(1)}
	limit := cmd.Flags().Int("limit", 50, "the `lines` on a page")
	cursor := cmd.Flags().String("cursor", "", "continue from the page that gave this `cursor`")
	return a.withBackends(cmd, func(ctx context.Context, market backends, args []string) error {
		page, err := ledger.Statement(ctx, market.DB, ledger.Account(args[0]), *cursor, *limit)
		if err != nil {
			return err
		}
		if len(page.Lines) == 0 {
			return a.print(page, "Nothing has been posted to "+args[0]+".")
		}
		rows := []string{"BOOKED (UTC)\tAMOUNT\tBALANCE\tKIND\tOTHER ACCOUNT\tENTRY"}
		for _, l := range page.Lines {
			rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%s", l.BookedAt.UTC().Format(time.DateTime), l.Amount,
				l.Balance, l.Kind, l.Other, l.Key))
		}
		return a.print(page, aligned(rows)+more(page.Next))
	})
}

func (a *app) printEntries(ctx context.Context, market backends, _ []string) error {
	out := bufio.NewWriter(a.stdout)
	write := writeEntries
	if a.json {
		write = a.writeEntriesJSON
	}
	return errors.Join(write(out, ledger.Entries(ctx, market.DB)), out.Flush())
}

// bookedEntries is the book, streamed from one snapshot.
type bookedEntries = iter.Seq2[ledger.BookedEntry, error]

func writeEntries(out *bufio.Writer, entries bookedEntries) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for entry, err := range entries {
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(table, "%s %s (%s)\n", entry.BookedAt.UTC().Format(time.DateTime), entry.Kind, entry.Key)
		for _, p := range entry.Postings {
			_, _ = fmt.Fprintf(table, "  %s\t%s -> %s\n", p.Amount, p.From, p.To)
		}
		if err := table.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// writeEntriesJSON writes an array. If reading fails part way, the error is its
// last element, so that the output is still one JSON value.
func (a *app) writeEntriesJSON(out *bufio.Writer, entries bookedEntries) error {
	encoder := json.NewEncoder(out)
	separator := "["
	for entry, err := range entries {
		if err != nil && separator == "[" {
			return err
		}
		_, _ = out.WriteString(separator)
		separator = ","
		if err != nil {
			_ = encoder.Encode(map[string]string{"error": err.Error()})
			_, _ = out.WriteString("]\n")
			_, _ = fmt.Fprintln(a.stderr, "wayfared:", err)
			return errReported
		}
		if err := encoder.Encode(entry); err != nil {
			return err
		}
	}
	if separator == "[" {
		_, _ = out.WriteString(separator)
	}
	_, err := out.WriteString("]\n")
	return err
}
