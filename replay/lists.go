package replay

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// withItems repeats what holds a list for each of its items, as a browser does for ticked boxes.
func withItems(x *run, step skill.Step) skill.Step {
	return step.Repeated(func(ref template.Ref) (int, bool) {
		list, isList := listText(x, ref)
		return len(template.Items(list)), isList
	})
}

// listText returns the value of a list. One that is not bound yet, as in a dry run, is as long as it will be, if
// that is known.
func listText(x *run, ref template.Ref) (text string, isList bool) {
	if ref.Scope == template.Input {
		return x.call.Inputs[ref.Name], x.skill.IsList(ref)
	}
	source := x.sources[ref.Name]
	if ref.Scope != template.Bind || !source.each {
		return "", false
	}
	if list, isBound := x.bound[ref.Name]; isBound {
		return list, true
	}
	if source.list != "" {
		return x.call.Inputs[source.list], true
	}
	return ref.Name, true
}

// lookupItem makes a lookup of whole values give the items of lists too.
func lookupItem(lookup extract.Lookup) extract.Lookup {
	return func(ref template.Ref) (string, error) {
		list, position, isItem := ref.List()
		switch {
		case !isItem:
			return lookup(ref)
		case isPosition(ref):
			return strconv.Itoa(position), nil
		}
		text, err := lookup(list)
		if err != nil {
			return "", err
		}
		return template.Items(text)[position], nil // withItems counted them.
	}
}

// isPosition reports whether a placeholder stands for the position of a list's item, and so for no value.
func isPosition(ref template.Ref) bool {
	_, _, isItem := ref.List()
	return isItem && ref.Has(template.IndexFilter)
}

func listOf(found []extract.Found) string {
	values := make([]string, len(found))
	for i, f := range found {
		values[i] = f.Value
	}
	return template.List(values...)
}

// pickEach returns the site's value for each item of a list input.
func pickEach(x *run, doc *extract.Doc, step skill.Step, binding skill.Binding) (string, error) {
	input := x.sources[binding.Name].list
	var picked []extract.Found
	for i, item := range template.Items(x.call.Inputs[input]) {
		found, err := extract.Pick(doc, binding.From, input, item, x.lookup(step))
		if err != nil {
			return "", err
		}
		if len(found) != 1 {
			return "", unpicked(x, doc, step, binding, i, len(found))
		}
		if !slices.ContainsFunc(picked, func(earlier extract.Found) bool { return earlier.Value == found[0].Value }) {
			picked = append(picked, found[0])
		}
	}
	return listOf(picked), nil
}

// unpicked says why an item of a list does not name one option.
func unpicked(x *run, doc *extract.Doc, step skill.Step, binding skill.Binding, position, fitting int) error {
	options, _ := extract.Options(doc, binding.From) // Picking has just read the same rows.
	if len(options) == 0 {
		return diagnose(doc, fmt.Errorf("%s no longer gives %s", label(step), binding.Name))
	}
	source := x.sources[binding.Name]
	f := fail(CodeInvalidInput, "item %d of the input %s is none of the site's options", position+1, source.list)
	if fitting > 1 {
		f = fail(CodeInvalidInput, "item %d of the input %s is the label of %d options, so give the value of one",
			position+1, source.list, fitting)
	}
	if !x.ShowsFailedStep || !source.choosable {
		return f
	}
	var shown []string
	for _, option := range options[:min(len(options), maxOptions)] {
		for _, name := range option.Row.Find(binding.From.Where[0].Path) {
			text := fmt.Sprintf("%.120q", x.mask(words.Squeeze(name.Text())))
			if fitting > 1 {
				text += fmt.Sprintf(" (%.120s)", x.mask(option.Value))
			}
			shown = append(shown, text)
		}
	}
	if len(options) > maxOptions {
		shown = append(shown, "and more")
	}
	f.reason += "; it offers " + strings.Join(shown, ", ")
	return f
}
