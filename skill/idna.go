package skill

import (
	"net"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
)

// hostNames maps a name as a browser does, which also allows underscores.
var hostNames = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false), idna.BidiRule())

// InASCII spells an origin, a site or a host as browsers send it: bücher.de becomes xn--bcher-kva.de. [OriginOf] and
// [SiteOf] give that spelling. A stored skill or secret may have the other, so compare theirs through this.
func InASCII(address string) string {
	if !strings.ContainsFunc(address, func(r rune) bool { return r > unicode.MaxASCII }) {
		return address
	}
	scheme, host, port := "", address, ""
	if before, after, found := strings.Cut(address, "://"); found {
		scheme, host = before+"://", after
	}
	if name, number, err := net.SplitHostPort(host); err == nil {
		host, port = name, ":"+number
	}
	ascii, err := hostNames.ToASCII(host)
	// Some characters map to punctuation, which would make the address name another host.
	if err != nil || ascii == "" || strings.ContainsAny(ascii, ` /\?#@:%[]`) {
		return address
	}
	return scheme + ascii + port
}

// SiteSpellings returns the spellings under which a site may be stored.
func SiteSpellings(site string) []string {
	inLetters, err := hostNames.ToUnicode(site)
	if err != nil || InASCII(inLetters) != site {
		return []string{site}
	}
	return slices.Compact([]string{site, inLetters})
}

// InASCII returns the skill with its site and origins as browsers send them. It is a copy if any of them changes.
func (s *Skill) InASCII() *Skill {
	isASCII := func(step Step) bool { return InASCII(step.Origin) == step.Origin }
	if InASCII(s.Site) == s.Site && !slices.ContainsFunc(s.Requests(), func(step Step) bool { return !isASCII(step) }) {
		return s
	}
	copied := s.Clone()
	copied.Site, copied.Local = InASCII(s.Site), s.Local
	copied.EachStep(func(step *Step) { step.Origin = InASCII(step.Origin) })
	return copied
}
