package vault

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
)

// KeepSignIn saves the cookies that a site had set when the person's window closed. Skills run with those cookies.
// Later pages need them too, since a browser profile drops any cookie that has no expiry.
func (v *Vault) KeepSignIn(site string, recording trace.Recording) (err error) {
	// Values come from the browser's cookie jar, which also has the cookies that no request has carried yet.
	jar := map[string]map[string]string{}
	for _, change := range recording.Storage {
		if u, bad := url.Parse(change.Origin); bad == nil && change.Area == "cookie" && !cookies.IsClearance(change.Key) {
			if jar[u.Hostname()] == nil {
				jar[u.Hostname()] = map[string]string{}
			}
			jar[u.Hostname()][change.Key] = change.Value
		}
	}
	sent, httpOnly := map[string][]string{}, map[string]bool{}
	for _, e := range recording.Exchanges {
		if of, _ := skill.SiteOf(e.URL); of == site && (e.Kind == "document" || e.Kind == "xhr" || e.Kind == "fetch") {
			origin, _ := skill.OriginOf(e.URL)
			sent[origin] = append(sent[origin],
				e.RequestHeader.Get("Cookie")+";"+strings.Join(e.ResponseHeader.Values("Set-Cookie"), ";"))
			for _, line := range e.ResponseHeader.Values("Set-Cookie") {
				if c, ok := cookies.ParseSet(line); ok {
					httpOnly[c.Name] = c.HttpOnly
				}
			}
		}
	}
	for origin, headers := range sent {
		u, _ := url.Parse(origin)
		seen := ";" + strings.ReplaceAll(strings.Join(headers, ";"), " ", "")
		var pairs []string
		for domain, values := range jar {
			for _, name := range slices.Sorted(maps.Keys(values)) {
				// A cookie is saved for this origin only if the origin set it or received it. The recorded jar does not
				// say whether a cookie is also for subdomains.
				if values[name] != "" && strings.HasSuffix("."+u.Hostname(), "."+domain) && strings.Contains(seen, ";"+name+"=") {
					pairs = append(pairs, name+"="+values[name])
				}
			}
		}
		header := strings.Join(slices.Sorted(slices.Values(pairs)), "; ")
		// An empty header, after a sign-out, must replace the old one too.
		if saved, _, _ := v.Secret(origin, "cookie"); saved != header {
			err = errors.Join(err, v.SetSecret(origin, "cookie", header))
		}
		if header != "" && len(httpOnly) > 0 {
			err = errors.Join(err, v.noteHTTPOnly(origin, httpOnly))
		}
	}
	return err
}

// noteHTTPOnly records which saved cookies are HttpOnly, so that a page which is later given them still hides its
// session from scripts.
func (v *Vault) noteHTTPOnly(origin string, latest map[string]bool) error {
	return v.update(func(c *vaultContents) error {
		entry, ok := c.Entries[origin]
		if !ok {
			return nil
		}
		hidden := map[string]bool{}
		for _, cookie := range cookies.InHeader(entry.Secrets["cookie"]) {
			httpOnly, setJustNow := latest[cookie.Name]
			if !setJustNow {
				httpOnly = entry.HTTPOnly[cookie.Name]
			}
			if httpOnly {
				hidden[cookie.Name] = true
			}
		}
		entry.HTTPOnly = hidden
		c.Entries[origin] = entry
		return nil
	})
}
