package vault

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"filippo.io/age"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// ErrOwnerOnly means that an entry is behind a passphrase that this process has not been given.
var ErrOwnerOnly = errors.New("only its owner can use it, at a terminal, with its passphrase")

const minPassphraseLength = 8

// An Owner is the person at the terminal. Either question may be nil.
type Owner struct {
	// Passphrase opens an owner-only entry, for this process alone.
	Passphrase func(origin string) (string, error)
	// Login asks for a login that the vault lacks. An empty password declines.
	Login func(origin string) (username, password string, err error)
}

// AskOwner lets the vault put questions to the person. Call it only in a command that a person typed, and never in a
// server.
func (v *Vault) AskOwner(owner Owner) { v.owner = owner }

// UnlockFor gets from the owner what a skill needs. It comes before the run, so
// that the person's typing does not count against its time.
func (v *Vault) UnlockFor(s *skill.Skill) error {
	owner := v.owner
	nobodyToAsk := owner.Passphrase == nil && owner.Login == nil
	if nobodyToAsk || !s.NeedsLogin() {
		return nil
	}
	s = s.InASCII()
	contents, err := v.contents()
	if err != nil {
		return nil //nolint:nilerr // An unreadable vault fails the run when it needs a secret.
	}
	for _, origin := range s.Origins() {
		entry := contents.Entries[origin]
		secrets, locked := v.open(origin, entry)
		_, saved := secrets.Secrets["password"]
		lacksLogin := entry.Sealed == nil && !saved && len(unexpired(contents.siteCookies(s.Site), v.home.Now())) == 0
		switch {
		case locked != nil && owner.Passphrase != nil:
			err = v.askPassphrase(origin, entry)
		case lacksLogin && owner.Login != nil && sendsPassword(s, origin):
			err = v.askLogin(origin)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func sendsPassword(s *skill.Skill, origin string) bool {
	return slices.ContainsFunc(s.Requests(), func(step skill.Step) bool {
		names := step.Uses(template.Vault)
		return step.Origin == origin && (slices.Contains(names, "password") || slices.Contains(names, "basic"))
	})
}

func (v *Vault) askPassphrase(origin string, entry storedEntry) error {
	passphrase, err := v.owner.Passphrase(origin)
	if err != nil {
		return err
	}
	secrets, err := entry.unlock(passphrase)
	if err == nil {
		remember(&v.mu, &v.unlocked, string(entry.Sealed), secrets)
	}
	return err
}

func (v *Vault) askLogin(origin string) error {
	username, password, err := v.owner.Login(origin)
	if err != nil || password == "" {
		return err
	}
	return v.SetLogin(origin, username, password)
}

func (v *Vault) open(origin string, entry storedEntry) (entrySecrets, error) {
	if entry.Sealed == nil {
		return entry.entrySecrets, nil
	}
	if secrets, ok := recall(&v.mu, &v.unlocked, string(entry.Sealed)); ok {
		return secrets, nil
	}
	return entrySecrets{}, ownerOnly(origin)
}

func ownerOnly(origin string) error {
	return fmt.Errorf("the login for %s is owner-only: %w", origin, ErrOwnerOnly)
}

func (v *Vault) anyUnlocked() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return len(v.unlocked) > 0
}

func (e storedEntry) unlock(passphrase string) (secrets entrySecrets, _ error) {
	key, err := age.NewScryptIdentity(passphrase)
	if err != nil || home.DecryptJSON(e.Sealed, key, &secrets) != nil {
		return entrySecrets{}, errors.New("the passphrase is wrong")
	}
	return secrets, nil
}

// LockEntry makes an origin's entry owner-only. It also drops the site's
// sessions, recordings and imported cookies, which would get round the passphrase.
func (v *Vault) LockEntry(origin, passphrase string) error {
	return v.withdraw(origin, func(c *vaultContents, site string, entry *storedEntry) error {
		if len(entry.Secrets) == 0 {
			return ErrNotSaved
		}
		delete(c.Cookies, site)
		return v.sealEntry(entry, passphrase)
	})
}

func (v *Vault) sealEntry(entry *storedEntry, passphrase string) error {
	if utf8.RuneCountInString(passphrase) < minPassphraseLength {
		return fmt.Errorf("a passphrase has at least %d characters", minPassphraseLength)
	}
	to, err := age.NewScryptRecipient(passphrase)
	if err != nil {
		return err
	}
	if v.WorkFactor > 0 {
		to.SetWorkFactor(v.WorkFactor)
	}
	entry.Sealed, err = home.EncryptJSON(entry.entrySecrets, to)
	entry.entrySecrets = entrySecrets{}
	return err
}

// UnlockEntry lets any caller use an owner-only entry, from now on.
func (v *Vault) UnlockEntry(rawOrigin, passphrase string) error {
	origin, err := skill.OriginOf(rawOrigin)
	if err != nil {
		return err
	}
	return v.update(func(c *vaultContents) (err error) {
		entry := c.Entries[origin]
		if entry.Sealed == nil {
			return fmt.Errorf("%s has no owner-only entry", origin)
		}
		entry.entrySecrets, err = entry.unlock(passphrase)
		entry.Sealed = nil
		c.Entries[origin] = entry
		return err
	})
}
