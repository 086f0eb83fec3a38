package sites

import (
	"net"
	"net/url"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/skill"
)

const maxScopeBytes = 300

// A scope is what a claim covers: a whole site, or one of its origins.
type scope struct{ name, site string }

func (s scope) whole() bool { return s.name == s.site }

// originScope returns the origin of a URL.
func originScope(rawURL string) (scope, error) {
	origin, err := skill.OriginOf(rawURL)
	if err != nil || len(origin) > maxScopeBytes {
		return scope{}, fault.Invalid.Errorf("an origin is http:// or https:// and a host, in at most %d bytes", maxScopeBytes)
	}
	origin = api.CanonicalOrigin(origin)
	site, err := skill.SiteOf(origin)
	if err != nil || strings.ContainsFunc(origin, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return scope{}, fault.Invalid.Errorf("%q does not name a host", origin)
	}
	return scope{origin, site}, nil
}

// parseScope reads the domain or origin that an owner typed. It refuses a bare subdomain or a page's URL, where
// widening them would claim more than the owner asked for.
func parseScope(text string) (scope, error) {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "://") {
		return parseDomain(strings.TrimSuffix(text, "/"))
	}
	s, err := originScope(text)
	if err != nil {
		return s, err
	}
	if u, _ := url.Parse(text); u.User != nil || u.RequestURI() != "/" {
		return s, fault.Invalid.Errorf("a claim covers a whole origin: give %s, with no path, query or login", s.name)
	}
	if u, _ := url.Parse(s.name); u.Hostname() != "localhost" && net.ParseIP(u.Hostname()) == nil {
		_, err = registrable(u.Hostname())
	}
	return s, err
}

var domainNames = idna.New(idna.MapForLookup(), idna.VerifyDNSLength(true))

func parseDomain(text string) (scope, error) {
	name, err := domainNames.ToASCII(strings.TrimSuffix(text, "."))
	if err != nil || name == "localhost" || net.ParseIP(name) != nil {
		return scope{}, fault.Invalid.Errorf("%.100q is neither a domain, such as example.com, nor an origin, "+
			"such as https://shop.example.com or http://127.0.0.1:3000", text)
	}
	site, err := registrable(name)
	if err == nil && site != name {
		err = fault.Invalid.Errorf("%[1]s is part of the site %[2]s: claim %[2]s by DNS, or https://%[1]s alone by a file",
			name, site)
	}
	return scope{site, site}, err
}

func registrable(host string) (string, error) {
	site, err := publicsuffix.EffectiveTLDPlusOne(host)
	if err != nil {
		return "", fault.Invalid.Errorf("%s is a public suffix, which nobody can claim: give a name under it", host)
	}
	return site, nil
}
