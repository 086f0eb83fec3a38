package main

import (
	"bufio"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/sandbox"
)

func exportBookCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "export", Short: "Write the whole book to standard output, as of one moment", Args: cobra.NoArgs}
	format := cmd.Flags().String("format", "hledger", "hledger or csv")
	var write func(io.Writer, bookedEntries) error
	cmd.PreRunE = func(*cobra.Command, []string) error {
		switch strings.ToLower(*format) {
		case "hledger":
			write = writeJournal
		case "csv":
			write = writeCSV
		default:
			return fmt.Errorf("--format is hledger or csv, not %q", *format)
		}
		if a.json {
			return errors.New("an export is not JSON: use \"wayfared ledger entries --json\"")
		}
		return nil
	}
	return a.withBook(cmd, func(ctx context.Context, book sandbox.Backends, _ []string) error {
		out := bufio.NewWriter(a.stdout)
		if err := write(out, wellFormed(ledger.Entries(ctx, book.DB))); err != nil {
			return fmt.Errorf("the export is incomplete: %w", err)
		}
		return out.Flush()
	})
}

// wellFormed stops at a name that another program put in the book, and that could be read as syntax or a formula.
func wellFormed(entries bookedEntries) bookedEntries {
	return func(yield func(ledger.BookedEntry, error) bool) {
		for entry, err := range entries {
			if err == nil {
				if err = entry.Validate(); err != nil {
					err = fmt.Errorf("entry %q: %w", entry.Key, err)
				}
			}
			if !yield(entry, err) {
				return
			}
		}
	}
}

// writeJournal declares each account where it first appears, so one pass is enough.
func writeJournal(out io.Writer, entries bookedEntries) error {
	text := []byte("; Dates are in UTC. Debits are positive.\ncommodity 1000.000000 USDC\n")
	if _, err := out.Write(text); err != nil {
		return err
	}
	declared := map[ledger.Account]bool{}
	for entry, err := range entries {
		if err != nil {
			return err
		}
		text = append(text[:0], '\n')
		for _, p := range entry.Postings {
			for _, account := range []ledger.Account{p.From, p.To} {
				if !declared[account] {
					declared[account] = true
					text = fmt.Appendf(text, "account %s\n", account)
				}
			}
		}
		text = fmt.Appendf(text, "%s * (%s) %s\n", entry.BookedAt.UTC().Format(time.DateOnly), entry.Key, entry.Kind)
		for _, p := range entry.Postings {
			text = fmt.Appendf(text, "    %s  %s USDC\n    %s  %s USDC\n", p.From, p.Amount.Decimal(), p.To, (-p.Amount).Decimal())
		}
		if _, err := out.Write(text); err != nil {
			return err
		}
	}
	return nil
}

func writeCSV(out io.Writer, entries bookedEntries) error {
	table := csv.NewWriter(out)
	if err := table.Write([]string{"booked_at", "entry", "kind", "debit_account", "credit_account", "amount_usdc"}); err != nil {
		return err
	}
	for entry, err := range entries {
		if err != nil {
			return err
		}
		bookedAt := entry.BookedAt.UTC().Format(time.RFC3339Nano)
		for _, p := range entry.Postings {
			if err := table.Write([]string{bookedAt, textCell(entry.Key), textCell(entry.Kind), string(p.From), string(p.To), p.Amount.Decimal()}); err != nil {
				return err
			}
		}
	}
	table.Flush()
	return table.Error()
}

// textCell keeps a spreadsheet from taking a name such as 007 or 1e5 for a number.
func textCell(name string) string {
	if unicode.IsLetter(rune(name[0])) {
		return name
	}
	return "'" + name
}
