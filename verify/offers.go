package verify

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/urlquery"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/lexicon"
	"github.com/wayfare-market/wayfare/skill/template"
)

var searchWords = lexicon.Named("offers/search")

// These bound the work on a hostile page.
const (
	maxLinks      = 1000
	maxForms      = 30
	maxLabelBytes = 200
)

// A page is what one page offers a guest.
type page struct {
	url, base *url.URL
	searches  []search
	links     []link
	// boxes are the search boxes that only a script can send, and calls the addresses that its scripts fill from them.
	boxes       []*regexp.Regexp
	calls       []scriptCall
	scriptFiles []string
}

type link struct {
	url   *url.URL
	label string
	// acts marks a link whose markup shows that it is really a button.
	acts    bool
	element *goquery.Selection
}

const actionLinks = `[data-method], [data-turbo-method], [data-confirm], [data-turbo-confirm], ` +
	`[onclick], [role=button], [rel~=nofollow]`

func readPage(doc *extract.Doc) *page {
	p, root := &page{url: doc.URL, base: doc.URL}, doc.HTML()
	if base := p.resolve(root.Find("base[href]").AttrOr("href", "")); base != nil {
		p.base = base
	}
	for _, a := range firstOf(root.Find("a[href]"), maxLinks) {
		if target := p.resolve(a.AttrOr("href", "")); target != nil {
			p.links = append(p.links, link{target, labelOf(a), a.Is(actionLinks), a})
		}
	}
	for _, form := range firstOf(root.Find("form"), maxForms) {
		if s, found := p.searchOf(form); found {
			p.searches = append(p.searches, s)
		}
	}
	p.readBoxes(root)
	return p
}

func firstOf(all *goquery.Selection, most int) (each []*goquery.Selection) {
	for i := range min(all.Length(), most) {
		each = append(each, all.Eq(i))
	}
	return each
}

// resolve returns nil for an address that is not on the page's own site.
func (p *page) resolve(address string) *url.URL {
	target, err := p.base.Parse(strings.TrimSpace(address))
	if err != nil || !sameSite(target, p.url) {
		return nil
	}
	return target
}

// labelOf returns the words by which a person knows a link or a button.
func labelOf(control *goquery.Selection) string {
	label := cmp.Or(leadingText(control), control.AttrOr("aria-label", ""), control.AttrOr("title", ""),
		control.ChildrenFiltered("img").AddSelection(control).AttrOr("alt", ""))
	if control.Is("input") {
		label = cmp.Or(control.AttrOr("value", ""), label)
	}
	return label[:min(len(label), maxLabelBytes)]
}

// leadingText stops early, since nested labels may each hold the whole of a hostile page.
func leadingText(control *goquery.Selection) string {
	var text strings.Builder
	nodes := 0
	for node := range control.Get(0).Descendants() {
		if nodes++; nodes > maxFields || text.Len() > 4*maxLabelBytes {
			break
		}
		if node.Type == html.TextNode {
			text.WriteString(node.Data[:min(len(node.Data), 4*maxLabelBytes)])
		}
	}
	return words.Squeeze(text.String())
}

func hasLetters(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

// SaysSearch is true of "Search the stock" and "Book search", and not of "How did you find us?".
func SaysSearch(label string) bool {
	text := lexicon.Prose(label[:min(len(label), maxLabelBytes)])
	return slices.ContainsFunc(searchWords.Find(text), func(m lexicon.Match) bool { return m.Start == 0 || m.End == len(text) })
}

func (p *page) offers(request outline) bool {
	return slices.ContainsFunc(p.searches, func(s search) bool { return s.sends(request) }) ||
		p.scriptSends(request) || p.linksToRecords(request)
}

// leadsTo returns the links that may lead to a search form. The form for a POST is often at the POST's own address.
func (p *page) leadsTo(request outline) (addresses []string) {
	for _, l := range p.links {
		isItsPage := request.Method == http.MethodPost && isAt(l.url, request) && hasLetters(l.label)
		mayLeadThere := l.url.RawQuery == "" && (isItsPage || SaysSearch(l.label))
		if mayLeadThere && !l.acts && !effects.LabelWrites(l.label, true) && !l.writes() {
			addresses = append(addresses, l.url.Scheme+"://"+l.url.Host+l.url.EscapedPath())
		}
	}
	return slices.Compact(addresses)
}

func (l link) writes() bool {
	return effects.StepMayWrite(skill.Step{Method: http.MethodGet, Path: template.Literal(l.url.EscapedPath())})
}

func sameOrigin(address *url.URL, request outline) bool {
	origin, _ := skill.OriginOf(address.String())
	return origin == request.Origin
}

func isAt(address *url.URL, request outline) bool {
	return sameOrigin(address, request) && cmp.Or(address.EscapedPath(), "/") == request.Path
}

// linksToRecords reports whether the page has links like the request, each labelled with its own record's name.
// Links that act on a record are recognised in any language: their labels all share a word, or are only a sign like ✕.
func (p *page) linksToRecords(request outline) bool {
	if request.Method != http.MethodGet {
		return false
	}
	path, labels := pathPattern(request.Path), map[string][]string{}
	for _, l := range p.links {
		if !sameOrigin(l.url, request) || !path.MatchString(cmp.Or(l.url.EscapedPath(), "/")) || !hasQueryOf(l.url, request) {
			continue
		}
		if l.acts {
			return false
		}
		if address := l.url.RequestURI(); hasLetters(l.label) {
			labels[address] = append(labels[address], words.InText(l.label)...)
		}
	}
	shared, writing := map[string]int{}, 0
	for _, label := range labels {
		if effects.LabelWrites(strings.Join(label, " "), true) {
			writing++
		}
		for _, word := range slices.Compact(slices.Sorted(slices.Values(label))) {
			shared[word]++
		}
	}
	for _, count := range shared {
		if count == len(labels) {
			return false
		}
	}
	// Among many names, one may happen to read as a command.
	return len(labels) >= 2 && 4*writing < len(labels)
}

// pathPattern matches the paths that a template can give.
func pathPattern(path string) *regexp.Regexp {
	parts, _ := template.Parse(path) // A malformed one matches nothing.
	var pattern strings.Builder
	for _, part := range parts {
		if pattern.WriteString(regexp.QuoteMeta(part.Text)); part.Ref != nil {
			pattern.WriteString("[^/]+")
		}
	}
	compiled, err := regexp.Compile("^" + pattern.String() + "$")
	if err != nil {
		return matchesNothing()
	}
	return compiled
}

var matchesNothing = lazyregexp.New(`^\b$`)

func hasQueryOf(address *url.URL, request outline) bool {
	query := urlquery.Of(address)
	return len(query) == len(request.params) && !slices.ContainsFunc(request.params, func(p param) bool {
		return !query.Has(p.name) || !p.varies && query.Get(p.name) != p.value
	})
}
