package lists

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// menus finds, in one recording, the responses that offered the items of one input.
type menus struct {
	input string
	items []string
	// offering are the calls whose responses mention the first item, the latest first.
	offering []*decode.Call
	controls map[*decode.Call][]skill.Selector
}

func newMenus(t *decode.Example, input string) *menus {
	m := &menus{input: input, items: template.Items(t.Inputs[input]), controls: map[*decode.Call][]skill.Selector{}}
	for _, c := range slices.Backward(t.Calls) {
		mentions := locate.Mentions(c, m.items[0]) || strings.Contains(strings.ToLower(c.Doc.Readable()), strings.ToLower(m.items[0]))
		if len(m.offering) < locate.MaxProducers && !c.Opaque && !c.Writes && mentions {
			m.offering, m.controls[c] = append(m.offering, c), controlsIn(c, input)
		}
	}
	return m
}

// giving returns the menus that came before a call, and have just these values for the items.
func (m *menus) giving(sender *decode.Call, g decode.Group, values []string) (found []decode.Menu) {
	for _, c := range m.offering {
		if c.Index >= sender.Index || c.Doc == sender.Doc || !locate.Mentions(c, values[0]) {
			continue
		}
		selectors := slices.Clone(m.controls[c])
		// Data that only repeats the items may be suggestions, beside which the site takes any other.
		if !decode.SameItems(values, m.items) {
			selectors = append(selectors, m.rowsIn(c, sender, g, values)...)
		}
		for _, from := range selectors {
			if c.Gives(from, m.input, values) && !c.Example.SelectsByData(from) {
				found = append(found, decode.Menu{Call: c, From: from})
			}
		}
	}
	// Two controls may have the same options, as "to" and "cc" do.
	others := slices.DeleteFunc(slices.Clone(found), func(menu decode.Menu) bool { return isControl(menu.From, g.Name) })
	return append(slices.DeleteFunc(found, func(menu decode.Menu) bool { return !isControl(menu.From, g.Name) }), others...)
}

func isControl(from skill.Selector, name string) bool {
	return strings.Contains(from.Rows+from.Path, locate.ByName(name))
}

// controlsIn proposes each multi-select and each group of boxes of a page.
func controlsIn(c *decode.Call, input string) (proposed []skill.Selector) {
	if c.Doc.Format() != skill.HTML {
		return nil
	}
	where := []skill.Match{{Is: skill.Equals, Value: locate.InputRef(input)}}
	seen := map[string]bool{}
	for _, control := range c.Doc.HTML().Find("select[multiple], input[type=checkbox]").EachIter() {
		css := "input[type=checkbox]"
		if control.Is("select") {
			css = "select[multiple]"
		}
		if name := control.AttrOr("name", ""); locate.IsFieldName(c.Example, name) {
			css += locate.ByName(name)
		} else if id := control.AttrOr("id", ""); control.Is("select") && locate.IsFieldName(c.Example, id) {
			css += `[id="` + id + `"]`
		}
		if seen[css] || len(proposed) >= locate.MaxSelectors {
			continue
		}
		seen[css] = true
		from := skill.Selector{In: skill.HTML, Rows: css, Where: where, Attr: extract.ControlValue}
		switch {
		case control.Is("select"):
			from.Rows += " option"
		case control.Closest("label").Length() > 0:
			from.Rows, from.Path = "label", css
		case control.AttrOr("id", "") == "":
			// With no label element, the box's text is that of the item or the row around it.
			from.Rows, from.Path = "li, tr, p", css
		}
		proposed = append(proposed, from)
	}
	return proposed
}

// rowsIn proposes the rows, of JSON or of a page, in which the first item is the label of one of the values.
func (m *menus) rowsIn(c, sender *decode.Call, g decode.Group, values []string) (proposed []skill.Selector) {
	// Package locate looks for rows by the example's inputs, which are single values.
	inputs := c.Example.Inputs
	c.Example.Inputs = map[string]string{m.input: m.items[0]}
	defer func() { c.Example.Inputs = inputs }()
	for _, value := range values {
		sample := decode.Sample{Slot: g.Slot, Series: decode.Series{sender}, Names: []string{g.Name}}.With([]string{value})
		for _, from := range locate.SelectorsFor(decode.Series{c}, sample) {
			if len(from.Where) == 1 && from.Where[0].Value == locate.InputRef(m.input) && len(proposed) < locate.MaxSelectors {
				// A label that is only contained in another would pick an option that nobody named.
				from.Where = []skill.Match{{Path: from.Where[0].Path, Is: skill.Equals, Value: from.Where[0].Value}}
				proposed = append(proposed, from)
			}
		}
	}
	return proposed
}
