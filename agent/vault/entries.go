package vault

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/skill"
)

// ErrNotSaved means that the vault has nothing of what was named.
var ErrNotSaved = errors.New("the vault has no such entry")

// The ways in which an entry is saved.
const (
	savedBySet      = "set"
	savedByImport   = "import"
	savedByForm     = "form"
	savedByLearning = "learn"
)

// A Secret is a value to save for an origin.
type Secret struct {
	// Name is what skills call it, as ${vault.NAME}. If it is empty, Value is Username's password.
	Name, Username, Value string
	// Passphrase makes the entry owner-only. It must be given, and match, if the entry already is.
	Passphrase string
}

// SetLogin saves the login for an origin. The username may be empty. Another account's login is kept as a spare.
func (v *Vault) SetLogin(origin, username, password string) error {
	return v.Save(origin, Secret{Username: username, Value: password})
}

// SetSecret saves a value that skills name as ${vault.NAME}, such as an API key.
func (v *Vault) SetSecret(origin, name, value string) error {
	return v.Save(origin, Secret{Name: name, Value: value})
}

// Save adds a secret to an origin's entry.
func (v *Vault) Save(origin string, secret Secret) error {
	return v.save(origin, secret, savedBySet)
}

func (v *Vault) save(rawOrigin string, secret Secret, by string) error {
	origin, err := skill.OriginOf(rawOrigin)
	if err != nil {
		return err
	}
	site, _ := skill.SiteOf(origin)
	err = v.update(func(c *vaultContents) (err error) {
		entry := c.Entries[origin]
		if entry.Sealed != nil {
			if secret.Passphrase == "" {
				return ownerOnly(origin)
			}
			if entry.entrySecrets, err = entry.unlock(secret.Passphrase); err != nil {
				return err
			}
		}
		if secret.Name == "" {
			entry.useLogin(secret.Username, secret.Value)
		} else {
			entry.Secrets = with(entry.Secrets, secret.Name, secret.Value)
		}
		if secret.Name == "cookie" || secret.Passphrase != "" {
			delete(c.Cookies, site)
		}
		if secret.Passphrase != "" {
			err = v.sealEntry(&entry, secret.Passphrase)
		}
		entry.SavedAt, entry.SavedBy = v.home.Now(), by
		c.Entries[origin] = entry
		c.endSessions(site)
		return err
	})
	if err != nil || secret.Passphrase == "" {
		return err
	}
	return v.Recordings().RemoveSite(origin)
}

func with(values map[string]string, name, value string) map[string]string {
	if values == nil {
		values = map[string]string{}
	}
	values[name] = value
	return values
}

func (e *entrySecrets) useLogin(username, password string) {
	if previous, ok := e.Secrets["password"]; ok {
		e.Spare = with(e.Spare, e.Secrets["username"], previous)
	}
	delete(e.Spare, username)
	e.Secrets = with(with(e.Secrets, "username", username), "password", password)
}

func (e *entrySecrets) passwordOf(username string) (string, bool) {
	if password, ok := e.Secrets["password"]; ok && e.Secrets["username"] == username {
		return password, true
	}
	password, ok := e.Spare[username]
	return password, ok
}

// changeEntry refuses an owner-only entry, and drops one that is left empty.
func (v *Vault) changeEntry(rawOrigin string, change func(c *vaultContents, site string, entry *storedEntry) error) error {
	origin, err := skill.OriginOf(rawOrigin)
	if err != nil {
		return err
	}
	site, _ := skill.SiteOf(origin)
	return v.update(func(c *vaultContents) error {
		entry := c.Entries[origin]
		if entry.Sealed != nil {
			return ownerOnly(origin)
		}
		if err := change(c, site, &entry); err != nil {
			return fmt.Errorf("%s: %w", origin, err)
		}
		if c.Entries[origin] = entry; entry.Sealed == nil && len(entry.Secrets)+len(entry.Spare) == 0 {
			delete(c.Entries, origin)
		}
		c.endSessions(site)
		return nil
	})
}

// withdraw is changeEntry for a change that removes or locks a secret. It also removes the site's recordings, which may
// hold that secret.
func (v *Vault) withdraw(origin string, change func(c *vaultContents, site string, entry *storedEntry) error) error {
	if err := v.changeEntry(origin, change); err != nil {
		return err
	}
	return v.Recordings().RemoveSite(origin)
}

// UseLogin chooses which of an origin's accounts is signed in to.
func (v *Vault) UseLogin(origin, username string) error {
	return v.changeEntry(origin, func(_ *vaultContents, _ string, entry *storedEntry) error {
		password, ok := entry.passwordOf(username)
		if !ok {
			return ErrNotSaved
		}
		entry.useLogin(username, password)
		return nil
	})
}

// RemoveLogin removes one account. No spare takes its place unasked.
func (v *Vault) RemoveLogin(origin, username string) error {
	return v.withdraw(origin, func(_ *vaultContents, _ string, entry *storedEntry) error {
		if _, ok := entry.passwordOf(username); !ok {
			return ErrNotSaved
		}
		if delete(entry.Spare, username); entry.Secrets["username"] == username {
			delete(entry.Secrets, "username")
			delete(entry.Secrets, "password")
		}
		return nil
	})
}

// RemoveSecret removes one named value.
func (v *Vault) RemoveSecret(origin, name string) error {
	return v.withdraw(origin, func(_ *vaultContents, _ string, entry *storedEntry) error {
		if _, ok := entry.Secrets[name]; !ok {
			return ErrNotSaved
		}
		delete(entry.Secrets, name)
		return nil
	})
}

// RemoveEntry removes all that an origin has, with its site's sessions, recordings and
// imported cookies. It needs no passphrase, which may have been forgotten.
func (v *Vault) RemoveEntry(rawOrigin string) error {
	origin, err := skill.OriginOf(rawOrigin)
	if err != nil {
		return err
	}
	site, _ := skill.SiteOf(origin)
	err = v.update(func(c *vaultContents) error {
		_, signedIn := c.SignIns[site]
		if _, ok := c.Entries[origin]; !ok && !signedIn && c.Cookies[site] == nil {
			return fmt.Errorf("%s: %w", origin, ErrNotSaved)
		}
		delete(c.Entries, origin)
		delete(c.Cookies, site)
		c.endSessions(site)
		return nil
	})
	if err != nil {
		return err
	}
	return v.Recordings().RemoveSite(origin)
}

// An Entry says what an origin has. It holds no secret, but names accounts, so it is for the owner.
type Entry struct {
	Origin    string `json:"origin"`
	OwnerOnly bool   `json:"owner_only"`
	// Username is that of the login in use, if there is one.
	Username *string  `json:"username,omitempty"`
	Spare    []string `json:"spare_usernames,omitempty"`
	// Secrets are the names of its other values.
	Secrets []string  `json:"secrets,omitempty"`
	SavedAt time.Time `json:"saved_at"`
	// SavedBy is set, import, form or learn.
	SavedBy string `json:"saved_by"`
}

// Entries returns the entries, ordered by origin.
func (v *Vault) Entries() ([]Entry, error) {
	contents, err := v.contents()
	entries := []Entry{}
	for _, origin := range slices.Sorted(maps.Keys(contents.Entries)) {
		e := contents.Entries[origin]
		listed := Entry{
			Origin: origin, OwnerOnly: e.Sealed != nil, Spare: slices.Sorted(maps.Keys(e.Spare)), SavedAt: e.SavedAt,
			SavedBy: e.SavedBy,
		}
		if _, ok := e.Secrets["password"]; ok {
			listed.Username = new(e.Secrets["username"])
		}
		listed.Secrets = slices.DeleteFunc(slices.Sorted(maps.Keys(e.Secrets)), func(name string) bool {
			return name == "username" || name == "password"
		})
		entries = append(entries, listed)
	}
	return entries, err
}

// SaveFromForm saves a login that the person has typed into the login form.
func (v *Vault) SaveFromForm(origin, username, password string) error {
	return v.save(origin, Secret{Username: username, Value: password}, savedByForm)
}
