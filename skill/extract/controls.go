package extract

import (
	"github.com/PuerkitoBio/goquery"
)

// ControlValue is the Attr that takes what a browser would submit for a form's control: "on" for a box with no value,
// the text of an option with none, and a menu's selected or else first option.
const ControlValue = "~value"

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
