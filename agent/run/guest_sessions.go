package run

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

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
	path := v.path(site, key)
	if err := home.WritePrivate(path, session); err != nil {
		return err
	}
	return dropOldest(filepath.Dir(path), maxGuestSessions)
}

// maxGuestSessions bounds the files, since each set of choices has a session of its own. Dropping one only costs a visit.
const maxGuestSessions = 200

// dropOldest leaves the latest files of a folder. Another process may be doing the same.
func dropOldest(dir string, keep int) error {
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) <= keep {
		return err
	}
	written := map[string]time.Time{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			written[entry.Name()] = info.ModTime()
		}
	}
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return written[b.Name()].Compare(written[a.Name()]) })
	for _, entry := range entries[keep:] {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
	}
	return err
}
