package lists

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// widen makes a list of a plain input that names one of several options which the teacher chose in one control, or
// all of them in one text. The other options would otherwise be sent in every run. It reports whether it did.
func widen(examples []*decode.Example, input string) bool {
	chosen := make([][]string, len(examples))
	for i, t := range examples {
		if chosen[i] = chosenWith(t, input); chosen[i] == nil {
			return false
		}
	}
	if !slices.ContainsFunc(chosen, func(labels []string) bool { return len(labels) > 1 }) {
		return false
	}
	for i, t := range examples {
		t.Inputs[input] = template.List(chosen[i]...)
	}
	return true
}

// chosenWith returns the labels of all that was chosen in the control which an input names an option of.
func chosenWith(t *decode.Example, input string) []string {
	for _, c := range slices.Backward(t.Calls[max(0, len(t.Calls)-decode.MaxExamined):]) {
		for _, g := range c.Groups() {
			if len(g.At) == 1 && !c.Writes && !c.Navigates {
				continue
			}
			if labels := labelsOf(c, g, input); namesOnly(t, input, labels) {
				return labels
			}
		}
	}
	return nil
}

// labelsOf returns the labels of a group's values, if a control of that name offered them all and had none chosen.
// Where some were chosen already, the task may be to add one, and a list would replace another record's.
func labelsOf(c *decode.Call, g decode.Group, input string) (labels []string) {
	for _, page := range slices.Backward(c.Example.Recent(c)) {
		if page.Controls()[g.Name] == nil || page.Doc == c.Doc || !locate.IsFieldName(c.Example, g.Name) {
			continue
		}
		controls := controlsIn(page, input)
		at := slices.IndexFunc(controls, func(from skill.Selector) bool { return isControl(from, g.Name) })
		named := page.Doc.HTML().Find(locate.ByName(g.Name))
		if at < 0 || named.Is("[checked]") || named.Find("[selected]").Length() > 0 {
			return nil
		}
		options, _ := extract.Options(page.Doc, controls[at]) // Only a match can fail.
		for _, slot := range withoutHidden(c, g).At {
			option := slices.IndexFunc(options, func(o extract.Found) bool { return o.Value == c.Slots[slot].Value })
			if option < 0 || options[option].Row.Element == nil {
				return nil
			}
			labels = append(labels, words.Squeeze(options[option].Row.Text()))
		}
		return labels
	}
	return nil
}

// namesOnly reports whether the input, and no other, names one of the labels or lists them.
func namesOnly(t *decode.Example, input string, labels []string) bool {
	isLabel := func(text string) bool {
		return slices.ContainsFunc(labels, func(label string) bool { return words.Fold(label) == words.Fold(text) })
	}
	for name, value := range t.Inputs {
		if name != input && isLabel(value) {
			return false
		}
	}
	parts := strings.FieldsFunc(t.Inputs[input], func(r rune) bool { return strings.ContainsRune(",;|", r) })
	return isLabel(t.Inputs[input]) || len(parts) > 1 && !slices.ContainsFunc(parts, func(part string) bool { return !isLabel(part) })
}
