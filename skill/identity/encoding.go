package identity

import (
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// encodingTerms describes which values a step encodes, since the same template then makes another request.
// A wayfare/v1 skill encodes none, so its id has no such term.
func encodingTerms(step skill.Step) (terms []Term) {
	for _, value := range step.EncodedValues() {
		terms = append(terms, Term{Line: "encode " + string(value.Place) + " " + template.Anonymous(value.Name) + " " + value.As})
	}
	return terms
}
