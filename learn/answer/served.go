package answer

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill/template"
)

var (
	// shownValue matches a date, or a number with separators, as a page may print it.
	shownValue = lazyregexp.New(`\b(?:\d{1,2}\.? \pL{3,10}\.? \d{4}|\pL{3,10}\.? \d{1,2}, \d{4}|\d{1,2}[./]\d{1,2}[./]\d{4}|` +
		`\d{1,3}(?:[.,\x{a0}\x{202f}]\d{3})+(?:[.,]\d\d)?|\d+[.,]\d\d)\b`)
	// servedSpellings are the filters that lead from what a page prints to what its data may have held.
	servedSpellings = [][]string{
		{template.DecimalPoint}, {template.DecimalComma},
		{template.DecimalPoint, "fixed"}, {template.DecimalComma, "fixed"},
		{template.DecimalPoint, "cents"}, {template.DecimalComma, "cents"},
		{template.DayFirst}, {template.MonthFirst},
	}
)

// maxRespelt bounds the values that are looked for, since each search may read every response.
const maxRespelt = 200

// asServed returns an example's answer with its dates and amounts spelt as the site sent them. A script may print
// 4167 as $41.67, and 2027-07-04 as 4 July 2027. Those words are in no response, and in a list of prices they are most
// of the answer.
func asServed(example *decode.Example) string {
	left := maxRespelt
	texts := map[*decode.Call]string{}
	isServed := func(value string) bool {
		// A date may run on into its time, as in 2027-07-04T09:30, so its last part need not be a word of its own.
		whole := words.InText(value)
		if strings.Count(value, "-") == 2 {
			whole = whole[:2]
		}
		return slices.ContainsFunc(example.Calls, func(c *decode.Call) bool {
			if slices.ContainsFunc(whole, func(word string) bool { return !c.Vocabulary()[word] }) {
				return false
			}
			if _, isRead := texts[c]; !isRead {
				texts[c] = c.Doc.Readable() + " " + c.Doc.EncodedText()
			}
			return strings.Contains(texts[c], value)
		})
	}
	return shownValue().ReplaceAllStringFunc(example.Answer, func(shown string) string {
		if left--; left < 0 || isServed(shown) {
			return shown
		}
		for _, filters := range servedSpellings {
			value, err := template.Ref{Filters: filters}.Apply(shown)
			// A short number is in some response by coincidence.
			if err == nil && len(value) >= decode.ShortInput && isServed(value) {
				return value
			}
		}
		return shown
	})
}
