package skill

import (
	"github.com/wayfare-market/wayfare/skill/template"
)

// amendment admits nothing but a binding in Amends and At, since the scans of a skill do not look for constants there.
func (v *validator) amendment(body Body) {
	if body.Amends+body.At == "" {
		return
	}
	isBinding := func(text string) bool {
		refs := template.Refs(text)
		return len(refs) == 1 && text == template.Ref{Scope: template.Bind, Name: refs[0].Name}.String()
	}
	// Such a step is sent unconfirmed, and is judged by its text, which does not show what the document holds.
	v.require(!v.opening, "a step that opens a session cannot amend a document")
	v.require(body.Kind == JSON, "only a JSON body amends a document")
	v.require(isBinding(body.Amends) && (body.At == "" || isBinding(body.At)), "amends and at must each be one binding")
}
