package extract

import (
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

var (
	errorNames = lexicon.Named("notices/errors")
	// errorClasses are those of Bootstrap, Django, Bulma and Semantic UI that have no word for an error of their own.
	errorClasses = []string{"alert-danger", "is-invalid", "errorlist", "errornote", "notification is-danger", "negative message"}
)

// ShowsError reports whether a page marks an error, as a site does when it refuses a form: by an element's class,
// by a field that is invalid, or by a parameter of its address.
func ShowsError(d *Doc) bool {
	if d.Format() != skill.HTML {
		return false
	}
	for name, values := range d.URL.Query() {
		if errorNames.In(name) && !IsBlank(values[0]) {
			return true
		}
	}
	for _, element := range d.HTML().Find("body [class], body [aria-invalid=true]").EachIter() {
		if marksError(element) && isNotice(element) {
			return true
		}
	}
	return false
}

func marksError(element *goquery.Selection) bool {
	// A class such as hover:text-error is only a style for some state.
	classes := slices.DeleteFunc(strings.Fields(element.AttrOr("class", "")), func(class string) bool {
		return strings.Contains(class, ":")
	})
	hasAll := func(names string) bool {
		return !slices.ContainsFunc(strings.Fields(names), func(name string) bool { return !slices.Contains(classes, name) })
	}
	return element.AttrOr("aria-invalid", "") == "true" || slices.ContainsFunc(errorClasses, hasAll) ||
		slices.ContainsFunc(classes, errorNames.In)
}

// isNotice leaves out the empty or hidden places that a script fills later, and what is only in an error's colour:
// a button that deletes, or highlighted code.
func isNotice(element *goquery.Selection) bool {
	const elsewhere = `a, button, pre, code, template, [hidden], .hidden, .hide, .tw-hidden, .is-hidden, .d-none, ` +
		`[style*="display:none"], [style*="display: none"]`
	hasContent := element.Is("input, select, textarea") || VisibleText(element) != ""
	return hasContent && element.Closest(elsewhere).Length() == 0
}
