package verify

import (
	"net/url"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/skill/extract"
)

// A Link is one of a page's links to its own site.
type Link struct {
	URL   *url.URL
	Label string
	// Acts marks a link whose markup shows that it is really a button, or asks crawlers not to follow it.
	Acts    bool
	Element *goquery.Selection
}

// A SearchForm is a form that its page shows to be a search or a filter.
type SearchForm struct {
	Method  string
	Action  *url.URL
	Element *goquery.Selection
}

// OffersOf lists what a page offers a guest, as the market reads it. It makes no request.
func OffersOf(doc *extract.Doc) (links []Link, forms []SearchForm) {
	p := readPage(doc)
	for _, l := range p.links {
		links = append(links, Link{URL: l.url, Label: l.label, Acts: l.acts, Element: l.element})
	}
	for _, s := range p.searches {
		forms = append(forms, SearchForm{Method: s.method, Action: s.action, Element: s.form})
	}
	return links, forms
}
