// Package home is the folder in which an agent keeps everything, with its locks, its version and its settings.
//
// Every file in it is private to the user, and safe to use from several processes at once: a file is replaced
// whole, under a named lock where two writers could lose each other's change.
package home

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/wayfare-market/wayfare/skill"
)

// Version names the layout and the formats of a home's files.
const Version = 2

// ErrInvalid marks a request that is wrong whatever the home holds.
var ErrInvalid = errors.New("invalid request")

// ErrUpgradeLater is returned by an upgrade that cannot be done just now. The home is then used as it is.
var ErrUpgradeLater = errors.New("the home cannot be upgraded just now")

// A Home is one agent's folder. It is safe for concurrent use.
type Home struct {
	Dir string
	// Now is the clock for everything that the home stores.
	Now func() time.Time
	// Backlog holds the changes to statistics that are not saved yet.
	Backlog Backlog
}

// New returns the home in dir. Call Prepare before anything else uses it.
func New(dir string) *Home { return &Home{Dir: dir, Now: time.Now} }

// Path returns the path of a file in the home.
func (h *Home) Path(names ...string) string { return filepath.Join(h.Dir, filepath.Join(names...)) }

// Prepare creates the folder if needed, brings an earlier release's home up to date, and refuses a later one's.
// encryptRecordings is the upgrade from version 1.
func (h *Home) Prepare(encryptRecordings func() error) error {
	if h.Dir == "" {
		return errors.New("open agent: no home folder was given")
	}
	if err := os.MkdirAll(h.Dir, 0o700); err != nil {
		return fmt.Errorf("open agent: %w", err)
	}
	if err := h.upgrade(encryptRecordings); err != nil {
		return fmt.Errorf("open agent in %s: %w", h.Dir, err)
	}
	return nil
}

func (h *Home) upgrade(encryptRecordings func() error) error {
	path := h.Path("version")
	text, err := os.ReadFile(path)
	switch found := string(bytes.TrimSpace(text)); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil, found == strconv.Itoa(Version):
		return err
	case found == "1":
		if err := encryptRecordings(); errors.Is(err, ErrUpgradeLater) {
			// The keyring may be locked only for now. The rest of the home works, and the next start tries again.
			return nil
		} else if err != nil {
			return fmt.Errorf("encrypt its recordings: %w", err)
		}
	default:
		return fmt.Errorf("its files are of version %.20q, and this program reads version %d: upgrade Wayfare", found, Version)
	}
	return WritePrivate(path, fmt.Appendln(nil, Version))
}

// Within reports whether at is less than d ago. It is false for a time in the future, which is left behind when the
// clock is set back.
func (h *Home) Within(at time.Time, d time.Duration) bool {
	age := h.Now().Sub(at)
	return age >= 0 && age < d
}

// ProxyDir is where the proxy of the site at publicURL keeps its claims.
func (h *Home) ProxyDir(publicURL string) string {
	origin, _ := skill.OriginOf(publicURL)
	return h.Path("proxies", FileName(origin))
}
