package verify

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// rules are the lines of a robots.txt that apply to one crawler, the most specific first (RFC 9309).
type rules []rule

type rule struct {
	pattern string
	allows  bool
}

var robotsLine = lazyregexp.New(`(?im)^[ \t]*(user-agent|allow|disallow|crawl-delay)[ \t]*:[ \t]*([^\s#]*)`)

type directive struct{ key, value string }

// directivesFor keeps the groups that name product, or else those for anybody. It skips what it cannot read.
func directivesFor(text, product string) []directive {
	var own, general []directive
	var named, forProduct, forAnybody, inRules bool
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r", "\n")
	for _, line := range robotsLine().FindAllStringSubmatch(text, -1) {
		key, value := strings.ToLower(line[1]), line[2]
		if key == "user-agent" {
			if inRules {
				forProduct, forAnybody, inRules = false, false, false
			}
			agent, _, _ := strings.Cut(value, "/")
			forProduct, forAnybody = forProduct || strings.EqualFold(agent, product), forAnybody || agent == "*"
			named = named || forProduct
			continue
		}
		// RFC 9309 has no Crawl-delay, and lets no line that it lacks end a group's list of crawlers.
		if inRules = inRules || key != "crawl-delay"; value == "" {
			continue
		}
		if forProduct {
			own = append(own, directive{key, value})
		} else if forAnybody {
			general = append(general, directive{key, value})
		}
	}
	if !named {
		return general
	}
	return own
}

func parseRules(text, product string) (found rules) {
	for _, d := range directivesFor(text, product) {
		if d.key != "crawl-delay" {
			// The pattern is copied, since a substring would keep the whole file in memory.
			found = append(found, rule{pattern: strings.Clone(canonical(d.value)), allows: d.key == "allow"})
		}
	}
	slices.SortFunc(found, func(a, b rule) int { return cmp.Compare(b.weight(), a.weight()) })
	return found
}

// parseCrawlDelay returns the time that a crawler is asked to leave between its requests.
func parseCrawlDelay(text, product string) (longest time.Duration) {
	for _, d := range directivesFor(text, product) {
		if delay, err := time.ParseDuration(d.value + "s"); err == nil && d.key == "crawl-delay" {
			longest = max(longest, delay)
		}
	}
	return longest
}

// weight prefers the longer pattern and, between equals, the one that allows.
func (r rule) weight() int {
	if r.allows {
		return 2*len(r.pattern) + 1
	}
	return 2 * len(r.pattern)
}

var escapeOrForeign = lazyregexp.New(`%[0-9A-Fa-f]{2}|[^\x00-\x7f]`)

// canonical spells a path one way: unreserved characters plainly, and the rest in upper-case escapes.
func canonical(path string) string {
	return escapeOrForeign().ReplaceAllStringFunc(path, func(text string) string {
		if text[0] > unicode.MaxASCII {
			return url.PathEscape(text)
		}
		if char, _ := url.PathUnescape(text); url.QueryEscape(char) == char {
			return char
		}
		return strings.ToUpper(text)
	})
}

func (rs rules) allow(address *url.URL) bool {
	// A site reads /open/../closed as /closed.
	plain, err := url.Parse(address.Scheme + "://" + address.Host + canonical(address.RequestURI()))
	if err != nil {
		return false
	}
	path := plain.ResolveReference(plain).RequestURI()
	at := slices.IndexFunc(rs, func(r rule) bool { return r.matches(path) })
	return at < 0 || rs[at].allows
}

func (r rule) matches(path string) bool {
	pattern, anchored := strings.CutSuffix(r.pattern, "$")
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(path, parts[0])
	for i, part := range parts[1:] {
		if !ok {
			return false
		}
		if anchored && i == len(parts)-2 {
			return strings.HasSuffix(rest, part)
		}
		_, rest, ok = strings.Cut(rest, part)
	}
	return ok && (!anchored || rest == "")
}

// size is about the bytes that the rules take in memory.
func (rs rules) size() int {
	const perRule = 32
	total := 0
	for _, r := range rs {
		total += perRule + len(r.pattern)
	}
	return total
}
