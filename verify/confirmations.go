package verify

import (
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

var (
	donePhrases = lexicon.Named("effects/done")
	messageKeys = lexicon.Named("effects/messages")
)

const (
	notices = `[role=status], [role=alert], [class*=flash], [class*=toast], [class*=success], [id*=flash]`
	// A record may have a field such as "deleted" too, but it has more fields than a confirmation.
	maxConfirmationMembers = 3
)

// reportsChange says how a run's responses report a write, if they do. Only a clear confirmation
// counts, since a record's data may say "cancelled" too, and a probe that is taken for a write is never sent again.
func reportsChange(docs []*extract.Doc, inputs map[string]string) string {
	var typed []string
	for _, value := range inputs {
		if words.Fold(value) != "" {
			typed = append(typed, words.Fold(value))
		}
	}
	for _, doc := range docs {
		switch {
		case doc.Status == http.StatusCreated:
			return "the site answered 201 Created"
		case doc.Status/100 == 2 && confirmsChange(doc, typed):
			return "the site's answer reports a change"
		}
	}
	return ""
}

func confirmsChange(doc *extract.Doc, typed []string) bool {
	switch doc.Format() {
	case skill.JSON:
		root, _ := doc.Data(skill.JSON)
		members, _ := root.(map[string]any)
		for key, member := range members {
			text, _ := extract.Scalar(member)
			affirms := len(members) <= maxConfirmationMembers && (text == "true" || text == "1")
			keySaysDone := donePhrases.Is(key) && (affirms || slices.Contains(typed, words.Fold(text)))
			if keySaysDone || messageKeys.Is(key) && saysDone(text, typed) {
				return true
			}
		}
	case skill.HTML:
		// A page may greet every visitor with a notice, so only one that names an input counts.
		for _, notice := range firstOf(doc.HTML().Find(notices).Not("tr, td, td *, template *, [hidden]"), maxForms) {
			text := notice.Text()
			if saysDone(text, typed) && slices.ContainsFunc(typed, func(value string) bool { return words.Holds(text, value) }) {
				return true
			}
		}
	}
	return false
}

// saysDone ignores a phrase that only repeats an input, as in "No results for deleted".
func saysDone(message string, typed []string) bool {
	if len(message) > maxLabelBytes {
		return false
	}
	text := lexicon.Prose(message)
	return slices.ContainsFunc(donePhrases.Find(text), func(m lexicon.Match) bool {
		return !slices.ContainsFunc(typed, func(value string) bool { return words.Holds(value, text[m.Start:m.End].String()) })
	})
}
