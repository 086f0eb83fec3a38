package library

import (
	"fmt"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/skill"
)

// KeepProof saves what proving an entry showed: the proof of the proved skill, and any check that it gained.
func (lib *Library) KeepProof(entry Entry, proved *skill.Skill) error {
	return lib.home.Locked("skills", func() error {
		current, err := lib.Get(entry.Skill.ID)
		if err != nil {
			return err
		}
		if current.Digest() != entry.Digest() {
			return fmt.Errorf("%w: the skill changed while it was being proved", home.ErrInvalid)
		}
		s := *current.Skill
		s.Local.Proof, s.Outcome.Like.FallsBack = proved.Local.Proof, proved.Outcome.Like.FallsBack
		current.Skill = &s
		return lib.save(current)
	})
}
