package product

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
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
		`generated(?: in [\w. ]{1,24}?)? by|desarrollado por|impulsado por|aangedreven door):?(?: (?:the )?|$)`)
	brandWord = lazyregexp.New(`[A-Za-z][A-Za-z\d]{3,}`)
)

// claims returns the names that a page gives its product.
func (p *page) claims(structure marks) []claim {
	claims := slices.Concat(p.makersClaims(), claimsOf(brand, append(p.brands(structure), p.linkedMakers()...)...))
	if p.footer().Length() == 0 {
		claims = append(claims, claimsOf(named, creditsIn(p.dom.Find("body"), p.lastText())...)...)
	}
	hasNoOtherName := !slices.ContainsFunc(claims, func(c claim) bool { return c.kind != brand || !strings.HasPrefix(p.title(), c.name) })
	if hasNoOtherName && p.isBuiltShell() {
		claims = append(claims, claimsOf(title, p.title())...)
	}
	return claims
}

// makersClaims returns the names that stand where no user of the product writes.
func (p *page) makersClaims() []claim {
	return slices.Concat(claimsOf(generator, p.generators()...), claimsOf(named, creditsIn(p.footer(), shownText(p.footer()))...))
}

// claimsOf makes a claim of the name with which each text starts.
func claimsOf(k kind, texts ...string) (claims []claim) {
	for _, text := range texts[:min(len(texts), maxPerKind)] {
		c := claim{k, nameAtStart(text)}
		if skill.IsProductName(c.name) && skill.IsMark(c.mark().String()) && c.mark().isOwn() {
			claims = append(claims, c)
		}
	}
	return claims
}

// nameAtStart leaves out the ordinary words that follow a name, as in "Radicale Web Interface" and "Gitea Version 1".
func nameAtStart(text string) string {
	words := strings.Fields(leadingName().FindString(text))
	for i, word := range words {
		if i > 0 && len(ownWords(word)) == 0 && len(ownWords(words[i-1])) > 0 {
			words = words[:i]
			break
		}
	}
	return strings.TrimRight(strings.Join(words, " "), ".")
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

// creditsIn returns what follows "powered by" in those texts of an element that are part of another text.
func creditsIn(element *goquery.Selection, within string) (texts []string) {
	for _, node := range element.Nodes {
		follows := false
		for n := range node.Descendants() {
			if !isShown(n) || strings.TrimSpace(n.Data) == "" {
				continue
			}
			text := words.Squeeze(n.Data)
			if !strings.Contains(within, text) {
				follows = false
				continue
			}
			// A name ends with its element, or else the footer's next link would be taken for a part of it.
			if follows {
				texts = append(texts, text)
			}
			parts := poweredBy().Split(text, 2)
			texts, follows = append(texts, parts[1:]...), len(parts) > 1 && parts[1] == ""
		}
	}
	return texts
}

// footer returns the last footer that is the page's own, and not that of something in it.
func (p *page) footer() *goquery.Selection {
	const footers = "footer, [id*=footer], [class*=footer], [role=contentinfo]"
	return p.dom.Find(footers).Not("html, body").FilterFunction(func(_ int, element *goquery.Selection) bool {
		return element.Parent().Closest(footers+", "+content).Not("html, body").Length() == 0
	}).Last()
}

// lastText returns the end of what the page shows, where a page with no footer has its credits.
func (p *page) lastText() string {
	const lastBytes = 200
	return p.text[max(0, len(p.text)-lastBytes):]
}

func (p *page) title() string {
	return words.Squeeze(p.dom.Find("title").First().Text())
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
	// A site may name a style after itself, but it is a product's if the page also links to a site of that name.
	inAssets := wordsOf(strings.Join(structure.values(asset), " "))
	for _, word := range p.linkedSites() {
		if slices.Contains(inAssets, word) && !isOrdinary(word) {
			code = append(code, word)
		}
	}
	inURL := joined(p.URL.EscapedPath() + " " + p.URL.RawQuery)
	for _, word := range brandWord().FindAllString(strings.Join(append(said, p.title()), " "), maxPerKind) {
		// The first part of a word counts too: JupyterLab's code says "jupyter".
		for _, name := range []string{word, word[:len(wordsOf(word)[0])]} {
			lower := strings.ToLower(name)
			// The page's subject is in its title and its code too. That is in its address, or in its text as a plain word.
			isSubject := strings.Contains(inURL, lower) || name != lower && strings.Contains(p.text+" ", " "+lower+" ")
			if len(name) > 3 && slices.Contains(code, lower) && !isSubject {
				names = append(names, name)
			}
		}
	}
	return names
}

// linkedMakers returns the coined words that label a link to their own project, as "Vellum docs" does one to
// vellum.example, and with which a cookie's name or a name in the page's own scripts starts.
func (p *page) linkedMakers() (names []string) {
	cookies, scripts := wordsOf(strings.Join(p.cookieNames(), " ")), strings.Join(p.scripts, " ")
	for _, link := range p.dom.Find(`a[href^="http"]`).EachIter() {
		u, err := url.Parse(link.AttrOr("href", ""))
		name := brandWord().FindString(shownText(link))
		word := strings.ToLower(name)
		if err != nil || u.Hostname() == p.URL.Hostname() || isOrdinary(word) || slices.Contains(names, name) ||
			!slices.Contains(wordsOf(u.Hostname()+u.Path), word) || slices.Contains(wordsOf(p.URL.Hostname()), word) ||
			link.Closest(written).Length() > 0 {
			continue
		}
		_, rest, _ := strings.Cut(scripts, name)
		if slices.Contains(cookies, word) || rest != "" && unicode.IsUpper(rune(rest[0])) {
			names = append(names, name)
		}
		if len(names) == maxPerKind {
			break
		}
	}
	return names
}

// linkedSites returns the words in the names of the hosts that the page links to, without those of its own.
func (p *page) linkedSites() (found []string) {
	for _, link := range p.dom.Find(`a[href^="http"]`).EachIter() {
		if u, err := url.Parse(link.AttrOr("href", "")); err == nil {
			found = append(found, wordsOf(u.Hostname())...)
		}
	}
	own := wordsOf(p.URL.Hostname())
	return slices.DeleteFunc(words.SortedSet(found), func(word string) bool { return slices.Contains(own, word) })
}

// isBuiltShell reports whether the page is a file that the product's scripts fill in. Its title was then written by
// the product's makers. A page that the server fills in, even with settings alone, may have the installation's.
func (p *page) isBuiltShell() bool {
	const loadingBytes = 20
	isFile := p.Header.Get("Last-Modified") != ""
	isEmpty := len(p.text) <= loadingBytes && len(p.scripts) == 0 && p.dom.Find("form").Length() == 0
	leadsOn := slices.ContainsFunc(p.ownPaths("a[href]", "href"), func(path string) bool {
		return path != p.URL.EscapedPath() && path != "/"
	})
	return (isFile || isEmpty) && !leadsOn && p.Header.Get("Set-Cookie") == "" && len(p.ownPaths("script[src]", "src")) > 0
}

// nameInCode returns the coined word that a page's scripts name their settings after, if there is just one.
func nameInCode(ms marks) string {
	var words []string
	for _, m := range ms {
		if m.kind == global && m.isOwn() && m.isLong() {
			words = append(words, ownWords(m.value)[0])
		}
	}
	if words = slices.Compact(words); len(words) != 1 || !skill.IsProductName(words[0]) {
		return ""
	}
	return strings.ToUpper(words[0][:1]) + words[0][1:]
}

// Label returns what to call a product: its name, or else the mark that says most about it.
func Label(p skill.Product) string {
	if p.Name != "" {
		return p.Name
	}
	all := parseMarks(p.Marks)
	// The maker's word for the product tends to recur in its cookies, ids and files.
	best, uses := "", map[string]int{}
	for _, m := range all.where(mark.isOwn) {
		for _, word := range words.SortedSet(ownWords(m.value)) {
			if uses[word]++; uses[word] > max(1, uses[best]) {
				best = word
			}
		}
	}
	if best == "" {
		telling := append(all.where(mark.isOwn), all...)
		if len(telling) == 0 {
			return "unnamed"
		}
		best = string(telling[0].kind) + " " + telling[0].value
	}
	return "unnamed (" + best + ")"
}
