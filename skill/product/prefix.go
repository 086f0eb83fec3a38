package product

import (
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
)

// Locate returns the path prefixes of a fingerprint's home and of a seen installation, from how their assets' paths
// line up. It reports false if no asset of one is an asset of the other.
func Locate(p skill.Product, seen Sighting) (homePrefix, prefix string, ok bool) {
	ours, theirs := parseMarks(p.Marks), parseMarks(seen.Marks)
	aligned := align(under(p.Prefix, ours.values(asset)), under(seen.Prefix, theirs.values(asset)))
	if len(aligned) == 0 {
		return "", "", false
	}
	homePrefix, prefix = aligned[0].prefixes[0], aligned[0].prefixes[1]
	// Two prefixes that end alike, such as /a/git and /git, line up further than the product's own paths do.
	if rest, isLonger := cutFolder(p.Prefix, homePrefix); isLonger {
		homePrefix, prefix = p.Prefix, prefix+rest
	}
	return homePrefix, prefix, skill.IsPathPrefix(homePrefix) && skill.IsPathPrefix(prefix)
}

// Rebase returns the same fingerprint, given that its home is served under another prefix than it says.
func Rebase(p skill.Product, homePrefix string) skill.Product {
	var rebased marks
	for _, m := range parseMarks(p.Marks) {
		ok := true
		if m.kind == asset {
			m.value, ok = cutFolder(p.Prefix+m.value, homePrefix)
		}
		if ok && skill.IsMark(m.String()) {
			rebased = append(rebased, m)
		}
	}
	if p.Prefix = homePrefix; len(rebased) > 0 {
		p.Marks = rebased.strings()
	}
	return p
}

func under(prefix string, paths []string) []string {
	for i := range paths {
		paths[i] = prefix + paths[i]
	}
	return paths
}

// cutFolder returns what follows a folder in a path, and reports whether the path is in it.
func cutFolder(path, folder string) (string, bool) {
	rest, ok := strings.CutPrefix(path, folder)
	return rest, ok && (rest == "" || rest[0] == '/')
}

// baseSetting finds where a page tells its scripts the prefix, as in appSubUrl: '/git' or "baseUrl": "/lab/".
var baseSetting = lazyregexp.New(
	`(?i)(?:base|(?:base|sub|root|context|script|web)_?(?:url|path|name|root)|prefix)["']?\s*[:=]\s*["']([^"'\s]*)["']`)

// prefixOf returns the path under which a page's installation is served. The page must state it, or link to it as its
// home, and must lie in it with all of its scripts and styles.
func prefixOf(p *page) string {
	candidates := []string{p.dom.Find("base[href]").AttrOr("href", "")}
	for _, script := range p.scripts {
		for _, setting := range baseSetting().FindAllStringSubmatch(script, maxPerKind) {
			candidates = append(candidates, strings.ReplaceAll(setting[1], `\/`, "/"))
		}
	}
	for _, c := range (&http.Response{Header: p.Header}).Cookies() {
		candidates = append(candidates, c.Path)
	}
	links := p.ownPaths("a[href]", "href")
	for _, candidate := range candidates {
		if path, ok := p.ownPath(candidate); ok && strings.Contains(candidate, "/") && p.liesIn(path) {
			return strings.TrimRight(path, "/")
		}
	}
	for _, link := range links {
		folder := strings.TrimRight(link, "/")
		leaves := func(path string) bool { _, ok := cutFolder(path, folder); return !ok }
		if p.liesIn(folder) && !slices.ContainsFunc(links, leaves) {
			return folder
		}
	}
	return ""
}

func (p *page) liesIn(folder string) bool {
	folder = strings.TrimRight(folder, "/")
	leaves := func(path string) bool { _, ok := cutFolder(path, folder); return !ok }
	return folder != "" && skill.IsPathPrefix(folder) && len(p.assets) > 0 &&
		!leaves(p.URL.EscapedPath()) && !slices.ContainsFunc(p.assets, leaves)
}
