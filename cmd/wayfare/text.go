package main

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"
)

// plain keeps text from a market or a site on one line and in one cell, so that it cannot pass for another.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}

func plainLines(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(plain(line) + "\n")
	}
	return text.String()
}

// table lines up rows of cells that are separated by tabs.
func table(rows []string) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(w, strings.Join(rows, "\n"))
	_ = w.Flush()
	return text.String()
}

func cursorFlag(cmd *cobra.Command, cursor *string) {
	cmd.Flags().StringVar(cursor, "cursor", "", "where the page before ended")
}

func nextPage(cursor string) string {
	if cursor == "" {
		return ""
	}
	return "For more, add --cursor " + plain(cursor)
}
