package effects

import (
	"fmt"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
)

// DialogFinding judges the words of a dialog that the user agreed to. Its weight is zero if they say nothing of a write.
// A dialog is a sentence and not a label, so its verb may stand anywhere: "Are you sure you want to delete it?"
func DialogFinding(message string) skill.Finding {
	weight := Control{Label: message, Posts: true}.Finding().Weight
	for _, clause := range clauses(message) {
		if _, found := strayVerb(clause); found && !choosesView(clause) {
			weight = skill.Proof
		}
		for _, verb := range verbsOf(clause) {
			followsTo := verb.Start > 0 && toMarkers[clause[verb.Start-1].Folded]
			if followsTo && !choosesView(clause[verb.Start:]) {
				weight = max(weight, verb.weight(clause, true))
			}
		}
	}
	if weight == 0 {
		return skill.Finding{}
	}
	return skill.Finding{Weight: weight, Text: fmt.Sprintf("the dialog that was accepted says %.80q", words.Squeeze(message))}
}
