package travel

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
)

// A spelling is one way in which a request or a selector writes an address.
type spelling func(string) string

func plain(text string) string { return text }

func inJSON(text string) string { return strings.ReplaceAll(text, "/", `\/`) }

// spellings are tried in this order. Letter case is ignored, so %2f is found by the one that writes %2F.
var spellings = []spelling{
	plain, inJSON, url.QueryEscape,
	func(text string) string { return url.QueryEscape(url.QueryEscape(text)) },
	func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "%2F", "/") },
	func(text string) string { return strings.ReplaceAll(text, "/", "&#x2F;") },
	regexp.QuoteMeta,
}

// A swap replaces one text where it stands whole.
type swap struct {
	old, with string
	// isPath says that old begins with a slash, and so must not follow a host or another segment.
	isPath bool
}

// addressSwaps lists the ways to write the home's address, the longest first.
func (r Route) addressSwaps() (swaps []swap) {
	scheme, host, _ := strings.Cut(r.From.Origin, "://")
	toScheme, toHost, _ := strings.Cut(r.To.Origin, "://")
	port := (&url.URL{Host: host}).Port()
	var hosts []string
	for _, name := range skill.SiteSpellings(strings.TrimSuffix(host, ":"+port)) {
		if hosts = append(hosts, name+":"+cmp.Or(port, map[string]string{"http": "80", "https": "443"}[scheme])); port == "" {
			hosts = append(hosts, name)
		}
	}
	socket := strings.NewReplacer("http", "ws")
	var pairs [][2]string
	for _, host := range hosts {
		for _, lead := range [][2]string{
			{"https://", toScheme + "://"}, {"http://", toScheme + "://"},
			{"wss://", socket.Replace(toScheme) + "://"}, {"ws://", socket.Replace(toScheme) + "://"}, {"//", "//"},
		} {
			from, to := lead[0]+host, lead[1]+toHost
			pairs = append(pairs, [2]string{from + r.From.Prefix + "/", to + r.To.Prefix + "/"}, [2]string{from, to})
			if r.From.Prefix != "" {
				pairs = append(pairs, [2]string{from + r.From.Prefix, to + r.To.Prefix})
			}
		}
		// A host of one word, such as wiki, is also an ordinary word.
		if strings.ContainsAny(host, ".:") {
			pairs = append(pairs, [2]string{host, toHost})
		}
	}
	for _, spell := range spellings {
		for _, pair := range pairs {
			swaps = append(swaps, swap{old: spell(pair[0]), with: spell(pair[1])})
		}
	}
	slices.SortStableFunc(swaps, func(a, b swap) int { return cmp.Compare(len(b.old), len(a.old)) })
	return swaps
}

// prefixSwaps lists the ways to write the home's prefix at the start of a path.
func (r Route) prefixSwaps() (swaps []swap) {
	if r.From.Prefix == "" || r.From.Prefix == r.To.Prefix {
		return nil
	}
	for _, spell := range spellings {
		swaps = append(swaps,
			swap{old: spell(r.From.Prefix + "/"), with: spell(r.To.Prefix + "/"), isPath: true},
			swap{old: spell(r.From.Prefix), with: spell(cmp.Or(r.To.Prefix, "/")), isPath: true})
	}
	return swaps
}

// Text replaces the home's address, and the prefix of its paths, however a text spells or encodes them.
func (r Route) Text(text string) string { return r.replacer().text(text) }

// Page moves the address of a page. Unlike an Origin header, the home's bare origin is then its front page.
func (r Route) Page(address string) string {
	if rest, ok := strings.CutPrefix(address, r.From.Origin); ok && (rest == "" || rest[0] == '?' || rest[0] == '#') {
		address = r.From.Origin + "/" + rest
	}
	return r.Text(address)
}

// nameSwaps lists the shorter names that people call the home by: its host without the port, and its site.
func (r Route) nameSwaps() (swaps replacer) {
	from, _ := skill.SiteOf(r.From.Origin)
	to, _ := skill.SiteOf(r.To.Origin)
	for _, pair := range [][2]string{{r.From.Hostname(), r.To.Hostname()}, {from, to}} {
		if pair[0] == pair[1] || !strings.Contains(pair[0], ".") {
			continue
		}
		for _, name := range skill.SiteSpellings(pair[0]) {
			swaps = append(swaps, swap{old: name, with: pair[1]})
		}
	}
	return swaps
}

// prose moves a description.
func (r Route) prose(text string) string { return append(r.replacer(), r.nameSwaps()...).text(text) }

// NamesHome reports whether a text still holds the name of the home's host, other than as a part of the new one.
func (r Route) NamesHome(text string) bool {
	from := r.From.Hostname()
	text = strings.ReplaceAll(strings.ToLower(text), r.To.Hostname(), "")
	return strings.Contains(from, ".") && slices.ContainsFunc(skill.SiteSpellings(from), func(name string) bool {
		return strings.Contains(text, name) || strings.Contains(text, regexp.QuoteMeta(name))
	})
}

type replacer []swap

func (r Route) replacer() replacer { return slices.Concat(r.addressSwaps(), r.prefixSwaps()) }

var base64Run = lazyregexp.New(`[A-Za-z0-9+/_-]{12,}={0,2}`)

func (swaps replacer) text(text string) string {
	return base64Run().ReplaceAllStringFunc(swaps.replace(text), func(run string) string {
		for _, encoding := range []*base64.Encoding{
			base64.StdEncoding, base64.URLEncoding, base64.RawURLEncoding, base64.RawStdEncoding,
		} {
			decoded, err := encoding.DecodeString(run)
			if moved := swaps.replace(string(decoded)); err == nil && moved != string(decoded) {
				return encoding.EncodeToString([]byte(moved))
			}
		}
		return run
	})
}

// replace makes one pass, so that the new address is never replaced again where it holds the old one.
func (swaps replacer) replace(text string) string {
	var out strings.Builder
	for at := 0; at < len(text); {
		if i := slices.IndexFunc(swaps, func(s swap) bool { return s.standsAt(text, at) }); i >= 0 {
			out.WriteString(swaps[i].with)
			at += len(swaps[i].old)
		} else {
			out.WriteByte(text[at])
			at++
		}
	}
	return out.String()
}

var (
	// nameGoesOn is the rest of a longer host or port, and endsInSlash a text that no such rest can lengthen.
	nameGoesOn  = lazyregexp.New(`(?i)^([\w-]|\\?\.\w|(:|%3A|%253A)\d)`)
	endsInSlash = lazyregexp.New(`(?i)(/|%2F|%252F|&#x2F;)$`)
	// inName is what stands before a text that is the end of a longer host or path, or of a mail address.
	inName       = lazyregexp.New(`(?i)([\w.@-]|%40|%2540)$`)
	endsInEscape = lazyregexp.New(`(?i)%(25)?(2[0267F]|3[DF])$`)
)

func (s swap) standsAt(text string, at int) bool {
	end := at + len(s.old)
	if end > len(text) || !strings.EqualFold(text[at:end], s.old) || s.isPath && !strings.Contains(s.old, "%") && text[at:end] != s.old {
		return false
	}
	before := text[max(0, at-len("%2540")):at]
	followsName := inName().MatchString(before) && !endsInEscape().MatchString(before)
	followsValue := s.isPath && strings.HasSuffix(before, "}")
	return !followsName && !followsValue && (endsInSlash().MatchString(s.old) || !nameGoesOn().MatchString(text[end:]))
}
