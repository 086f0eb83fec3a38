package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"
)

// print writes value under --json, and otherwise the text for a person.
func (a *app) print(value any, text string) error {
	if a.json {
		return a.printJSON(value)
	}
	_, err := fmt.Fprintln(a.stdout, text)
	return err
}

func (a *app) printJSON(value any) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// aligned lines up tab-separated rows.
func aligned(rows []string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprint(columns, strings.Join(rows, "\n"))
	_ = columns.Flush()
	return text.String()
}

// more says how to get the page after this one, if there is one.
func more(cursor string) string {
	if cursor == "" {
		return ""
	}
	return "\nThere are more: add --cursor " + cursor
}
