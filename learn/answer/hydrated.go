package answer

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// plainerRecord returns the data that a record's page was drawn from, if the page embeds that and its markup runs the
// values together, as in "By Ines Falk, no. 12". drawn are the ways to read the markup.
//
// A list is never taken so: the page may show only some of the rows that it embeds.
func (t *Target) plainerRecord(outcome decode.Series, drawn []skill.Outcome) []skill.Outcome {
	c := outcome[0]
	records := slices.DeleteFunc(embeddedRecords(c), func(o skill.Outcome) bool {
		return c.Doc.ReadsPacking(o.From.Rows+o.From.Path) || !t.keepsAnswer(outcome, o) || !t.isOnlyRecord(outcome, o)
	})
	if len(records) == 0 {
		return nil
	}
	at := slices.IndexFunc(drawn, func(o skill.Outcome) bool { return t.keepsAnswer(outcome, o) })
	if at < 0 || drawn[at].As == skill.AsTable || len(c.Doc.Rows(drawn[at].From)) > 1 {
		return nil
	}
	markup := drawn[at]
	markup.Parts = partsOf(outcome, markup)
	apart := valuesOf(c, markup)
	if slices.ContainsFunc(shownValues(c, records[0]), func(value string) bool { return !slices.Contains(apart, value) }) {
		return records[:1]
	}
	return nil
}

// embeddedRecords proposes the objects in a page's data that lose no word of the answer, innermost first.
// Nuxt files each under a hash of its address, so one of those is found by a field that it has.
func embeddedRecords(c *decode.Call) (proposed []skill.Outcome) {
	const filed = "/" + extract.Entries + "/*"
	answer := words.NewSet(c.Example.Answer)
	for _, view := range slices.Backward(c.Doc.Views()) {
		if view.Top == "" || strings.Contains(view.Top, "/*") {
			continue
		}
		proposed = append(proposed, objectProposals(c, view)...)
		extract.WalkKeyed(view.Root, view.Top, c.Example.IsDataKey, func(path string, node any) {
			parent, field, isFiled := strings.Cut(path, filed+"/value/")
			text, _ := node.(string)
			isOwnField := isFiled && !strings.Contains(field, "/") && !strings.Contains(parent, "/*")
			if isOwnField && answer.In(text) && c.Example.IsShape(path) && len(proposed) < locate.MaxSelectors {
				has := []skill.Match{{Path: "/value/" + field, Is: skill.Contains}}
				from := skill.Selector{In: skill.JSON, Rows: parent + filed, Where: has, Path: "/value"}
				proposed = append(proposed, skill.Outcome{As: skill.AsData, From: from})
			}
		})
	}
	return proposed
}

// isOnlyRecord reports whether, in every recording, the outcome is one object whose own fields the page showed.
// An object around a list of all the records has the answer's words too, but in no field of its own.
func (t *Target) isOnlyRecord(outcome decode.Series, o skill.Outcome) bool {
	const fewestShown = 2
	return every(outcome, func(c *decode.Call) bool { return len(shownValues(c, o)) >= fewestShown })
}

// shownValues returns the record's own texts that the answer showed, or none if the outcome is not one record.
func shownValues(c *decode.Call, o skill.Outcome) (shown []string) {
	answer, _ := c.Doc.Outcome(o, c.Example.Lookup()) // An answer that cannot be read has no values.
	records := extract.At(answer.Value, "/*")
	if len(records) != 1 {
		return nil
	}
	for _, member := range extract.At(records[0], "/"+extract.Entries+"/*/value") {
		if text, _ := member.(string); len(text) >= decode.ShortInput && strings.Contains(c.Example.Answer, text) {
			shown = append(shown, text)
		}
	}
	return shown
}

// valuesOf returns each value that the outcome gives by itself.
func valuesOf(c *decode.Call, o skill.Outcome) []string {
	text, _ := answerText(c, o)
	return strings.Split(text, "\n")
}
