package library

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// AssignIDs gives skills that were just learned their ids in this home. A task that is learned again keeps its id.
func (lib *Library) AssignIDs(skills ...*skill.Skill) error {
	key, err := lib.idKey()
	if err != nil {
		return err
	}
	// If a skill's file cannot be read, the worst that happens is that a task learned again gets a new id.
	earlier, _ := lib.All()
	for _, s := range skills {
		s.ID = sharing.LocalID(s, key)
		if at := slices.IndexFunc(earlier, func(e Entry) bool { return isRelearned(e, s) }); at >= 0 {
			s.ID = earlier[at].Skill.ID
		} else if slices.ContainsFunc(earlier, func(e Entry) bool { return wouldDisplace(e, s) }) {
			sum := sha256.Sum256(append(slices.Clone(key), words.Fold(s.Description)...))
			s.ID = fmt.Sprintf("%s-%.3x", s.ID, sum[:])
		}
	}
	return nil
}

// wouldDisplace reports whether a new skill has the id of another task that was learned here. An id ignores the names
// of inputs and how a row is compared with one, so "Search the inbox" and "Read the mail with a subject" may share it.
// A skill that is called and answers as the old one does is only a new wording, and may take its place.
func wouldDisplace(old Entry, s *skill.Skill) bool {
	isCalledAlike := func(was *skill.Skill) bool {
		sameInputs := slices.EqualFunc(was.Inputs, s.Inputs, func(a, b skill.Input) bool { return a.Name == b.Name })
		return sameInputs && slices.Equal(was.Outcome.From.Where, s.Outcome.From.Where)
	}
	return old.Skill.ID == s.ID && !old.Source.Bought() && !isCalledAlike(old.Skill) && !isCalledAlike(old.Skill.Uncorrected())
}

// isRelearned reports whether a new skill is an installed one's task again: it asks the site the same and is
// described the same, though it may read the answer differently. Any other skill gets an id of its own.
func isRelearned(old Entry, s *skill.Skill) bool {
	isOwn := !old.Source.Bought() && !old.Skill.Rendered
	forms := []*skill.Skill{old.Skill, old.Skill.Uncorrected()}
	sameTask := slices.ContainsFunc(forms, func(was *skill.Skill) bool { return words.Fold(was.Description) == words.Fold(s.Description) })
	return isOwn && old.Skill.Site == s.Site && sameTask &&
		slices.ContainsFunc(forms, func(was *skill.Skill) bool { return identity.SameRequests(was, s) })
}

// KeepIDOfEarlierLesson gives a skill the id of the one that was learned from fewer of the same recordings, so that it
// takes that one's place. A further example may show that a value was explained wrongly, and the skill with that
// mistake should not stay installed. It does stay if its callers could not run the new one.
func (lib *Library) KeepIDOfEarlierLesson(s *skill.Skill, recordings string) {
	installed, _ := lib.All() // A skill that cannot be read is not replaced.
	if slices.ContainsFunc(installed, func(e Entry) bool { return e.Skill.ID == s.ID }) {
		return
	}
	lessons := slices.DeleteFunc(installed, func(e Entry) bool {
		return e.Source.Bought() || e.Skill.Rendered || !slices.Contains(lib.Task(e.Skill.ID).Recordings, recordings)
	})
	if len(lessons) != 1 {
		return
	}
	earlier := lessons[0].Skill
	needsMore := slices.ContainsFunc(s.Inputs, func(in skill.Input) bool {
		_, had := earlier.Input(in.Name)
		_, hadAtFirst := earlier.Uncorrected().Input(in.Name)
		return in.Required && !had && !hadAtFirst
	})
	if !needsMore {
		s.ID = earlier.ID
	}
}

// idKey returns the home's random key. It is hashed into ids, so that two skills with different private values get
// different ids, and nobody can guess those values from an id.
func (lib *Library) idKey() (key []byte, err error) {
	path := lib.home.Path("id.key")
	err = lib.home.Locked("skills", func() error {
		if key, err = os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		key = []byte(rand.Text())
		return home.WritePrivate(path, key)
	})
	if err != nil {
		return nil, fmt.Errorf("read the key for skills' ids: %w", err)
	}
	return key, nil
}
