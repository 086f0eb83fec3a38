package skill

import (
	"errors"
	"net"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/wayfare-market/wayfare/internal/words"
)

// OriginOf returns a URL's scheme, host and port, in lower-case ASCII and without a default port.
func OriginOf(rawURL string) (string, error) {
	u, err := url.Parse(rawURL)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" {
		// The URL is left out because it may hold a password.
		return "", errors.New("the address is not an http:// or https:// URL")
	}
	host := strings.TrimSuffix(strings.ToLower(u.Host), ":")
	host = strings.TrimSuffix(host, map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u.Scheme + "://" + InASCII(host), nil
}

// SiteOf returns a URL's registrable domain, or its host and port if it has none.
func SiteOf(rawURL string) (string, error) {
	origin, err := OriginOf(rawURL)
	if err != nil {
		return "", err
	}
	_, host, _ := strings.Cut(origin, "://")
	name := strings.TrimSuffix((&url.URL{Host: host}).Hostname(), ".")
	if net.ParseIP(name) == nil {
		if domain, err := publicsuffix.EffectiveTLDPlusOne(name); err == nil {
			return domain, nil
		}
	}
	return host, nil
}

// Origins returns every origin that the skill sends requests to, sorted.
func (s *Skill) Origins() []string {
	var origins []string
	for _, step := range s.Requests() {
		origins = append(origins, InASCII(step.Origin))
	}
	return words.SortedSet(origins)
}
