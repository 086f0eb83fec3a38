package effects

import (
	"fmt"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
)

// A Control is a button, a link or an option that was used.
type Control struct {
	Label string
	// MayBeName marks a link or an option, whose label is often the name of a thing.
	MayBeName bool
	// Posts says that the control sent a request whose method does not read.
	Posts bool
	// LedToForm says that the control only opened a page with a form to fill in.
	LedToForm bool
}

// Finding judges the control's label. Its weight is zero if the label says nothing of a write.
func (c Control) Finding() skill.Finding {
	const longestLinkLabel = 40 // Anything longer is a headline.
	all := clauses(c.Label)
	if len(all) == 0 || sends.Is(c.Label) || c.MayBeName && len([]rune(c.Label)) > longestLinkLabel {
		return skill.Finding{}
	}
	finding := skill.Finding{Text: fmt.Sprintf("the control that sent it says %.60q", words.Squeeze(c.Label))}
	for i, clause := range all {
		verb, _ := mainVerb(clause)
		weight := verb.weight(clause, i == 0)
		switch {
		case weight == 0 || choosesView(clause):
			continue
		case verb.list == acts || c.Posts:
		case c.LedToForm || verb.list == forms:
			continue
		case verb.list == nounsToo && weight < skill.Proof:
			weight = skill.Hint
		default:
			weight = skill.Doubt
		}
		finding.Weight = max(finding.Weight, weight)
	}
	return finding
}

// LabelWrites reports whether a button's label, or with mayBeName a link's or an option's, may ask for a write.
func LabelWrites(label string, mayBeName bool) bool {
	return Control{Label: label, MayBeName: mayBeName, Posts: !mayBeName}.Finding().Weight != 0
}
