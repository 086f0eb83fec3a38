package verify

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

// A search is a form that its page shows to be a search or a filter.
type search struct {
	method string
	action *url.URL
	fields map[string]field
	form   *goquery.Selection
}

type field struct {
	// open marks a field that a guest fills in. Any other has its value from the page.
	open bool
	// always marks a field that every submission sends.
	always bool
	value  string
}

const (
	markedAsSearch = `input[type=search], [role=search], [role=searchbox], search`
	submitButtons  = `button:not([type=button]):not([type=reset]), input[type=submit], input[type=image]`
	// No search asks for these.
	foreignFields = `input[type=password], input[type=file], input[type=email], textarea`
	maxFields     = 200
)

// neutralButtons say only that the form is sent, as "Go" does.
var neutralButtons = lexicon.Named("offers/go")

func (p *page) searchOf(form *goquery.Selection) (s search, found bool) {
	s = search{method: strings.ToUpper(cmp.Or(form.AttrOr("method", ""), http.MethodGet)), action: p.url, fields: map[string]field{}}
	s.form = form
	if action := form.AttrOr("action", ""); action != "" {
		s.action = p.resolve(action)
	}
	if s.action == nil || !isSearch(form) {
		return s, false
	}
	// A GET replaces its action's query with the fields.
	for name, values := range s.action.Query() {
		if s.method == http.MethodPost {
			s.fields[name] = field{always: true, value: values[0]}
		}
	}
	for _, control := range firstOf(form.Find("input[name], select[name], button[name]"), maxFields) {
		f := field{value: control.AttrOr("value", "")}
		f.always = control.Is("input[type=hidden]") && f.value != ""
		f.open = !control.Is("input[type=hidden], button, " + submitButtons)
		s.fields[control.AttrOr("name", "")] = f
	}
	return s, true
}

// isSearch needs the form's markup or its labels to say so, and every button to agree. Using GET
// is no evidence of a search, and neither is a button whose label is on no list.
func isSearch(form *goquery.Selection) bool {
	marked := form.Closest(markedAsSearch).Length()+form.Find(markedAsSearch).Length() > 0
	labelled := SaysSearch(form.AttrOr("aria-label", "")) ||
		slices.ContainsFunc(firstOf(form.Find("input, label, legend"), maxFields), isLabelledAsSearch)
	for _, button := range firstOf(form.Find(submitButtons), maxFields) {
		switch label := labelOf(button); {
		case button.Is("[formaction], [formmethod]"):
			return false
		case !hasLetters(label) || neutralButtons.Is(label):
		case effects.LabelWrites(label, false):
			return false
		case SaysSearch(label):
			labelled = true
		case !marked:
			return false
		}
	}
	return (marked || labelled) && form.Find(foreignFields).Length() == 0
}

func isLabelledAsSearch(control *goquery.Selection) bool {
	label := cmp.Or(control.AttrOr("placeholder", ""), control.AttrOr("aria-label", ""), control.AttrOr("title", ""))
	if !control.Is("input") {
		label = labelOf(control)
	}
	return SaysSearch(label)
}

// sends reports whether submitting the form could give the request. One address may serve many
// operations, so the request needs the form's hidden values, and may have no parameter that the form lacks.
func (s search) sends(request outline) bool {
	if s.method != request.Method || !isAt(s.action, request) {
		return false
	}
	for name, f := range s.fields {
		if f.always && !slices.ContainsFunc(request.params, func(p param) bool { return p.name == name }) {
			return false
		}
	}
	return !slices.ContainsFunc(request.params, func(p param) bool {
		f, known := s.fields[p.name]
		isToken := p.varies && !p.fromInput
		return !known || !f.open && !isToken && p.value != f.value
	})
}
