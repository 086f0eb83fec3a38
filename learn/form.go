package learn

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// formField finds the field of an earlier page that a submitted form sent back.
// Such fields carry the form's state, so they are bound even when they never varied.
func (in situation) formField(s sample) (track, skill.Selector, bool) {
	if (s.place != inField && s.place != inQuery) || len(s.escapes) > 0 || !s.track[0].take.isFieldName(s.name) {
		return nil, skill.Selector{}, false
	}
	selectors := s.choiceSelectors()
	if s.place == inField {
		selectors = append(selectors, s.stateSelectors()...)
	}
	hasField := func(c *call) bool {
		return c.doc.Format() == skill.HTML && c.mentions(s.name) && len(c.doc.Rows(controls(s.name))) > 0
	}
	// The form that was submitted is on the latest page that has it.
	for _, producer := range slices.SortedFunc(in.producers(s, hasField), func(a, b track) int { return b[0].index - a[0].index }) {
		if from, ok := in.firstThatGives(s, producer, selectors); ok {
			return producer, from, true
		}
	}
	return nil, skill.Selector{}, false
}

func (in situation) cameFromForm(s sample) bool {
	_, _, ok := in.formField(s)
	return ok
}

func (t *take) isFieldName(name string) bool {
	return plainField().MatchString(name) && !t.isSensitive(name)
}

func named(name string) string { return `[name="` + name + `"]` }

func controls(name string) skill.Selector { return skill.Selector{In: skill.HTML, Rows: named(name)} }

// choiceSelectors proposes the option, radio button or checkbox whose label is an input.
func (s sample) choiceSelectors() []skill.Selector {
	var proposed []skill.Selector
	for _, input := range s.track[0].take.inputNames() {
		where := []skill.Match{{Is: skill.Equals, Value: inputRef(input)}}
		proposed = append(proposed,
			skill.Selector{In: skill.HTML, Rows: "select" + named(s.name) + " option", Where: where, Attr: "value"},
			skill.Selector{In: skill.HTML, Rows: "label", Where: where, Path: "input" + named(s.name), Attr: "value"})
	}
	return proposed
}

const maxSiblings = 10

// stateSelectors proposes what the page had filled in: first anywhere, then in the form that has another of the sent fields.
func (s sample) stateSelectors() []skill.Selector {
	anywhere := []skill.Selector{
		{In: skill.HTML, Path: "input" + named(s.name) + "[type=radio][checked]", Attr: "value"},
		{In: skill.HTML, Path: "select" + named(s.name) + " option[selected]", Attr: "value"},
		{In: skill.HTML, Path: "textarea" + named(s.name)},
	}
	if !s.isButtonOrTick() {
		anywhere = append(anywhere, skill.Selector{In: skill.HTML, Path: "input" + named(s.name), Attr: "value"})
	}
	proposed := slices.Clone(anywhere)
	for _, sibling := range s.track[0].slots {
		if sibling.place != inField || sibling.name == s.name || !s.track[0].take.isFieldName(sibling.name) || len(proposed) > maxSiblings*len(anywhere) {
			continue
		}
		for _, from := range anywhere {
			from.Rows, from.Where = "form", []skill.Match{{Path: named(sibling.name), Is: skill.Contains}}
			proposed = append(proposed, from)
		}
	}
	return proposed
}

// isButtonOrTick reports whether the field's value is there for the user to pick, and says nothing of the form's state.
func (s sample) isButtonOrTick() bool {
	c := s.track[0]
	for _, earlier := range slices.Backward(c.take.calls[:c.index]) {
		if earlier.doc.Format() == skill.HTML && earlier.mentions(s.name) {
			fields := earlier.doc.HTML().Find("input" + named(s.name))
			return fields.Length() > 0 && fields.Not("[type=checkbox], [type=radio], [type=submit], [type=password]").Length() == 0
		}
	}
	return false
}

var acceptedNames = words.NewSet("success ok positive saved created")

// acceptance guards a part of the page that a submitted form led to, which the form's own page lacked.
// A form that comes back with a complaint also repeats what was typed.
func (t track) acceptance() []skill.Guard {
	c := t[0]
	if !c.writes || c.doc.Format() != skill.HTML {
		return nil
	}
	form, answer := c.take.formPage(c), words.NewSet(c.take.answer)
	if form == nil {
		return nil
	}
	var guards []skill.Guard
	judged := map[string]bool{}
	for _, element := range c.doc.HTML().Find("body [class], body [id]").EachIter() {
		names := prefixed(".", element.AttrOr("class", ""))
		for _, name := range append(names, prefixed("#", element.AttrOr("id", ""))...) {
			if judged[name] || len(judged) >= maxFields || !c.take.isSteady(name[1:]) || stateNames.In(name) || !answer.In(extract.VisibleText(element)) {
				continue
			}
			judged[name] = true
			lacks := func(page *call) bool { return page.doc.HTML().Find(name).Length() == 0 }
			if !lacks(form) || slices.ContainsFunc(t, lacks) {
				continue
			}
			guard := []skill.Guard{{Selector: skill.Selector{In: skill.HTML, Path: name}}}
			if acceptedNames.In(name) {
				return guard
			}
			// Failing that, the part that shows what was written.
			if guards == nil && len(c.take.matchesIn(extract.Node{Element: element})) > 0 {
				guards = guard
			}
		}
	}
	return guards
}

func prefixed(prefix, names string) []string {
	var all []string
	for name := range strings.FieldsSeq(names) {
		all = append(all, prefix+name)
	}
	return all
}

// formPage returns the latest page before the call that has one of its fields.
func (t *take) formPage(c *call) *call {
	for _, earlier := range slices.Backward(t.calls[:c.index]) {
		if earlier.doc.Format() == skill.HTML && slices.ContainsFunc(c.slots, func(s slot) bool {
			return s.place == inField && t.isFieldName(s.name) && earlier.mentions(s.name) && len(earlier.doc.Rows(controls(s.name))) > 0
		}) {
			return earlier
		}
	}
	return nil
}
