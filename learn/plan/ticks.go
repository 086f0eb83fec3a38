package plan

import (
	"maps"
	"slices"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// keepTicks makes a record's form go back with the boxes that are ticked at the time of the run. A browser sends
// nothing for an empty box, so the recorded fields alone would clear another record's ticks, or give it the teacher's.
func (p *plan) keepTicks(write decode.Series) {
	step, first := p.steps[write[0]], locate.FormPage(write[0].Example, write[0])
	if first == nil || step.Body == nil {
		return
	}
	page := first.Before(write)
	if page == nil || !p.isForOneRecord(page) {
		return
	}
	form := submittedForm(first, write[0])
	groups := map[string]skill.Selector{}
	for _, control := range form.Find("input[type=checkbox], input[type=radio], select[multiple]").EachIter() {
		if name := control.AttrOr("name", ""); locate.IsFieldName(first.Example, name) && !control.Is("[disabled]") {
			groups[name] = tickedIn(control, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		from := groups[name]
		// The same name in another of the page's forms would be taken for this one's.
		isOwn := form.Find(locate.ByName(name)).Length() == first.Doc.HTML().Find(locate.ByName(name)).Length()
		if !isOwn || !wereUntouched(page, write, name, from) && !wereAddedTo(page, write, name, from) {
			continue
		}
		// What the form had not ticked stays: a tick that the user added, and a hidden field that means "not ticked".
		ticks, sent := ticksOf(first, from), sentAs(write[0], name)
		hidden := form.Find("input[type=hidden]" + locate.ByName(name)).Length()
		nth, used := -1, step.Uses(template.Bind)
		step.Body.Fields = slices.DeleteFunc(step.Body.Fields, func(field skill.Pair) bool {
			if field.Name == name {
				nth++
			}
			return field.Name == name && nth >= hidden && slices.Contains(ticks, sent[nth])
		})
		p.steps.dropUnused(used)
		sample := decode.Sample{Slot: decode.Slot{Place: decode.InField, Name: name}, Series: write, Names: []string{name}}
		binding := skill.Binding{Name: p.names.Claim(sample.Label()), From: from, Each: true}
		source := p.add(page)
		source.Bind = append(source.Bind, binding)
		ref := template.Ref{Scope: template.Bind, Name: binding.Name}.String()
		step.Body.Fields = append(step.Body.Fields, skill.Pair{Name: name, Value: ref})
		p.reasons.value(sample, ref, []string{"the user left these boxes as they were, so they are sent as the form has them"})
	}
}

// dropUnused removes those of the named bindings that no request uses any more. One that took a record's only tick
// would fail on a record with two.
func (steps stepsByCall) dropUnused(names []string) {
	for _, step := range steps {
		names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(step.Uses(template.Bind), name) })
	}
	for _, step := range steps {
		step.Bind = slices.DeleteFunc(step.Bind, func(b skill.Binding) bool { return slices.Contains(names, b.Name) })
	}
}

func tickedIn(control *goquery.Selection, name string) skill.Selector {
	if control.Is("select") {
		return skill.Selector{In: skill.HTML, Path: "select" + locate.ByName(name) + " option[selected]", Attr: extract.ControlValue}
	}
	return skill.Selector{In: skill.HTML, Path: "input" + locate.ByName(name) + "[checked]", Attr: extract.ControlValue}
}

// submittedForm returns the page's form that has the most of a write's fields.
func submittedForm(page, write *decode.Call) *goquery.Selection {
	forms := page.Doc.HTML().Find("form")
	best, most := forms.Slice(0, 0), 0
	for _, form := range forms.EachIter() {
		sent := form.Find("[name]").FilterFunction(func(_ int, control *goquery.Selection) bool {
			return write.Has(control.AttrOr("name", ""))
		})
		if sent.Length() > most {
			best, most = form, sent.Length()
		}
	}
	return best
}

// wereUntouched reports whether each recording sent just the ticks that its form came with, and none that an input names.
func wereUntouched(page, write decode.Series, name string, ticked skill.Selector) bool {
	for i, c := range write {
		var shown []string
		for _, hidden := range page[i].Doc.HTML().Find("input[type=hidden]" + locate.ByName(name)).EachIter() {
			shown = append(shown, hidden.AttrOr("value", ""))
		}
		shown = append(shown, ticksOf(page[i], ticked)...)
		sent := sentAs(c, name)
		isInput := func(value string) bool { return slices.Contains(slices.Collect(maps.Values(c.Example.Inputs)), value) }
		if !slices.Equal(shown, sent) || slices.ContainsFunc(sent, isInput) {
			return false
		}
	}
	return true
}

// wereAddedTo reports whether the form came with ticks, and each recording sent those and one more.
func wereAddedTo(page, write decode.Series, name string, ticked skill.Selector) bool {
	for i, c := range write {
		ticks := ticksOf(page[i], ticked)
		hidden := page[i].Doc.HTML().Find("input[type=hidden]" + locate.ByName(name)).Length()
		sent := sentAs(c, name)
		wasDropped := func(tick string) bool { return !slices.Contains(sent, tick) }
		// The step's fields follow the first recording, so the added tick must be in the same place in each.
		isAdded := func(value string) bool { return !slices.Contains(ticks, value) }
		if len(ticks) == 0 || len(sent) != hidden+len(ticks)+1 || slices.ContainsFunc(ticks, wasDropped) ||
			len(sent) != len(sentAs(write[0], name)) || !isAdded(sent[addedAt(page[0], write[0], name, ticked)]) {
			return false
		}
	}
	return true
}

// addedAt returns the place, among a field's values, of the last one that its form had not ticked.
func addedAt(page, write *decode.Call, name string, ticked skill.Selector) (at int) {
	ticks := ticksOf(page, ticked)
	for i, value := range sentAs(write, name) {
		if !slices.Contains(ticks, value) {
			at = i
		}
	}
	return at
}

func ticksOf(page *decode.Call, ticked skill.Selector) (values []string) {
	found, _ := page.Doc.Values(ticked, nil) // Only a match can fail.
	for _, tick := range found {
		values = append(values, tick.Value)
	}
	return values
}

func sentAs(c *decode.Call, name string) (values []string) {
	for _, s := range c.Slots {
		if s.Place == decode.InField && s.Name == name {
			values = append(values, s.Value)
		}
	}
	return values
}
