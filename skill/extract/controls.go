package extract

import (
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
)

// ControlValue is skill.ControlValue.
const ControlValue = skill.ControlValue

// textFields are the controls that show their value as text.
const textFields = "textarea, input:not([type]), input[type=text], input[type=search], input[type=email], input[type=url], " +
	"input[type=tel], input[type=number], input[type=date]"

// fieldText returns what a text field shows, with its lines. A hidden field or a password shows nothing.
func fieldText(field *goquery.Selection) string {
	switch {
	case !field.Is(textFields):
		return ""
	case goquery.NodeName(field) == "textarea":
		return field.Text()
	default:
		return field.AttrOr("value", "")
	}
}

// FieldsHolding returns the text fields of a page whose values, one after another, are the whole of a text.
func FieldsHolding(d *Doc, text string) (fields []*goquery.Selection) {
	if d.Format() != skill.HTML || text == "" {
		return nil
	}
	left := words.Squeeze(text) + " "
	for n := range elementsOf(d, textFields, "<input", "<textarea") {
		field := selectionOf(n)
		if rest, isNext := strings.CutPrefix(left, words.Squeeze(fieldText(field))+" "); isNext {
			fields, left = append(fields, field), rest
		}
	}
	if left != "" {
		return nil
	}
	return fields
}

func controlValue(control *goquery.Selection) (string, bool) {
	if control.Is("select") {
		options := control.Find("option")
		if control = options.Filter("[selected]").Last(); control.Length() == 0 {
			control = options.First()
		}
	}
	if control.Is("option") {
		return control.AttrOr("value", VisibleText(control)), true
	}
	return control.AttrOr("value", "on"), isTick(control)
}

func isTick(element *goquery.Selection) bool {
	kind := element.AttrOr("type", "")
	return (kind == "radio" || kind == "checkbox") && goquery.NodeName(element) == "input"
}

// labelOf returns the label of a box or a radio button. It looks only beside it, or in the next cell, so that
// reading every label of a page takes time in proportion to the page.
func labelOf(tick *goquery.Selection) string {
	id, parent := tick.AttrOr("id", ""), tick.Parent()
	for _, near := range []*goquery.Selection{tick.Next(), tick.Prev(), parent.Next(), parent.Prev()} {
		if !near.Is("label") && near.Length() > 0 && near.Get(0).FirstChild == near.Get(0).LastChild {
			near = near.Children()
		}
		if id != "" && near.Is("label") && near.AttrOr("for", "") == id {
			return VisibleText(near)
		}
	}
	return ""
}
