// Package recordings keeps the latest browser recordings of each task, for learning.
//
// A recording may hold passwords and cookies, so it is always stored encrypted, and never leaves the machine.
package recordings

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"filippo.io/age"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
)

// keptRecordings is how many recordings are kept of one task. They hold credentials, so no more are kept than learning
// can use.
const keptRecordings = 3

// recordingExtension is that of a recording, which is JSON encrypted with the vault's key.
const recordingExtension = ".age"

// ErrNoKey means that recordings can be neither read nor kept for now, as when the keyring is locked.
var ErrNoKey = errors.New("the vault's key cannot be had")

// Keys give the key with which recordings are encrypted.
type Keys struct {
	// Existing fails if no key has been made.
	Existing func() (*age.X25519Identity, error)
	// Ensure makes a key if there is none.
	Ensure func() (*age.X25519Identity, error)
}

// A Store is the recordings of one home.
type Store struct {
	home *home.Home
	keys Keys
}

// New returns a Store. It reads and writes nothing.
func New(h *home.Home, keys Keys) *Store {
	return &Store{home: h, keys: keys}
}

func (st *Store) ensureKey() (*age.X25519Identity, error) {
	key, err := st.keys.Ensure()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoKey, err)
	}
	return key, nil
}

// Remove deletes the folders of those names. It needs no key.
func Remove(h *home.Home, folders []string) (err error) {
	for _, name := range folders {
		if filepath.IsLocal(name) {
			err = errors.Join(err, os.RemoveAll(h.Path("recordings", name)))
		}
	}
	return err
}

// Dir is the folder of one task. Case and spacing do not make another intent.
func (st *Store) Dir(site, intent string) string {
	hash := sha256.Sum256([]byte(site + "\n" + strings.Join(strings.Fields(strings.ToLower(intent)), " ")))
	return st.home.Path("recordings", hex.EncodeToString(hash[:12]))
}

// Keep saves a recording, in place of an earlier one with the same inputs, if it has any. It returns its file, and the
// kept recordings whose inputs have the same names, oldest first and ending with this one.
func (st *Store) Keep(site, intent string, latest trace.Recording) (path string, alike []trace.Recording, err error) {
	dir := st.Dir(site, intent)
	key, err := st.ensureKey()
	if err != nil {
		return "", nil, err
	}
	err = st.home.Locked("recordings", func() error {
		path = filepath.Join(dir, time.Now().UTC().Format("20060102T150405.000000000")+recordingExtension)
		if err := writeSealed(path, latest, key); err != nil {
			return err
		}
		files, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		kept := 1
		for _, file := range slices.Backward(files) {
			other := filepath.Join(dir, file.Name())
			if other == path {
				continue
			}
			earlier, readErr := st.Read(other)
			if readErr != nil || kept == keptRecordings || len(latest.Inputs) > 0 && maps.Equal(earlier.Inputs, latest.Inputs) {
				if err := os.Remove(other); err != nil {
					return err
				}
				continue
			}
			kept++
			if maps.EqualFunc(earlier.Inputs, latest.Inputs, func(_, _ string) bool { return true }) {
				alike = append(alike, earlier)
			}
		}
		return nil
	})
	if err != nil {
		return "", nil, fmt.Errorf("save the recording: %w", err)
	}
	slices.Reverse(alike)
	return path, append(alike, latest), nil
}

// RemoveSite removes every recording that called the origin's site, since it may hold that site's logins.
func (st *Store) RemoveSite(origin string) error {
	site, err := skill.SiteOf(origin)
	if err != nil {
		return err
	}
	calls := func(e trace.Exchange) bool {
		of, _ := skill.SiteOf(e.URL)
		return of == site
	}
	return st.home.Locked("recordings", func() error {
		root := st.home.Path("recordings")
		names, err := fs.Glob(os.DirFS(root), "*/*")
		for _, name := range names {
			path := filepath.Join(root, name)
			if recording, unreadable := st.Read(path); unreadable != nil || slices.ContainsFunc(recording.Exchanges, calls) {
				err = errors.Join(err, os.Remove(path))
			}
		}
		if err != nil {
			return fmt.Errorf("remove the recordings of %s: %w", site, err)
		}
		return nil
	})
}

// In returns the recordings in the folders of those names that can be read, each folder's oldest first.
func (st *Store) In(folders []string) (all []trace.Recording) {
	for _, name := range folders {
		files, _ := os.ReadDir(st.home.Path("recordings", filepath.Base(name)))
		for _, file := range files {
			if recording, err := st.Read(st.home.Path("recordings", filepath.Base(name), file.Name())); err == nil {
				all = append(all, recording)
			}
		}
	}
	return all
}

// Read decrypts one of the home's recordings.
func (st *Store) Read(path string) (recording trace.Recording, err error) {
	key, err := st.keys.Existing()
	if err != nil {
		return recording, err
	}
	sealed, err := os.ReadFile(path)
	if err == nil {
		err = home.DecryptJSON(sealed, key, &recording)
	}
	return recording, err
}

func writeSealed[T any](path string, value T, key *age.X25519Identity) error {
	sealed, err := home.EncryptJSON(value, key.Recipient())
	if err != nil {
		return err
	}
	return home.WritePrivate(path, sealed)
}
