package agent

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// Learn learns skills from recordings and installs them. The first is the one
// for the intent, if there is one. It makes no request, and publishes nothing.
func (a *Agent) Learn(recordings []learn.Recording, intent string) ([]*skill.Skill, error) {
	skills, err := learn.Learn(recordings, intent)
	if err == nil {
		err = a.adopt(skills...)
	}
	if err != nil {
		return nil, err
	}
	for _, s := range skills {
		if err := a.install(s, source{}); err != nil {
			return nil, err
		}
	}
	return skills, nil
}

// adopt gives skills that were just learned their ids in this home, and puts their recorded secrets in the vault.
// Afterwards each skill's Local.Recorded holds only the secrets that were saved.
func (a *Agent) adopt(skills ...*skill.Skill) error {
	key, err := a.idKey()
	if err != nil {
		return err
	}
	// A file that cannot be read only loses its claim to its id.
	earlier, _ := a.allInstalled()
	for _, s := range skills {
		s.ID = sharing.LocalID(s, key)
		if at := slices.IndexFunc(earlier, func(e installed) bool { return isRelearned(e, s) }); at >= 0 {
			s.ID = earlier[at].Skill.ID
		}
		if s.Local.Recorded, err = (vault{a}).fillIn(s.Local.Recorded); err != nil {
			return err
		}
	}
	return nil
}

// isRelearned reports whether a new skill is an installed one's task again: it asks the site the same and is
// described the same, though it may read the answer differently. Any other skill gets an id of its own.
func isRelearned(old installed, s *skill.Skill) bool {
	isOwn := !old.Source.bought() && !old.Skill.Rendered
	return isOwn && old.Skill.Site == s.Site && words.Fold(old.Skill.Description) == words.Fold(s.Description) && identity.SameRequests(old.Skill, s)
}

// idKey returns the home's random key, with which an id tells local values apart without giving them away.
func (a *Agent) idKey() (key []byte, err error) {
	path := filepath.Join(a.home, "id.key")
	err = a.locked("skills", func() error {
		if key, err = os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		key = []byte(rand.Text())
		return writePrivate(path, key)
	})
	if err != nil {
		return nil, fmt.Errorf("read the key for skills' ids: %w", err)
	}
	return key, nil
}
