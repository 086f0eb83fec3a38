package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/reports"
)

func exportBookCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "export", Short: "Write the whole book to standard output, as of one moment", Args: cobra.NoArgs}
	format := cmd.Flags().String("format", "hledger", "hledger or csv")
	var write func(reports.Book, context.Context, io.Writer) error
	cmd.PreRunE = func(*cobra.Command, []string) error {
		switch strings.ToLower(*format) {
		case "hledger":
			write = reports.Book.ExportJournal
		case "csv":
			write = reports.Book.ExportCSV
		default:
			return fmt.Errorf("--format is hledger or csv, not %q", *format)
		}
		if a.json {
			return errors.New("an export is not JSON: use \"wayfared ledger entries --json\"")
		}
		return nil
	}
	return a.withBackends(cmd, func(ctx context.Context, market backends, _ []string) error {
		out := bufio.NewWriter(a.stdout)
		if err := write(reports.Book{DB: market.DB}, ctx, out); err != nil {
			return fmt.Errorf("the export is incomplete: %w", err)
		}
		return out.Flush()
	})
}
