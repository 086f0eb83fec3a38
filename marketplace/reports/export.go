package reports

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"time"
	"unicode"

	"github.com/wayfare-market/wayfare/ledger"
)

// bookedEntries is the whole ledger, streamed from one snapshot.
type bookedEntries = iter.Seq2[ledger.BookedEntry, error]

// ExportJournal writes the whole ledger, as of one moment, as a journal for hledger.
func (b Book) ExportJournal(ctx context.Context, out io.Writer) error {
	return writeJournal(out, wellFormed(ledger.Entries(ctx, b.DB)))
}

// ExportCSV writes the whole ledger, as of one moment, with one row for each posting.
func (b Book) ExportCSV(ctx context.Context, out io.Writer) error {
	return writeCSV(out, wellFormed(ledger.Entries(ctx, b.DB)))
}

// wellFormed yields an error for an entry with a name that the ledger itself would have refused. Only another program
// can have written such a name, and in an export it could be read as hledger's syntax or as a spreadsheet's formula.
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
			row := []string{bookedAt, textCell(entry.Key), textCell(entry.Kind), string(p.From), string(p.To), p.Amount.Decimal()}
			if err := table.Write(row); err != nil {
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
