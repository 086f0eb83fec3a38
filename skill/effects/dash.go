package effects

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
)

// asDashCallback has a callback judged by the ids of the controls that set it off, in place of its address.
// The "update" in that address is of the page. Nothing shows a read either, so only its teacher can say that it is one.
func (r request) asDashCallback() request {
	last := len(r.segments) - 1
	if last < 0 || !codec.IsDashAddress("/"+r.segments[last].text) {
		return r
	}
	r.segments = r.segments[:last]
	for _, p := range r.fields {
		if p.Name == "changedPropIds" {
			control := p.Value[:max(0, strings.LastIndex(p.Value, "."))]
			r.fields = append(r.fields, skill.Parameter{Place: skill.InBody, Name: "action", Value: withoutButton(control)})
		}
	}
	return r
}

// withoutButton leaves "submit" of "submit-button".
func withoutButton(id string) string {
	parts := strings.FieldsFunc(id, func(r rune) bool { return r == '-' || r == '_' })
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "button" || part == "btn" }), "-")
}
