package verify

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
)

func isInList(path string) bool { return strings.Contains(path, "/*") }

// Leads reports whether the rows that the two runs agree on are the first of answer's, which has more.
func (b Baseline) Leads(answer json.RawMessage) bool {
	longer := columnsOf(answer, b.mask)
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
	// A count beside the rows may differ. If more differs than the rows hold, the rows are not the answer.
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
