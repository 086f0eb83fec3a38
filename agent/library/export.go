package library

import (
	"fmt"
	"os"
	"slices"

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
	return lib.Installations().DecideValues(entry, answers)
}

// DecideValues is [Library.DecideValues] for a skill as it is on any installation.
func (ins Installations) DecideValues(entry Entry, answers sharing.Answers) (*skill.Skill, error) {
	answered, err := sharing.Answered(entry.Skill, answers)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", home.ErrInvalid, err)
	}
	return answered, ins.lib.SaveProvenance(entry, answered)
}

// SaveProvenance saves what has been settled about a skill's values. It does nothing if another version has been
// installed meanwhile.
func (lib *Library) SaveProvenance(entry Entry, settled *skill.Skill) error {
	if settled == entry.Skill {
		return nil
	}
	return lib.home.Locked("skills", func() error {
		current, err := lib.Get(entry.Skill.ID)
		if err == nil && entry.IsElsewhere() {
			return lib.Installations().saveSettledElsewhere(current, entry.Skill, settled)
		}
		if err != nil || current.Digest() != entry.Digest() {
			return err
		}
		changed := *current.Skill
		changed.Local.Provenance, current.Skill = settled.Local.Provenance, &changed
		return lib.save(current)
	})
}

// saveSettledElsewhere keeps with the installed skill what is newly known of its values, which holds wherever it runs.
func (ins Installations) saveSettledElsewhere(installed Entry, before, settled *skill.Skill) error {
	if installed.Skill.Local.Provenance == nil {
		return nil
	}
	news := slices.DeleteFunc(slices.Clone(settled.Local.Provenance.Assessments), func(a skill.Assessment) bool {
		return slices.Contains(before.Local.Provenance.Assessments, a)
	})
	installed.Skill = sharing.Assessed(installed.Skill, news...)
	return ins.lib.save(installed)
}
