package attribution

import (
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// A Change is a line that a version added or removed.
type Change struct {
	Line  string
	Added bool
}

// Diff compares two sorted lists of a route's facts.
func Diff(before, after []string) []Change {
	differ := diffmatchpatch.New()
	// With a deadline, the diff on a busy machine would be cut short, and would report lines that did not change.
	differ.DiffTimeout = 0
	a, b, lines := differ.DiffLinesToRunes(asText(before), asText(after))
	var changes []Change
	for _, run := range differ.DiffCharsToLines(differ.DiffMainRunes(a, b, false), lines) {
		if run.Type == diffmatchpatch.DiffEqual {
			continue
		}
		for line := range strings.Lines(run.Text) {
			changes = append(changes, Change{Line: strings.TrimSuffix(line, "\n"), Added: run.Type == diffmatchpatch.DiffInsert})
		}
	}
	return changes
}

func asText(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}
