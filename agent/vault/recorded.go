package vault

import (
	"errors"
	"io/fs"
	"os"

	"filippo.io/age"

	"github.com/wayfare-market/wayfare/agent/recordings"
	"github.com/wayfare-market/wayfare/skill"
)

// SaveRecorded saves the values of a recorded sign-in that the vault lacks, and returns those.
// It replaces nothing that the user saved, and leaves an owner-only entry alone.
func (v *Vault) SaveRecorded(recorded []skill.RecordedSecret) (saved []skill.RecordedSecret, err error) {
	if len(recorded) == 0 {
		return nil, nil
	}
	err = v.update(func(c *vaultContents) error {
		// This is decided before anything is saved, so that a recorded username is never paired with another account's
		// password.
		hadLogin := map[string]bool{}
		for _, secret := range recorded {
			_, hadLogin[secret.Origin] = c.Entries[secret.Origin].Secrets["password"]
		}
		for _, secret := range recorded {
			entry := c.Entries[secret.Origin]
			_, has := entry.Secrets[secret.Name]
			wouldMixAccounts := secret.Name == "username" && hadLogin[secret.Origin]
			if entry.Sealed != nil || has || wouldMixAccounts {
				continue
			}
			entry.Secrets = with(entry.Secrets, secret.Name, secret.Value)
			entry.SavedAt, entry.SavedBy = v.home.Now(), savedByLearning
			c.Entries[secret.Origin], saved = entry, append(saved, secret)
		}
		return nil
	})
	return saved, err
}

// recordingsKey returns the vault's key, which protects recordings too. It makes one if there is no vault yet.
func (v *Vault) recordingsKey() (key *age.X25519Identity, err error) {
	err = v.home.Locked("vault", func() error {
		key, err = v.keys.load()
		if _, absent := os.Stat(v.path()); errors.Is(err, fs.ErrNotExist) && errors.Is(absent, fs.ErrNotExist) {
			key, err = v.keys.create()
		}
		return err
	})
	return key, err
}

// Recordings returns the home's recordings, which are encrypted with the vault's key since they hold its logins.
func (v *Vault) Recordings() *recordings.Store {
	return recordings.New(v.home, v.Keys())
}

// Keys give the vault's key to what keeps other private files in the home.
func (v *Vault) Keys() recordings.Keys {
	return recordings.Keys{Existing: v.keys.load, Ensure: v.recordingsKey}
}
