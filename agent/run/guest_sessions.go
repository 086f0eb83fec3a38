package run

import (
	"os"

	"github.com/wayfare-market/wayfare/agent/home"
)

// guestSessions keeps the sessions that a site gives to any visitor. They are no logins, so they are in private files
// and not in the vault.
type guestSessions struct{ home *home.Home }

func (v guestSessions) path(site, key string) string {
	return v.home.Path("visits", home.FileName(site, key)+".json")
}

// LoadSession implements replay.Sessions.
func (v guestSessions) LoadSession(site, key string) ([]byte, error) {
	session, err := os.ReadFile(v.path(site, key))
	if os.IsNotExist(err) {
		return nil, nil
	}
	return session, err
}

// SaveSession implements replay.Sessions.
func (v guestSessions) SaveSession(site, key string, session []byte) error {
	return home.WritePrivate(v.path(site, key), session)
}
