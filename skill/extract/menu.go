package extract

import (
	"slices"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// Options returns all that a menu offers. A menu is a selector whose matches pick a row by its label.
func Options(d *Doc, menu skill.Selector) ([]Found, error) {
	menu.Where = nil
	return d.Values(menu, nil)
}

// Pick returns what a menu has for one item of a list input: the values with that label or, if there are none, the
// item itself if it is one of the menu's values.
func Pick(d *Doc, menu skill.Selector, input, item string, lookup Lookup) ([]Found, error) {
	found, err := d.Values(menu, func(ref template.Ref) (string, error) {
		if ref.Scope == template.Input && ref.Name == input {
			return item, nil
		}
		return lookup(ref)
	})
	if err != nil || len(found) > 0 {
		return found, err
	}
	found, err = Options(d, menu)
	return slices.DeleteFunc(found, func(option Found) bool { return option.Value != item }), err
}
