package identity

import (
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// receiveTerms describes which messages a step takes, since one stream may serve many tasks. How a step knows that its
// answer has ended is left out, as guards are: two people who record one task may well find different signs of it.
func receiveTerms(step skill.Step) []Term {
	if step.Receive == nil {
		return nil
	}
	terms := []Term{{Line: "over " + step.Receive.Over + " " + step.Receive.Namespace}}
	for _, condition := range step.Receive.Keep {
		terms = append(terms, Term{Line: "keep " + condition.Path + " " + template.Anonymous(condition.Equals)})
	}
	return terms
}
