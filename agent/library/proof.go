package library

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/internal/words"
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

// Untried returns the inputs that may be sent nonsense, and for which neither a proof nor a run has shown the site
// to refuse it. A skill that was learned from files has had no proof.
func (e Entry) Untried() []string {
	local := e.Skill.Local
	if local.Proof.Verdict == skill.Proven {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(local.Offered), func(name string) bool { return slices.Contains(local.Exact, name) })
}

// KeepExact saves that the site refuses nonsense for some inputs. It does nothing if the entry is not the installed version.
func (lib *Library) KeepExact(entry Entry, inputs []string) error {
	if entry.IsElsewhere() {
		return lib.Installations().changeElsewhere(entry, func(known *knownElsewhere) { known.Exact = words.SortedSet(append(known.Exact, inputs...)) })
	}
	return lib.home.Locked("skills", func() error {
		current, err := lib.Get(entry.Skill.ID)
		if errors.Is(err, ErrNotInstalled) {
			return nil
		}
		if err != nil || current.Digest() != entry.Digest() {
			return err
		}
		s := *current.Skill
		s.Local.Exact = words.SortedSet(slices.Concat(s.Local.Exact, inputs))
		current.Skill = &s
		return lib.save(current)
	})
}
