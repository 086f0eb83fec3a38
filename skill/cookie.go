package skill

import (
	"slices"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/skill/template"
)

// cookies checks the cookies that a step sets. They are for choices, so they hold nothing but text and inputs.
func (v *validator) cookies(step Step) {
	others := step.Query
	if step.Body != nil {
		others = slices.Concat(others, step.Body.Fields)
	}
	v.require(!slices.ContainsFunc(others, func(p Pair) bool { return p.Cookie }), "a cookie belongs among the headers")
	for _, header := range step.Headers {
		if header.Cookie {
			isNoInput := func(ref template.Ref) bool { return ref.Scope != template.Input }
			isChoice := !cookies.IsClearance(header.Name) && !slices.ContainsFunc(template.Refs(header.Value), isNoInput)
			v.require(isChoice, "it cannot set the cookie %.70q", header.Name)
		}
	}
}
