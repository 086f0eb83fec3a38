package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"filippo.io/age"

	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
)

// fillIn saves the values of a recorded sign-in that the vault lacks, and returns those.
// It replaces nothing that the user saved, and leaves an owner-only entry alone.
func (v vault) fillIn(recorded []skill.RecordedSecret) (saved []skill.RecordedSecret, err error) {
	if len(recorded) == 0 {
		return nil, nil
	}
	err = v.update(func(c *vaultContents) error {
		// Decided first, since a recorded name must never be paired with another account's password.
		hadLogin := map[string]bool{}
		for _, secret := range recorded {
			_, hadLogin[secret.Origin] = c.Entries[secret.Origin].Secrets["password"]
		}
		for _, secret := range recorded {
			entry := c.Entries[secret.Origin]
			_, has := entry.Secrets[secret.Name]
			if entry.Sealed != nil || has || secret.Name == "username" && hadLogin[secret.Origin] {
				continue
			}
			entry.Secrets = with(entry.Secrets, secret.Name, secret.Value)
			entry.SavedAt, entry.SavedBy = v.agent.now(), savedByLearning
			c.Entries[secret.Origin], saved = entry, append(saved, secret)
		}
		return nil
	})
	return saved, err
}

// errNoVaultKey means that recordings can be neither read nor kept for now.
var errNoVaultKey = errors.New("the vault's key cannot be had")

// recordingsKey returns the vault's key, which protects recordings too. It makes one if there is no vault yet.
func (v vault) recordingsKey() (key *age.X25519Identity, err error) {
	err = v.agent.locked("vault", func() error {
		key, err = v.key()
		if _, absent := os.Stat(v.path()); errors.Is(err, fs.ErrNotExist) && errors.Is(absent, fs.ErrNotExist) {
			key, err = v.newKey()
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoVaultKey, err)
	}
	return key, nil
}

// SavedNotes tells the user which of a sign-in's values learning has just put in the vault.
func SavedNotes(s *skill.Skill) (notes []advice.Text) {
	for _, secret := range s.Local.Recorded {
		notes = append(notes, advice.Textf("The sign-in's %s was saved in the vault, for %s.", secret.Name, secret.Origin))
	}
	return notes
}
