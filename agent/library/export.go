package library

import (
	"fmt"
	"os"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// Shape returns the part of an installed skill that may leave the machine.
func (lib *Library) Shape(id string) (sharing.Shape, error) {
	entry, err := lib.Get(id)
	if err != nil {
		return sharing.Shape{}, lib.WithNearIDs(id, err)
	}
	s := entry.Skill
	shape := sharing.ShapeOf(s)
	if s.Local.Provenance == nil || !s.Local.Provenance.FromEarlierRelease || shape.ID() == identity.Derive(s) {
		return shape, nil
	}
	// An earlier release made this skill's id from its private values too, and whoever guesses those could
	// check the guess against it. So exported files call the skill by a second id, which this home understands.
	key, err := lib.idKey()
	if err != nil {
		return sharing.Shape{}, err
	}
	alias := sharing.LocalID(s, key)
	if err := home.WritePrivate(lib.aliasPath(alias), []byte(s.ID)); err != nil {
		return sharing.Shape{}, fmt.Errorf("export %s: %w", id, err)
	}
	return shape.CalledAs(alias), nil
}

func (lib *Library) aliasPath(alias string) string { return lib.home.Path("aliases", alias) }

// aliased returns the id that an alias stands for, if it is one.
func (lib *Library) aliased(alias string) (string, bool) {
	id, err := os.ReadFile(lib.aliasPath(alias))
	return string(id), err == nil && skill.ValidID(string(id))
}

// DecideValues records the person's decisions about which of a skill's values may leave.
func (lib *Library) DecideValues(id string, answers sharing.Answers) (*skill.Skill, error) {
	entry, err := lib.Get(id)
	if err != nil {
		return nil, lib.WithNearIDs(id, err)
	}
	answered, err := sharing.Answered(entry.Skill, answers)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", home.ErrInvalid, err)
	}
	return answered, lib.SaveProvenance(entry, answered)
}

// SaveProvenance saves what has been settled about a skill's values. It does nothing if another version has been
// installed meanwhile.
func (lib *Library) SaveProvenance(entry Entry, settled *skill.Skill) error {
	if settled == entry.Skill {
		return nil
	}
	return lib.home.Locked("skills", func() error {
		current, err := lib.Get(entry.Skill.ID)
		if err != nil || current.Digest() != entry.Digest() {
			return err
		}
		changed := *current.Skill
		changed.Local.Provenance, current.Skill = settled.Local.Provenance, &changed
		return lib.save(current)
	})
}
