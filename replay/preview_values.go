package replay

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/amend"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A presentValue returns what the site now has where a value would go.
type presentValue func(Value) (text string, found bool)

func differs(before string, v Value) bool {
	isReplaced := strings.TrimSpace(before) != "" && words.Squeeze(before) != words.Squeeze(v.Text)
	return isReplaced && !sensitive.IsSecretName(v.Name) && !sensitive.IsTokenName(v.Name)
}

// lookupFor finds the record that a write changes: the document that it amends, the one at its address, the form
// that it submits, or a record that was read on the way and has the id that the write sends.
func (p *present) lookupFor(x *run, step skill.Step, values []Value) presentValue {
	if body := step.Body; body != nil && body.Amends != "" {
		text, _ := template.Fill(body.At, template.Plain, x.lookup(step))
		if text == "" {
			text, _ = template.Fill(body.Amends, template.Plain, x.lookup(step))
		}
		record, _ := amend.Decode(text) // It is nil if the document was not read.
		return inRecord(record, false)
	}
	if p.target != nil && p.target.Status/100 == 2 && p.target.Format() == skill.JSON {
		record, _ := amend.Decode(p.target.Text())
		return inRecord(outOfEnvelope(record, values), true)
	}
	for _, page := range p.pages {
		if form := formFor(page, values); form != nil {
			return inForm(form)
		}
		if page.Format() != skill.JSON {
			continue
		}
		record, _ := amend.Decode(page.Text())
		lookup := inRecord(record, true)
		isItsID := func(v Value) bool {
			text, found := lookup(v)
			return found && v.Source != FromSkill && text == v.Text
		}
		if step.Origin+page.URL.Path == (showing{x}).address(step) || slices.ContainsFunc(values, isItsID) {
			return lookup
		}
	}
	return func(Value) (string, bool) { return "", false }
}

// outOfEnvelope returns the record of an answer such as {"data": {...}}, unless the write has that envelope too.
func outOfEnvelope(answer any, values []Value) any {
	members, _ := answer.(map[string]any)
	if slices.ContainsFunc(values, func(v Value) bool { return len(v.keys()) > 0 && members[v.keys()[0]] != nil }) {
		return answer
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if record, isObject := members[key].(map[string]any); isObject && (len(members) == 1 || key == "data" || key == "result") {
			return record
		}
	}
	return answer
}

// inRecord looks a value up by its place in a JSON body. An amendment adds to a list, and so replaces none of its items.
func inRecord(record any, replacesItems bool) presentValue {
	return func(v Value) (string, bool) {
		node := record
		for _, key := range v.keys() {
			items, _ := node.([]any)
			members, _ := node.(map[string]any)
			if i, err := strconv.Atoi(key); err == nil && replacesItems && i < len(items) {
				node = items[i]
			} else {
				node = members[key]
			}
		}
		if len(v.keys()) == 0 || node == nil {
			return "", false
		}
		if text, isText := node.(string); isText {
			return text, true
		}
		return amend.Text(node), true
	}
}

func (v Value) keys() []string {
	if v.isField {
		return []string{v.Name}
	}
	return skill.PointerKeys(v.pointer)[1:]
}

func controlsNamed(form *goquery.Selection, name string) *goquery.Selection {
	return form.Find("input, select, textarea").FilterFunction(func(_ int, control *goquery.Selection) bool {
		return control.AttrOr("name", "") == name
	})
}

// formFor returns the page's form that has the most of a write's fields. It returns nil if two have as many, as in a
// list with a form in each row, or if no text is filled in: that form makes something new, and its choices are defaults.
func formFor(page *extract.Doc, values []Value) (best *goquery.Selection) {
	if page.Format() != skill.HTML {
		return nil
	}
	most := 0
	for _, form := range page.HTML().Find("form").EachIter() {
		count := 0
		for _, v := range values {
			if v.isField && v.Source != FromSite && controlsNamed(form, v.Name).Length() > 0 {
				count++
			}
		}
		if count > most {
			best, most = form, count
		} else if count == most {
			best = nil
		}
	}
	if best == nil {
		return nil
	}
	const texts = "textarea, input:not([type]), [type=text], [type=email], [type=url], [type=number], [type=date], [type=tel]"
	typed := best.Find(texts)
	isBlank := func(_ int, control *goquery.Selection) bool { return strings.TrimSpace(valueOf(control)) == "" }
	if typed.Length() > 0 && typed.NotFunction(isBlank).Length() == 0 {
		return nil
	}
	return best
}

func inForm(form *goquery.Selection) presentValue {
	return func(v Value) (string, bool) {
		controls := controlsNamed(form, v.Name).Not("[type=password], [type=hidden], [type=submit], [type=file]")
		if !v.isField || controls.Length() == 0 {
			return "", false
		}
		var held []string
		for _, control := range controls.EachIter() {
			if !control.Is("[type=radio], [type=checkbox]") || control.Is("[checked]") {
				held = append(held, valueOf(control))
			}
		}
		return strings.Join(held, ", "), true
	}
}

func valueOf(control *goquery.Selection) string {
	switch {
	case control.Is("textarea"):
		return control.Text()
	case control.Is("select"):
		return strings.Join(control.Find("option[selected]").Map(func(_ int, option *goquery.Selection) string {
			return option.AttrOr("value", option.Text())
		}), ", ")
	case control.Is("[type=radio], [type=checkbox]"):
		return control.AttrOr("value", "on")
	default:
		return control.AttrOr("value", "")
	}
}
