package decode

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A List is what a call sent for an input with several values. One slot stands for all of them.
type List struct {
	Input  string
	Values []string
	// Join is the filter that makes one text of the values. Without one, the slot is repeated for each.
	Join string
	// Indexed says that each value's name ends in its position, as tags[0] does. The slot's name lacks that end.
	Indexed bool
	// Menus give these values for the input's items, the likeliest first. With none, the items are sent as they are.
	Menus []Menu
}

// A Menu is a response's set of options, with a selector that picks one by its label.
type Menu struct {
	Call *Call
	From skill.Selector
}

// A Group is the slots of a call that may be the values of one control.
type Group struct {
	// Slot is the first of them, without any position in its name.
	Slot
	// At holds their places among the call's slots.
	At []int
	// InArray marks the items of a JSON array, and Indexed the pairs whose names count up.
	InArray, Indexed bool
}

var (
	indexedName = lazyregexp.New(`^(.+)\[(\d+)\]$`)
	// An array's items are scalars, or objects with one member, as in [{"id": 3}, {"id": 5}].
	opensArray   = lazyregexp.New(`\[\s*(\{\s*"[^"]*"\s*:\s*)?"?$`)
	betweenItems = lazyregexp.New(`^"?\s*(,|\}\s*,\s*\{\s*"[^"]*"\s*:)\s*"?$`)
	closesArray  = lazyregexp.New(`^"?\s*(\}\s*)?\]`)
)

// Groups returns each parameter and field with its repeats, each JSON array of plain values, and each other JSON value.
func (c *Call) Groups() (groups []Group) {
	byName := map[string]int{}
	for i := 0; i < len(c.Slots); i++ {
		g := Group{Slot: c.Slots[i], At: []int{i}}
		switch {
		case g.List != nil:
		case g.Place == InJSON:
			if items := c.arrayFrom(i); items != nil {
				g.At, g.InArray, i = items, true, items[len(items)-1]
			}
			groups = append(groups, g)
		case g.Place == InQuery, g.Place == InField:
			if parts := indexedName().FindStringSubmatch(g.Name); parts != nil {
				g.Name, g.Indexed = parts[1], true
			}
			key := string(g.Place) + strconv.FormatBool(g.Indexed) + g.Name
			if at, seen := byName[key]; seen {
				groups[at].At = append(groups[at].At, i)
			} else {
				byName[key], groups = len(groups), append(groups, g)
			}
		}
	}
	return slices.DeleteFunc(groups, func(g Group) bool { return g.Indexed && !strings.HasSuffix(c.Slots[g.At[0]].Name, "[0]") })
}

// arrayFrom returns the slots of the JSON array that a slot begins, if it begins one.
func (c *Call) arrayFrom(first int) []int {
	if !opensArray().MatchString(c.Slots[first].Before) {
		return nil
	}
	items := []int{first}
	for next := first + 1; ; next++ {
		after := c.bodyEnd
		if next < len(c.Slots) {
			after = c.Slots[next].Before
		}
		switch {
		case closesArray().MatchString(after):
			return items
		case next == len(c.Slots), !betweenItems().MatchString(after),
			c.Slots[next].Name != c.Slots[first].Name, c.Slots[next].Bare != c.Slots[first].Bare:
			return nil
		}
		items = append(items, next)
	}
}

// Collapse puts one slot in the place of a group's. Its value is the input's, so the call is seen to carry that input.
func (c *Call) Collapse(g Group, list List) {
	one := &c.Slots[g.At[0]]
	one.Name, one.Value, one.List = g.Name, c.Example.Inputs[list.Input], &list
	for _, at := range slices.Backward(g.At[1:]) {
		c.Slots = slices.Delete(c.Slots, at, at+1)
	}
	numbered(c.Slots[len(c.Segments()):])
}

// Lists returns what each call sent in the sample's slot, or nil unless all sent the same input's list there.
func (s Sample) Lists() (lists []*List) {
	if s.List == nil {
		return nil
	}
	for _, c := range s.Series {
		at := slices.IndexFunc(c.Slots, func(o Slot) bool { return o.List != nil && o.List.Input == s.List.Input && o.Key() == s.Key() })
		if at < 0 {
			return nil
		}
		lists = append(lists, c.Slots[at].List)
	}
	return lists
}

// Gives reports whether a menu of the call's response has just these values for the items of a list input.
func (c *Call) Gives(menu skill.Selector, input string, values []string) bool {
	var picked []string
	for _, item := range template.Items(c.Example.Inputs[input]) {
		found, err := extract.Pick(c.Doc, menu, input, item, c.Example.Lookup())
		if err != nil || len(found) != 1 {
			return false
		}
		picked = append(picked, found[0].Value)
	}
	return SameItems(picked, values)
}

// SameItems compares two lists in any order, since a page sends its options in its own.
func SameItems(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
