package explain

import (
	"slices"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// formField finds the field of an earlier page that a submitted form sent back.
// Such fields carry the form's state, so they are bound even when they never varied.
func (in Situation) formField(s decode.Sample) (decode.Series, skill.Selector, bool) {
	if (s.Place != decode.InField && s.Place != decode.InQuery) || len(s.Escapes) > 0 || !locate.IsFieldName(s.Series[0].Example, s.Name) {
		return nil, skill.Selector{}, false
	}
	selectors := choiceSelectors(s)
	if s.Place == decode.InField {
		selectors = append(selectors, stateSelectors(s)...)
	}
	hasField := func(c *decode.Call) bool {
		return c.Doc.Format() == skill.HTML && locate.Mentions(c, s.Name) && len(c.Doc.Rows(locate.ControlsNamed(s.Name))) > 0
	}
	// The form that was submitted is on the latest page that has it.
	for _, producer := range slices.SortedFunc(in.producers(s, hasField), func(a, b decode.Series) int { return b[0].Index - a[0].Index }) {
		if from, ok := in.firstThatGives(s, producer, selectors); ok {
			return producer, from, true
		}
	}
	return nil, skill.Selector{}, false
}

func (in Situation) cameFromForm(s decode.Sample) bool {
	_, _, ok := in.formField(s)
	return ok
}

// choiceSelectors proposes the option, radio button or checkbox whose label is an input.
func choiceSelectors(s decode.Sample) []skill.Selector {
	var proposed []skill.Selector
	for _, input := range s.Series[0].Example.InputNames() {
		where := []skill.Match{{Is: skill.Equals, Value: locate.InputRef(input)}}
		proposed = append(proposed,
			skill.Selector{In: skill.HTML, Rows: "select" + locate.ByName(s.Name) + " option", Where: where, Attr: "value"},
			skill.Selector{In: skill.HTML, Rows: "label", Where: where, Path: "input" + locate.ByName(s.Name), Attr: "value"},
			skill.Selector{In: skill.HTML, Rows: "input" + locate.ByName(s.Name), Where: where, Attr: extract.ControlValue})
	}
	return proposed
}

const maxSiblings = 10

// stateSelectors proposes what the page had filled in: first anywhere, then in the form that has another of the sent fields.
func stateSelectors(s decode.Sample) []skill.Selector {
	anywhere := []skill.Selector{
		{In: skill.HTML, Path: "input" + locate.ByName(s.Name) + "[type=radio][checked]", Attr: "value"},
		{In: skill.HTML, Path: "select" + locate.ByName(s.Name) + " option[selected]", Attr: "value"},
		{In: skill.HTML, Path: "textarea" + locate.ByName(s.Name)},
	}
	if !isButtonOrTick(s) {
		anywhere = append(anywhere, skill.Selector{In: skill.HTML, Path: "input" + locate.ByName(s.Name), Attr: "value"})
	}
	if c := s.Series[0]; c.Writes {
		// A menu with no selected option sends its first, but another record's may have one.
		anywhere = append(anywhere, skill.Selector{In: skill.HTML, Path: "select" + locate.ByName(s.Name), Attr: extract.ControlValue})
	}
	proposed := slices.Clone(anywhere)
	for _, sibling := range s.Series[0].Slots {
		if sibling.Place != s.Place || sibling.Name == s.Name || !locate.IsFieldName(s.Series[0].Example, sibling.Name) ||
			len(proposed) > maxSiblings*len(anywhere) {
			continue
		}
		for _, from := range anywhere {
			from.Rows, from.Where = "form", []skill.Match{{Path: locate.ByName(sibling.Name), Is: skill.Contains}}
			proposed = append(proposed, from)
		}
	}
	return proposed
}

// isButtonOrTick reports whether the field's value is there for the user to pick, and says nothing of the form's state.
func isButtonOrTick(s decode.Sample) bool {
	c := s.Series[0]
	for _, earlier := range slices.Backward(c.Example.Calls[:c.Index]) {
		if earlier.Doc.Format() == skill.HTML && locate.Mentions(earlier, s.Name) {
			fields := earlier.Doc.HTML().Find("input" + locate.ByName(s.Name))
			return fields.Length() > 0 && fields.Not("[type=checkbox], [type=radio], [type=submit], [type=password]").Length() == 0
		}
	}
	return false
}
