// Package cookies holds cookies as a browser stores them.
package cookies

import (
	"net/http"
	"net/url"
	"strings"
	"time"
)

// A Cookie has the attributes that a browser stores.
type Cookie struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Domain begins with a dot if the cookie also goes to subdomains.
	Domain   string `json:"domain"`
	Path     string `json:"path"`
	Secure   bool   `json:"secure,omitempty"`
	HTTPOnly bool   `json:"http_only,omitempty"`
	// Expires is zero for a cookie that lasts as long as the browser runs.
	Expires time.Time `json:"expires,omitzero"`
	// SameSite is Strict, Lax, None or empty.
	SameSite string `json:"same_site,omitempty"`
	// Partitioned marks a cookie that is sent only while its own site is in the address bar.
	Partitioned bool `json:"partitioned,omitempty"`
}

// Slot tells a cookie from the others that a browser can hold beside it.
func (c Cookie) Slot() string {
	if c.Partitioned {
		return c.Domain + c.Path + " " + c.Name + " partitioned"
	}
	return c.Domain + c.Path + " " + c.Name
}

// InHeader reads a Cookie header, with or without its name. Unlike net/http, it keeps a value that holds JSON.
func InHeader(header string) (found []Cookie) {
	if name, rest, _ := strings.Cut(strings.TrimSpace(header), ":"); strings.EqualFold(name, "cookie") {
		header = rest
	}
	for pair := range strings.SplitSeq(header, ";") {
		if name, value, ok := strings.Cut(strings.TrimSpace(pair), "="); ok && name != "" {
			found = append(found, Cookie{Name: name, Value: value, Path: "/"})
		}
	}
	return found
}

// Expired reports whether a browser would have dropped the cookie.
func (c Cookie) Expired(now time.Time) bool { return !c.Expires.IsZero() && !c.Expires.After(now) }

// Host is Domain without its dot.
func (c Cookie) Host() string { return strings.TrimPrefix(c.Domain, ".") }

// HTTP returns the cookie as its site set it. Domain is empty if it is for one host alone.
func (c Cookie) HTTP() *http.Cookie {
	set := &http.Cookie{Name: c.Name, Value: c.Value, Path: c.Path, Secure: c.Secure, HttpOnly: c.HTTPOnly, Expires: c.Expires}
	if len(c.Value) > 1 && strings.HasPrefix(c.Value, `"`) && strings.HasSuffix(c.Value, `"`) {
		set.Value, set.Quoted = c.Value[1:len(c.Value)-1], true
	}
	if strings.HasPrefix(c.Domain, ".") {
		set.Domain = c.Domain
	}
	return set
}

// AddTo puts the cookie in a jar, which then enforces its domain, path, scheme and expiry.
func (c Cookie) AddTo(jar http.CookieJar) {
	jar.SetCookies(&url.URL{Scheme: "https", Host: c.Host(), Path: "/"}, []*http.Cookie{c.HTTP()})
}

// LooksRandom tells the value of a session's cookie from a preference in words.
func LooksRandom(value string) bool {
	mixedCase := value != strings.ToLower(value) && value != strings.ToUpper(value)
	return len(value) >= 16 && (mixedCase || strings.ContainsAny(value, "0123456789"))
}

// IsOwnPartition reports whether a partitioned cookie of this domain was set by its own site, and not by a frame inside
// another's page. topLevelSite is the partition's, such as https://example.com.
func IsOwnPartition(domain, topLevelSite string) bool {
	top, err := url.Parse(topLevelSite)
	return err == nil && top.Hostname() != "" && strings.HasSuffix("."+strings.Trim(domain, "[]"), "."+top.Hostname())
}
