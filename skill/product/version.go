package product

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
)

// number is a release's number. What follows it, such as +acme.3, may name who built it, and is left out.
const number = `v?(\d{1,4}(?:\.\d{1,3}){1,2})(?:$|[^\d.]|\.(?:$|\D))`

var (
	versionAtStart = lazyregexp.New(`^` + number)
	versionSetting = lazyregexp.New(`(?i)(?:^|[^\w])_*(?:app|build|server)?_?version["']?\s*[:=]\s*["']` + number)
	versionLabel   = lazyregexp.New(`(?i)(?:\bversion:? |\bv)` + number)
)

// version returns the release of the named product that the page shows, or "".
func (p *page) version(name string) string {
	var headers, tooltips []string
	for key, values := range p.Header {
		if key = strings.ToLower(key); name != "" && strings.Contains(key, strings.ToLower(name)) && len(values) > 0 {
			headers = append(headers, name+" "+values[0])
		}
	}
	slices.Sort(headers)
	for _, link := range p.dom.Find("a[title]").EachIter() {
		tooltips = append(tooltips, link.AttrOr("title", ""))
	}
	afterName := func(texts ...string) string {
		if name == "" {
			return ""
		}
		pattern := regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(name) + `[ /:®(-]+(?:version:? )?` + number)
		return firstMatch(pattern, texts...)
	}
	footer := shownText(p.footer())
	found := []string{
		afterName(slices.Concat(p.generators(), headers, p.Header.Values("Server"), p.Header.Values("X-Powered-By"))...),
		afterName(footer, p.lastText()),
		afterName(tooltips...),
		firstMatch(versionAtStart(), p.metaContents("version", "app-version", "application-version")...),
		onlyMatch(versionSetting(), p.scripts...),
		onlyMatch(versionLabel(), footer),
		onlyMatch(versionAtStart(), p.assetVersions()...),
	}
	if i := slices.IndexFunc(found, skill.IsProductVersion); i >= 0 {
		return found[i]
	}
	return ""
}

// assetVersions returns what the addresses of the page's own scripts and styles carry to defeat caches.
func (p *page) assetVersions() (versions []string) {
	for _, element := range p.dom.Find("script[src], link[rel~=stylesheet]").EachIter() {
		u, err := url.Parse(element.AttrOr("src", element.AttrOr("href", "")))
		if err != nil || namesSharedThing(u.Path) {
			continue
		}
		if _, isOwn := p.ownPath(u.String()); isOwn {
			versions = append(versions, u.Query().Get("v"), u.Query().Get("version"))
		}
	}
	return versions
}

func firstMatch(pattern *regexp.Regexp, texts ...string) string {
	for _, text := range texts {
		if match := pattern.FindStringSubmatch(text); match != nil {
			return match[1]
		}
	}
	return ""
}

// onlyMatch returns "" if the texts show several numbers, since nothing says which of them is the product's.
func onlyMatch(pattern *regexp.Regexp, texts ...string) (only string) {
	for _, text := range texts {
		for _, match := range pattern.FindAllStringSubmatch(text, maxPerKind) {
			if only != "" && only != match[1] {
				return ""
			}
			only = match[1]
		}
	}
	return only
}
