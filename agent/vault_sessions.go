package agent

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// runnerFor gives the vault only to a skill that needs a login. No other opens it, or the keyring.
func (a *Agent) runnerFor(s *skill.Skill) replay.Runner {
	if !s.NeedsLogin() {
		return replay.Runner{Sessions: visits{a}}
	}
	return replay.Runner{Credentials: vault{a}, Sessions: vault{a}.sessions()}
}

// sessions keeps the sessions of one run. It drops a session whose login was
// replaced while the run was signing in, which would act as the previous account.
type sessions struct {
	vault
	// logins is the vault's count of changes when the run began.
	logins int
}

func (v vault) sessions() sessions {
	// An unreadable vault fails the run when it needs a secret.
	contents, _ := v.contents()
	return sessions{v, contents.Changes}
}

// LoadSession implements replay.Sessions.
func (s sessions) LoadSession(site, key string) ([]byte, error) {
	contents, err := s.contents()
	return contents.Sessions[site][key], err
}

// SaveSession implements replay.Sessions. It keeps none that an owner-only
// login may have opened, since any caller could then use it.
func (s sessions) SaveSession(site, key string, session []byte) error {
	if s.anyUnlocked() {
		return nil
	}
	return s.update(func(c *vaultContents) error {
		if c.Changes != s.logins {
			return nil
		}
		if c.Sessions[site] == nil {
			c.Sessions[site] = map[string][]byte{}
		}
		c.Sessions[site][key] = session
		return nil
	})
}

// endSessions follows any change of secrets: a kept session would go on acting as the previous account.
func (c *vaultContents) endSessions(site string) {
	delete(c.Sessions, site)
	c.Changes++
}

// visits keeps the sessions that a site gives to anybody, in private files.
type visits struct{ agent *Agent }

func (v visits) path(site, key string) string {
	return filepath.Join(v.agent.home, "visits", fileName(site, key)+".json")
}

// LoadSession implements replay.Sessions.
func (v visits) LoadSession(site, key string) ([]byte, error) {
	session, err := os.ReadFile(v.path(site, key))
	if os.IsNotExist(err) {
		return nil, nil
	}
	return session, err
}

// SaveSession implements replay.Sessions.
func (v visits) SaveSession(site, key string, session []byte) error {
	return writePrivate(v.path(site, key), session)
}

var _ replay.Vault = vault{}

// Cookies implements replay.Vault.
func (v vault) Cookies(site string) ([]cookies.Cookie, error) {
	contents, err := v.contents()
	return unexpired(contents.Cookies[site], v.agent), err
}

func unexpired(all []cookies.Cookie, a *Agent) []cookies.Cookie {
	return slices.DeleteFunc(slices.Clone(all), func(c cookies.Cookie) bool { return c.Expired(a.now()) })
}

// cookiesFor returns what a page starts with: the origin's saved Cookie header, then its site's imported cookies.
func (a *Agent) cookiesFor(origin string) ([]cookies.Cookie, error) {
	site, err := skill.SiteOf(origin)
	if err != nil {
		return nil, err
	}
	header, _, err := vault{a}.Secret(origin, "cookie")
	if err != nil {
		return nil, err
	}
	saved := cookies.InHeader(header)
	address, _ := url.Parse(origin)    // SiteOf has parsed it.
	contents, _ := vault{a}.contents() // Secret has read it.
	for i := range saved {
		saved[i].Domain, saved[i].Secure = address.Hostname(), address.Scheme == "https"
		saved[i].HTTPOnly = contents.Entries[origin].HTTPOnly[saved[i].Name]
	}
	imported, err := vault{a}.Cookies(site)
	return append(saved, imported...), err
}
