package product

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
)

// A claim is a name that a page gives its product, with the kind of mark that it makes.
type claim struct {
	kind kind
	name string
}

func (c claim) mark() mark { return mark{c.kind, strings.ToLower(c.name)} }

var (
	// leadingName is the "Trac" of "Trac 1.6", and the "Drupal" of "Drupal 10 (https://www.drupal.org)".
	leadingName = lazyregexp.New(`^[A-Za-z][\w.]*(?:-[A-Za-z]\w+)*(?: [A-Z][A-Za-z]+\b){0,2}`)
	poweredBy   = lazyregexp.New(`(?i)\b(?:powered by|propulsé par|betrieben mit|bereitgestellt von|funciona con|` +
		`desarrollado por|impulsado por|aangedreven door):? (?:the )?$`)
	poweredByText = lazyregexp.New(`(?i)\bpowered by:? `)
	brandWord     = lazyregexp.New(`[A-Za-z][A-Za-z\d]{3,}`)
)

// claims returns the names that a page gives its product, the most believable first.
func (p *page) claims(structure marks) (claims []claim) {
	add := func(k kind, names ...string) {
		for _, name := range names {
			c := claim{k, strings.TrimRight(name, ".")}
			if skill.IsProductName(c.name) && skill.IsMark(c.mark().String()) && c.mark().isOwn() &&
				!namesSharedThing(name) && len(claims) < maxPerKind {
				claims = append(claims, c)
			}
		}
	}
	for _, text := range p.generators() {
		add(generator, leadingName().FindString(text))
	}
	for _, text := range p.credits() {
		add(named, leadingName().FindString(text))
	}
	add(named, p.brands(structure)...)
	if p.isBuiltShell() {
		add(title, shortTitle(p.title()))
	}
	return claims
}

func (p *page) generators() []string {
	return append(p.metaContents("generator"), p.Header.Values("X-Generator")...)
}

func (p *page) metaContents(names ...string) (contents []string) {
	for _, element := range p.dom.Find("meta[content]").EachIter() {
		if slices.Contains(names, strings.ToLower(element.AttrOr("name", element.AttrOr("property", "")))) {
			contents = append(contents, strings.TrimSpace(element.AttrOr("content", "")))
		}
	}
	return contents
}

// credits returns what follows "powered by" in the page's footer, or in the last of its text.
func (p *page) credits() (texts []string) {
	const footerBytes = 300
	footer := p.footerText() + " " + p.text[max(0, len(p.text)-footerBytes):]
	for _, node := range p.dom.Find("body").Nodes {
		follows := false
		for n := range node.Descendants() {
			text := strings.Join(strings.Fields(n.Data), " ")
			if !isShown(n) || text == "" {
				continue
			}
			// A name ends with its element, or else the footer's next link would be taken for a part of it.
			if follows && strings.Contains(footer, text) {
				texts = append(texts, text)
			}
			if len(text) > footerBytes || !strings.Contains(footer, text) {
				follows = false
				continue
			}
			texts = append(texts, poweredByText().Split(text, 2)[1:]...)
			follows = poweredBy().MatchString(text + " ")
		}
	}
	return texts
}

func (p *page) footerText() string {
	const most = 2 << 10
	text := shownText(p.dom.Find("footer, [id*=footer], [class*=footer], [role=contentinfo]").Last().AddSelection(p.dom.Find("footer").Last()))
	return text[max(0, len(text)-most):]
}

func (p *page) title() string {
	return strings.Join(strings.Fields(p.dom.Find("title").First().Text()), " ")
}

// brands returns the coined words that the page both says and uses in its code, such as "Miniflux" in the title
// beside a cookie MinifluxAppSessionID. An installation's own name is not in the product's code.
func (p *page) brands(structure marks) (names []string) {
	said := p.metaContents("application-name", "apple-mobile-web-app-title", "author", "og:site_name", "og:title")
	var code []string
	for _, m := range structure {
		if m.kind != asset && m.isOwn() {
			code = append(code, ownWords(m.value)...)
		}
	}
	inURL := joined(p.URL.EscapedPath() + " " + p.URL.RawQuery)
	for _, word := range brandWord().FindAllString(strings.Join(append(said, p.title()), " "), maxPerKind) {
		// The first part of a word counts too: JupyterLab's code says "jupyter".
		for _, name := range []string{word, word[:len(wordsOf(word)[0])]} {
			if lower := strings.ToLower(name); len(name) > 3 && slices.Contains(code, lower) && !strings.Contains(inURL, lower) {
				names = append(names, name)
			}
		}
	}
	return names
}

// isBuiltShell reports whether the page is a file that the product's scripts fill in. Its title was then written by
// the product's makers. A page that the server fills in, even with settings alone, may have the installation's.
func (p *page) isBuiltShell() bool {
	const mostShellBytes = 60
	isFile := p.Header.Get("Last-Modified") != ""
	hasScript := len(p.ownPaths("script[src]", "src")) > 0
	return hasScript && (isFile || len(p.text) <= mostShellBytes && len(p.scripts) == 0)
}

// shortTitle keeps a title's first words, up to any dash or colon.
func shortTitle(title string) string {
	words := strings.Fields(titleStart().FindString(title))
	return strings.Join(words[:min(len(words), 3)], " ")
}

var titleStart = lazyregexp.New(`^\w[\w.-]*(?: \w[\w.]*)*`)

// nameInCode returns the coined word that a page's scripts and elements are named after, if there is just one.
func nameInCode(ms marks) string {
	var words []string
	for _, m := range ms {
		if (m.kind == global || m.kind == tag) && len(m.keys()) > 1 {
			words = append(words, m.keys()[0])
		}
	}
	if words = slices.Compact(words); len(words) != 1 || !skill.IsProductName(words[0]) {
		return ""
	}
	return strings.ToUpper(words[0][:1]) + words[0][1:]
}
