package vault

import (
	"net/url"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// sessions keeps the sessions of one run. It drops a session whose login was
// replaced while the run was signing in, which would act as the previous account.
type sessions struct {
	vault *Vault
	// logins is the vault's count of changes when the run began.
	logins int
}

// Sessions returns the store of signed-in sessions for one run.
func (v *Vault) Sessions() replay.Sessions {
	// An unreadable vault fails the run when it needs a secret.
	contents, _ := v.contents()
	return sessions{v, contents.Changes}
}

// LoadSession implements replay.Sessions.
func (s sessions) LoadSession(site, key string) ([]byte, error) {
	contents, err := s.vault.contents()
	return contents.Sessions[site][key], err
}

// maxSessionsPerSite bounds the vault, since each set of choices has a session of its own. Any may be dropped, which
// only costs a sign-in.
const maxSessionsPerSite = 20

// SaveSession implements replay.Sessions. It keeps none that an owner-only
// login may have opened, since any caller could then use it.
func (s sessions) SaveSession(site, key string, session []byte) error {
	if s.vault.anyUnlocked() {
		return nil
	}
	return s.vault.update(func(c *vaultContents) error {
		if c.Changes != s.logins {
			return nil
		}
		if c.Sessions[site] == nil {
			c.Sessions[site] = map[string][]byte{}
		}
		kept := c.Sessions[site]
		kept[key] = session
		for other := range kept {
			if len(kept) > maxSessionsPerSite && other != key {
				delete(kept, other)
			}
		}
		return nil
	})
}

// endSessions must follow any change of a site's secrets, or a kept session would go on acting as the previous account.
func (c *vaultContents) endSessions(site string) {
	delete(c.Sessions, site)
	delete(c.SignIns, site)
	c.Changes++
}

var _ replay.Vault = (*Vault)(nil)

// Cookies implements replay.Vault.
func (v *Vault) Cookies(site string) ([]cookies.Cookie, error) {
	contents, err := v.contents()
	return unexpired(contents.siteCookies(site), v.home.Now()), err
}

func unexpired(all []cookies.Cookie, now time.Time) []cookies.Cookie {
	return slices.DeleteFunc(slices.Clone(all), func(c cookies.Cookie) bool { return c.Expired(now) })
}

// CookiesFor returns the cookies that the user gave the vault: the origin's saved Cookie header, then its site's imported cookies.
func (v *Vault) CookiesFor(origin string) ([]cookies.Cookie, error) {
	site, err := skill.SiteOf(origin)
	if err != nil {
		return nil, err
	}
	header, _, err := v.Secret(origin, "cookie")
	if err != nil {
		return nil, err
	}
	saved := cookies.InHeader(header)
	address, _ := url.Parse(origin) // SiteOf has parsed it.
	contents, _ := v.contents()     // Secret has read it.
	for i := range saved {
		saved[i].Domain, saved[i].Secure = address.Hostname(), address.Scheme == "https"
		saved[i].HTTPOnly = contents.Entries[origin].HTTPOnly[saved[i].Name]
	}
	return append(saved, unexpired(contents.Cookies[site], v.home.Now())...), nil
}
