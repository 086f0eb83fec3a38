package product

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// maxPerKind bounds the marks of one kind that are read from a page, and so the work of comparing them.
const maxPerKind = 40

const (
	// written selects the texts of a page's users.
	written = "article, [class*=markdown], [class*=comment]"
	// content selects all that may show a site's data, as opposed to the product's frame.
	content = written + ", table, li, dl, pre, code, blockquote, svg, textarea"
)

// A page is a response that is a whole HTML document.
type page struct {
	*extract.Doc
	dom *goquery.Selection
	// base is what the page's relative addresses are resolved against.
	base *url.URL
	// scripts are the inline scripts, without those that load somebody else's service.
	scripts []string
	// assets are the paths of the scripts and styles on the page's own host.
	assets []string
	// text is what the page shows, without the middle if that is long.
	text string
}

var (
	documentStart = lazyregexp.New(`(?i)<(!doctype html|html|head|title)[\s>]`)
	loadsService  = lazyregexp.New(`(?s)createElement\(.*["'](https?:)?//|["'](https?:)?//.*createElement\(`)
)

// IsPage reports whether a response is a whole HTML document. Nothing else has marks.
func IsPage(doc *extract.Doc) bool {
	const startBytes = 16 << 10
	return doc != nil && doc.URL != nil && strings.Contains(doc.MediaType(), "html") &&
		documentStart().Match(doc.Body[:min(len(doc.Body), startBytes)])
}

func readPage(doc *extract.Doc) (*page, bool) {
	if !IsPage(doc) {
		return nil, false
	}
	p := &page{Doc: doc, dom: doc.HTML(), base: doc.URL}
	if base, err := doc.URL.Parse(p.dom.Find("base[href]").AttrOr("href", "")); err == nil {
		p.base = base
	}
	for _, script := range p.dom.Find("script:not([src])").EachIter() {
		const scriptBytes = 32 << 10
		if text := script.Text(); len(p.scripts) < maxPerKind {
			if text = text[:min(len(text), scriptBytes)]; !loadsService().MatchString(text) {
				p.scripts = append(p.scripts, text)
			}
		}
	}
	p.assets = slices.Concat(p.ownPaths("script[src]", "src"), p.ownPaths("link[rel~=stylesheet]", "href"))
	const endBytes = 32 << 10
	if p.text = shownText(p.dom.Find("body")); len(p.text) > 2*endBytes {
		p.text = p.text[:endBytes] + " " + p.text[len(p.text)-endBytes:]
	}
	return p, true
}

// isGate reports whether the page may come from something that stands before the product.
func (p *page) isGate() bool {
	query := p.URL.Query()
	return p.Status >= http.StatusMultipleChoices || query.Has("client_id") || query.Has("SAMLRequest")
}

// stacks has what shows that a framework built a page. Each leaves it in every page of its site.
var stacks = map[string][]string{
	"nextjs": {"/_next/static/"}, "nuxt": {"/_nuxt/"}, "sveltekit": {"/_app/immutable/"}, "astro": {"/_astro/"},
	"gatsby": {`id="___gatsby"`}, "remix": {"__remixContext", "__reactRouterContext"}, "blazor": {"_framework/blazor."},
}

func (p *page) stacks() (names []string) {
	for name, signs := range stacks {
		if slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(p.Text(), sign) }) {
			names = append(names, name)
		}
	}
	return names
}

func (p *page) ownPaths(css, attribute string) (paths []string) {
	for _, element := range p.dom.Find(css).EachIter() {
		if path, ok := p.ownPath(element.AttrOr(attribute, "")); ok && len(paths) < maxPerKind {
			paths = append(paths, path)
		}
	}
	return paths
}

// ownPath ignores the port, which a product behind a proxy often has wrong.
func (p *page) ownPath(address string) (string, bool) {
	u, err := p.base.Parse(strings.TrimSpace(address))
	if err != nil || address == "" || u.Hostname() != p.URL.Hostname() {
		return "", false
	}
	return u.EscapedPath(), true
}

// structure returns the marks of the page's code and headers. Of those that weigh nothing it keeps the assets, by which
// prefixes are told, and the stack.
func (p *page) structure(prefix string) (found marks) {
	add := func(k kind, values []string) {
		values = slices.DeleteFunc(values, func(value string) bool {
			m := mark{k, value}
			return !skill.IsMark(m.String()) || k != asset && (looksGenerated(value) || k != stack && !m.isOwn() && !m.isPhrase())
		})
		if values = words.SortedSet(values); k == field && len(values) < fewestFields {
			return
		}
		for _, value := range values[:min(len(values), maxPerKind)] {
			found = append(found, mark{k, value})
		}
	}
	add(asset, p.assetsBelow(prefix))
	add(stack, p.stacks())
	add(global, p.globals())
	add(tag, p.customElements())
	add(meta, p.metaNames())
	add(id, p.frameIDs())
	add(field, p.fieldNames())
	add(cookie, p.cookieNames())
	add(header, p.headerNames())
	return found
}

func (p *page) assetsBelow(prefix string) (paths []string) {
	for _, path := range p.assets {
		if rest, ok := cutFolder(path, prefix); ok && rest != "" {
			paths = append(paths, steadyPath(rest))
		}
	}
	return paths
}

// scriptToken finds strings and comments, which are skipped, brackets, and assignments to variables.
var scriptToken = lazyregexp.New(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|//.*|/\*(?s:.*?)\*/|[{}]|` +
	`\b(?:window|globalThis)\.(\w+)\s*=[^=]??|\b(?:var|let|const)\s+(\w+)\s*=`)

func (p *page) globals() (names []string) {
	for _, script := range p.scripts {
		depth := 0
		for _, token := range scriptToken().FindAllStringSubmatch(script, -1) {
			switch {
			case token[0] == "{":
				depth++
			case token[0] == "}":
				depth--
			case token[1] != "" && !isEventHandler(token[1]):
				names = append(names, token[1])
			case token[2] != "" && depth == 0:
				names = append(names, token[2])
			}
		}
	}
	return names
}

func isEventHandler(name string) bool {
	return strings.HasPrefix(name, "on") && name == strings.ToLower(name)
}

func (p *page) customElements() (names []string) {
	for _, node := range p.dom.Find("body *").Nodes {
		if strings.Contains(node.Data, "-") && node.Namespace == "" {
			names = append(names, node.Data)
		}
	}
	return names
}

func (p *page) metaNames() (names []string) {
	for _, element := range p.dom.Find("meta[name]").EachIter() {
		names = append(names, element.AttrOr("name", ""))
	}
	for _, node := range p.dom.Find("html, body").Nodes {
		for _, attribute := range node.Attr {
			if strings.HasPrefix(attribute.Key, "data-") {
				names = append(names, attribute.Key)
			}
		}
	}
	return names
}

// fieldNames leaves out boxes to tick, which are often named after the records that they choose.
func (p *page) fieldNames() (names []string) {
	for _, element := range p.dom.Find("form").Find("input, select, textarea").Not("[type=checkbox]").EachIter() {
		if element.Closest(written).Length() == 0 {
			names = append(names, element.AttrOr("name", ""))
		}
	}
	return names
}

func (p *page) cookieNames() (names []string) {
	for _, c := range (&http.Response{Header: p.Header}).Cookies() {
		names = append(names, strings.TrimPrefix(strings.TrimPrefix(c.Name, "__Host-"), "__Secure-"))
	}
	return names
}

func (p *page) headerNames() (names []string) {
	for name := range p.Header {
		if name = strings.ToLower(name); strings.HasPrefix(name, "x-") {
			names = append(names, name)
		}
	}
	return names
}

// shownText returns the text of elements, with a space between its parts and without scripts and styles.
func shownText(elements *goquery.Selection) string {
	var parts []string
	for _, element := range elements.Nodes {
		for node := range element.Descendants() {
			if isShown(node) {
				parts = append(parts, node.Data)
			}
		}
	}
	return words.Squeeze(strings.Join(parts, " "))
}

func isShown(node *html.Node) bool {
	return node.Type == html.TextNode && !slices.Contains([]string{"script", "style", "noscript"}, node.Parent.Data)
}
