package explore

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/verify"
)

const (
	textBoxes = "input:not([type]), input[type=text], input[type=search]"
	maxFields = 200
)

// A field is a search box or a filter's menu, on all the pages of one kind that have it.
type field struct {
	name, label string
	isMenu      bool
	// selector finds a box that only the page's scripts can send.
	selector string
	sites    []fieldSite
	tried    bool
}

// A fieldSite is a field on one page.
type fieldSite struct {
	page    *visit
	action  *url.URL
	form    *goquery.Selection
	control *goquery.Selection
}

func (x *expedition) noteFields(v *visit, forms []verify.SearchForm) {
	for _, form := range v.doc.HTML().Find("form").EachIter() {
		at := slices.IndexFunc(forms, func(f verify.SearchForm) bool { return f.Element.IsSelection(form) })
		action, err := v.doc.URL.Parse(form.AttrOr("action", ""))
		switch {
		case err != nil:
		case at < 0:
			x.passOver("form "+x.routeOf(action).path().String(), skip(CodeMayWrite, "the page does not show it to be a search or a filter"))
		case forms[at].Method != http.MethodGet:
			x.passOver("form "+x.routeOf(action).path().String(), skip(CodeMayWrite, "it is sent by POST, which may change something"))
		default:
			for _, control := range form.Find(textBoxes + ", select:not([multiple])").Filter("[name]:not([disabled])").EachIter() {
				f := field{name: control.AttrOr("name", ""), label: fieldLabel(v.doc, control), isMenu: control.Is("select")}
				// A box that comes filled with a number sets a size or a position.
				if !arranges(part{name: f.name}) && !skill.IsNumeral(control.AttrOr("value", "")) {
					x.addField(f, fieldSite{page: v, action: forms[at].Action, form: form, control: control})
				}
			}
		}
	}
	x.noteScriptedBox(v)
}

// noteScriptedBox notes a page's first search box that belongs to no form of its own.
func (x *expedition) noteScriptedBox(v *visit) {
	for _, box := range v.doc.HTML().Find(textBoxes).EachIter() {
		label := fieldLabel(v.doc, box)
		inForm := box.Closest("form").Length() > 0 && box.Is("[name]") || box.Closest("form[method], form[action]").Length() > 0
		// A box in a menu only narrows that menu.
		inMenu := !v.drawn && isFurniture(box) && box.Closest("nav, header").Length() == 0
		if inForm || inMenu || !box.Is("[type=search], [role=searchbox]") && !verify.SaysSearch(label) {
			continue
		}
		for _, name := range []string{"placeholder", "aria-label", "name", "id", "type"} {
			if value := box.AttrOr(name, ""); value != "" {
				f := field{name: "query", label: label, selector: "input[" + name + "=" + strconv.Quote(value) + "]"}
				x.addField(f, fieldSite{page: v, action: v.address, control: box})
				return
			}
		}
	}
}

func (x *expedition) addField(f field, site fieldSite) {
	for _, known := range x.fields {
		// A site's scripts show one box on every page.
		samePlace := f.selector != "" || x.routeOf(known.sites[0].action).path().String() == x.routeOf(site.action).path().String()
		if known.name == f.name && known.label == f.label && known.selector == f.selector && samePlace {
			isNew := !slices.ContainsFunc(known.sites, func(s fieldSite) bool { return s.action.Path == site.action.Path })
			if isNew && f.selector == "" {
				known.sites = append(known.sites, site)
			}
			return
		}
	}
	if f.sites = []fieldSite{site}; len(x.fields) < maxFields {
		x.fields = append(x.fields, &f)
	}
}

func fieldLabel(doc *extract.Doc, control *goquery.Selection) string {
	label := control.Closest("label")
	if id := control.AttrOr("id", ""); id != "" && label.Length() == 0 {
		label = doc.HTML().Find("label").FilterFunction(func(_ int, l *goquery.Selection) bool { return l.AttrOr("for", "") == id })
	}
	if cell := control.Closest("td"); label.Length() == 0 {
		label = cell.PrevFiltered("th")
	}
	label = label.First().Clone()
	label.Find("select").Remove()
	return tidy(cmp.Or(extract.VisibleText(label), control.AttrOr("aria-label", ""), control.AttrOr("placeholder", ""), control.AttrOr("title", "")))
}

func optionValue(option *goquery.Selection) string {
	return option.AttrOr("value", words.Squeeze(option.Text()))
}

func chosenOption(menu *goquery.Selection) *goquery.Selection {
	return menu.Find("option[selected]").AddSelection(menu.Find("option")).First()
}

// submission returns the address that a browser would open, with the field set to a value and the rest untouched.
func (s fieldSite) submission(value string) *url.URL {
	var pairs []string
	button := s.form.Find("button:not([type=button]):not([type=reset]), input[type=submit]").First()
	for _, control := range s.form.Find("input[name], select[name], button[name]").Not("[disabled]").EachIter() {
		sent := control.AttrOr("value", "")
		switch {
		case control.IsSelection(s.control):
			sent = value
		case control.Is("select"):
			sent = optionValue(chosenOption(control))
		case control.Is("[type=checkbox][checked], [type=radio][checked]"):
			sent = control.AttrOr("value", "on")
		case control.IsSelection(button):
		case control.Is("button, [type=checkbox], [type=radio], [type=submit], [type=image], [type=reset], [type=button]"):
			continue
		}
		pairs = append(pairs, url.QueryEscape(control.AttrOr("name", ""))+"="+url.QueryEscape(sent))
	}
	address := *s.action
	address.RawQuery, address.Fragment = strings.Join(pairs, "&"), ""
	return &address
}

// presetsOf says what else narrows every answer: a hidden filter, or a menu whose untouched choice is not "any".
func (x *expedition) presetsOf(s fieldSite) (said []string) {
	if s.form == nil {
		return nil
	}
	for _, p := range x.routeOf(s.submission("")) {
		isHidden := s.form.Find("input[type=hidden][name="+strconv.Quote(p.name)+"]").Length() > 0
		if isHidden && p.noun != "" && hasLetters(p.value) && s.page.listShare() >= someOfPage && s.page.doc.URL.Path == s.action.Path &&
			!isFurniture(s.form) {
			said = append(said, tidy(p.name)+": "+tidy(p.value))
		}
	}
	for _, menu := range s.form.Find("select[name]").NotSelection(s.control).EachIter() {
		option, label := chosenOption(menu), fieldLabel(s.page.doc, menu)
		if optionValue(option) != "" && label != "" && !arranges(part{name: menu.AttrOr("name", "")}) {
			said = append(said, label+": "+tidy(option.Text()))
		}
	}
	return said
}
