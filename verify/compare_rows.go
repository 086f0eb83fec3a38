package verify

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
)

func isInList(path string) bool { return strings.Contains(path, "/*") }

// Leads reports whether answer starts with the rows that the two runs agree on, and has more after them.
func (b Baseline) Leads(answer json.RawMessage) bool {
	longer := columnsOf(answer, b.normalise)
	var isShorter bool
	var matching, differing int
	for path, values := range b.first {
		theirs := longer[path]
		switch {
		case !slices.Equal(values, b.again[path]):
			// It is noise, such as a clock.
		case !isInList(path):
			if !slices.Equal(values, theirs) {
				differing++
			}
		case len(theirs) < len(values) || !slices.Equal(values, theirs[:len(values)]):
			return false
		default:
			matching, isShorter = matching+len(values), isShorter || len(values) < len(theirs)
		}
	}
	// A field beside the rows, such as a count, may differ. But if more values differ there than match in the rows,
	// the list is only a side part of two different answers.
	return isShorter && differing <= matching
}

// EveryRowHolds reports whether some field has the words of text in all of an answer's rows.
func EveryRowHolds(answer json.RawMessage, text string) bool {
	wanted := words.InText(strings.ToLower(text))
	lacks := func(value string) bool { return !count(words.InText(value)).holds(count(wanted)) }
	for path, values := range columnsOf(answer, strings.ToLower) {
		if len(wanted) > 0 && isInList(path) && !slices.ContainsFunc(values, lacks) {
			return true
		}
	}
	return false
}
