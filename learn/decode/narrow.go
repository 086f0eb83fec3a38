package decode

import (
	"slices"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// NarrowBody replaces the call's JSON body by the part of it that is left to explain.
func (c *Call) NarrowBody(part string) {
	slots, end, _ := keyedSlots(part, c.Example.IsDataKey) // The caller wrote it as JSON.
	others := slices.DeleteFunc(slices.Clone(c.Slots), func(s Slot) bool { return s.Place == InJSON })
	c.Slots, c.bodyEnd = slices.Concat(others, numbered(slots)), end
}

// JSONBody returns the text of the call's body, or "" if that is no JSON.
func (c *Call) JSONBody() string {
	if c.bodyKind != skill.JSON {
		return ""
	}
	step := c.Step(func(s Slot) (skill.Pair, bool) { return skill.Pair{Value: s.Literal(s.Value)}, true })
	return template.Rewrite(step.Body.Text, template.Ref.String)
}
