package product

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
)

// frameIDs leaves out the ids of headings, rows, records and the like, which are made from the site's data.
func (p *page) frameIDs() (ids []string) {
	const holders = "body, div, nav, header, footer, aside, main, section, form, dialog, script, template, link, button"
	const fewestRecords = 3
	elements, alike := p.dom.Find("[id]").Filter(holders), map[string]int{}
	for _, element := range elements.EachIter() {
		alike[recordShape(element)]++
	}
	keys := p.recordKeys()
	for _, element := range elements.EachIter() {
		name, shape := element.AttrOr("id", ""), recordShape(element)
		isRecord := shape != "" && alike[shape] >= fewestRecords || keys[name] ||
			slices.ContainsFunc(strings.FieldsFunc(name, isJoiner), func(part string) bool { return keys[part] && !isOrdinary(joined(part)) })
		if !isRecord && element.Closest(content).Length() == 0 && !strings.ContainsAny(name, "./@ ") {
			ids = append(ids, name)
		}
	}
	return ids
}

func isJoiner(r rune) bool { return r == '-' || r == '_' }

// frameClass is the class of parts that a frame has several of.
var frameClass = lazyregexp.New(`(?i)hidden|modal|dialog|menu`)

// recordShape is equal for the elements that one loop of a template wrote. It is empty if nothing tells.
func recordShape(element *goquery.Selection) string {
	class := element.AttrOr("class", "")
	if class == "" || frameClass().MatchString(class) {
		return ""
	}
	return goquery.NodeName(element) + " " + class
}

// recordKeys returns what the page names records by: the ends of its links, their queries' values and data attributes.
func (p *page) recordKeys() words.Set {
	keys := words.Set{}
	for _, link := range p.dom.Find("a[href]").EachIter() {
		address := link.AttrOr("href", "")
		if own, ok := p.ownPath(address); ok {
			keys[path.Base(own)] = true
			_, query, _ := strings.Cut(address, "?")
			values, _ := url.ParseQuery(query) // The pairs that can be read are enough.
			for name := range values {
				keys[values.Get(name)] = true
			}
		}
	}
	for _, attribute := range []string{"data-id", "data-key", "data-slug"} {
		for _, element := range p.dom.Find("[" + attribute + "]").EachIter() {
			keys[element.AttrOr(attribute, "")] = true
		}
	}
	return keys
}
