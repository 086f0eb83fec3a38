package agent

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// Shape returns the part of an installed skill that may leave the machine.
func (a *Agent) Shape(id string) (sharing.Shape, error) {
	entry, err := a.installed(id)
	if err != nil {
		return sharing.Shape{}, a.withNearIDs(id, err)
	}
	s := entry.Skill
	shape := sharing.ShapeOf(s)
	if s.Local.Provenance == nil || !s.Local.Provenance.FromEarlierRelease || shape.ID() == identity.Derive(s) {
		return shape, nil
	}
	// An earlier release made this skill's id from its private values too, and whoever guesses those could
	// check the guess against it. So exported files call the skill by a second id, which this home understands.
	key, err := a.idKey()
	if err != nil {
		return sharing.Shape{}, err
	}
	alias := sharing.LocalID(s, key)
	if err := writePrivate(a.aliasPath(alias), []byte(s.ID)); err != nil {
		return sharing.Shape{}, fmt.Errorf("export %s: %w", id, err)
	}
	return shape.CalledAs(alias), nil
}

func (a *Agent) aliasPath(alias string) string { return filepath.Join(a.home, "aliases", alias) }

// aliased returns the id that an alias stands for, if it is one.
func (a *Agent) aliased(alias string) (string, bool) {
	id, err := os.ReadFile(a.aliasPath(alias))
	return string(id), err == nil && skill.ValidID(string(id))
}
