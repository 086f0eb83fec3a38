// Package lists finds where requests send an input that has several values, as a multi-select or a group of boxes does.
//
// It leaves one slot in the place of those values, so the later stages see one input and one value.
package lists

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// Collapse finds the examples' lists. It refuses a list that no request sends.
func Collapse(examples []*decode.Example) error {
	for _, name := range examples[0].InputNames() {
		isDeclared := slices.ContainsFunc(examples, func(t *decode.Example) bool { return template.IsList(t.Inputs[name]) })
		mayBeList := slices.ContainsFunc(examples, func(t *decode.Example) bool { return readsAsList(t, name) })
		if !isDeclared && !mayBeList && !widen(examples, name) {
			continue
		}
		all := make([][]sending, len(examples))
		for i, t := range examples {
			all[i] = sendingsOf(t, name)
		}
		unsent := slices.IndexFunc(all, func(found []sending) bool { return len(found) == 0 })
		if unsent >= 0 && isDeclared {
			return refusal.New(refusal.CodeInputUnused, "no request of recording %d sends just the items of the list %s: "+
				"it must have an item, and name every option that is chosen, by its label", unsent+1, name)
		}
		for i := 0; unsent < 0 && i < len(examples); i++ {
			t := examples[i]
			t.Inputs[name], t.Lists = template.List(template.Items(t.Inputs[name])...), append(t.Lists, name)
			for _, s := range slices.Backward(all[i]) {
				s.call.Collapse(s.group, s.list)
			}
		}
	}
	return nil
}

// readsAsList reports whether an input is a JSON array that no request holds as it stands, as a typed one would be.
func readsAsList(t *decode.Example, name string) bool {
	_, isArray := template.ParseList(t.Inputs[name])
	return isArray && !slices.ContainsFunc(t.Calls, func(c *decode.Call) bool {
		return slices.ContainsFunc(c.Slots, func(s decode.Slot) bool { return strings.Contains(s.Value, t.Inputs[name]) })
	})
}

// A sending is one place in which a call sends a list.
type sending struct {
	call  *decode.Call
	group decode.Group
	list  decode.List
}

// sendingsOf returns at most one sending for each call.
func sendingsOf(t *decode.Example, input string) (found []sending) {
	items := template.Items(t.Inputs[input])
	if len(items) == 0 || len(items) > skill.MaxListItems {
		return nil
	}
	menus := newMenus(t, input)
	for _, c := range t.Calls[max(0, len(t.Calls)-decode.MaxExamined):] {
		var fitting []sending
		for _, g := range c.Groups() {
			if s, ok := sendingIn(c, g, items, menus); ok {
				fitting = append(fitting, s)
			}
		}
		// A lone short value, such as 1, may be in several places by coincidence.
		if named := slices.DeleteFunc(slices.Clone(fitting), func(s sending) bool { return !s.isNamed() }); len(named) > 0 {
			fitting = named
		}
		if len(fitting) > 0 && fitting[0].isTelling() {
			found = append(found, fitting[0])
		}
	}
	return found
}

// sendingIn reports whether a group holds the values of the items, and no others.
func sendingIn(c *decode.Call, g decode.Group, items []string, menus *menus) (sending, bool) {
	if g = withoutHidden(c, g); len(g.At) == 0 {
		return sending{}, false
	}
	for _, list := range readings(c, g) {
		if len(list.Values) != len(items) {
			continue
		}
		list.Input, list.Menus = menus.input, menus.giving(c, g, list.Values)
		if len(list.Menus) == 0 && !decode.SameItems(list.Values, items) {
			continue
		}
		s := sending{c, g, list}
		if len(items) == 1 && list.Join == "" && !s.isSurelyRepeated() {
			s.list.Join = template.OneFilter
		}
		return s, true
	}
	return sending{}, false
}

// withoutHidden leaves out the hidden fields that share a control's name, which many forms send to mean "none".
func withoutHidden(c *decode.Call, g decode.Group) decode.Group {
	if g.Place == decode.InJSON || len(g.At) == 1 {
		return g
	}
	hidden := []string{""}
	if page := locate.FormPage(c.Example, c); page != nil && locate.IsFieldName(c.Example, g.Name) {
		for _, field := range page.Doc.HTML().Find("input[type=hidden]" + locate.ByName(g.Name)).EachIter() {
			hidden = append(hidden, field.AttrOr("value", ""))
		}
	}
	// A script's picker keeps the chosen values themselves in hidden fields, but those are not in the page as it came.
	g.At = slices.DeleteFunc(slices.Clone(g.At), func(at int) bool { return slices.Contains(hidden, c.Slots[at].Value) })
	return g
}

// readings returns the ways in which a group can be read as a list.
func readings(c *decode.Call, g decode.Group) (lists []decode.List) {
	var values []string
	for _, at := range g.At {
		values = append(values, c.Slots[at].Value)
	}
	if len(values) == 1 && !g.InArray && !g.Indexed {
		if items, ok := template.ParseList(values[0]); ok && strings.TrimSpace(template.List(items...)) == strings.ReplaceAll(values[0], `", "`, `","`) {
			return []decode.List{{Values: items, Join: template.ArrayFilter}}
		}
		for _, separator := range template.Separators {
			if parts := strings.Split(values[0], separator.Text); len(parts) > 1 {
				lists = append(lists, decode.List{Values: parts, Join: separator.Filter})
			}
		}
	}
	return append(lists, decode.List{Values: values, Indexed: g.Indexed})
}

// isNamed reports whether the values were sent under the name of the input, or of the control that offered them.
func (s sending) isNamed() bool {
	return words.NewSet(strings.Join(words.Of(s.list.Input), " ")).In(s.group.Name) || s.hasOwnControl()
}

func (s sending) hasOwnControl() bool {
	return slices.ContainsFunc(s.list.Menus, func(menu decode.Menu) bool { return isControl(menu.From, s.group.Name) })
}

func (s sending) isTelling() bool {
	return len(s.list.Values) > 1 || len(s.list.Values[0]) >= decode.ShortInput || s.isNamed() || s.isSurelyRepeated()
}

// isSurelyRepeated reports whether one value shows how several would be sent.
func (s sending) isSurelyRepeated() bool {
	isSubmittedForm := s.group.Place != decode.InJSON && s.hasOwnControl() && (s.call.Navigates || s.call.Kind == "document")
	return s.group.InArray || s.group.Indexed || strings.HasSuffix(s.group.Name, "[]") || isSubmittedForm
}
