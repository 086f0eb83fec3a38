package library

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/agent/correct"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/export"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// keptVersions is how many earlier versions of a skill can be restored. The oldest are dropped first.
const keptVersions = 50

// A Version is one state of a skill on this machine. A skill that was never corrected has only the zero Version.
type Version struct {
	Number int `json:"number"`
	// Change says what made this version, and Undo is the number of the one to which undoing that leads.
	Change string    `json:"change"`
	Undo   int       `json:"undo,omitempty"`
	At     time.Time `json:"at,omitzero"`
}

func (e Entry) version() Version {
	switch {
	case e.Version.Number > 0:
		return e.Version
	case e.Source.Bought():
		return Version{Number: 1, Change: "bought"}
	default:
		return Version{Number: 1, Change: "learned"}
	}
}

// Trust says whether a correction may keep what vouches for a skill from this source.
func (s Source) Trust() correct.Trust { return s.GuardedBy() == "" }

func (lib *Library) versionsPath(id string) string { return lib.home.Path("versions", id+".json") }

// earlier returns the versions before an installed one, oldest first.
func (lib *Library) earlier(current Entry) (entries []Entry, _ error) {
	var files []json.RawMessage
	path := lib.versionsPath(current.Skill.ID)
	err := home.ReadJSON(path, &files)
	for _, file := range files {
		entry, unreadable := decodeInstalled(file)
		// A crash between saving this list and saving the skill leaves the installed version in it.
		if err = errors.Join(err, unreadable); unreadable == nil && entry.Version.Number < current.version().Number {
			entries = append(entries, entry)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read %s, which can be removed to go on without the earlier versions: %w", path, err)
	}
	return entries, nil
}

// Versions returns a skill's versions, oldest first. The last is installed.
func (lib *Library) Versions(id string) (versions []Version, _ error) {
	current, err := lib.Get(id)
	if err != nil {
		return nil, lib.WithNearIDs(id, err)
	}
	entries, err := lib.earlier(current)
	for _, entry := range append(entries, current) {
		versions = append(versions, entry.version())
	}
	return versions, err
}

// succeed installs next as the version after current. The user's leave to use their login was for current alone, and
// is not passed on. The caller holds the lock.
func (lib *Library) succeed(current, next Entry, change string, undo int) (Entry, error) {
	entries, err := lib.earlier(current)
	if err != nil {
		return Entry{}, err
	}
	current.Version = current.version()
	var files []skillFile
	for _, entry := range latest(append(entries, current), keptVersions) {
		files = append(files, skillFile{entry, entry.Skill.Local})
	}
	data, err := json.Marshal(files)
	if err == nil {
		err = home.WritePrivate(lib.versionsPath(current.Skill.ID), data)
	}
	if err != nil {
		return Entry{}, fmt.Errorf("keep the earlier version of %s: %w", current.Skill.ID, err)
	}
	next.Version = Version{Number: current.Version.Number + 1, Change: change, Undo: undo, At: lib.home.Now()}
	return next, lib.save(next)
}

// revise installs what change makes of a skill, and renames the inputs that its checks use.
func (lib *Library) revise(id string, change func(current Entry) (next Entry, _ error)) (next Entry, err error) {
	var current Entry
	err = lib.home.Locked("skills", func() (err error) {
		if current, err = lib.Get(id); err != nil {
			return err
		}
		if next, err = change(current); err == nil {
			next, err = lib.succeed(current, next, next.Version.Change, next.Version.Undo)
		}
		return err
	})
	if err != nil {
		return Entry{}, lib.WithNearIDs(id, err)
	}
	if lib.Usages().Latest(next.Skill.ID).Inputs != nil {
		lib.Usages().Change(next, func(u *Usage) { u.Inputs = correct.InputsFor(next.Skill, current.Skill, u.Inputs) })
	}
	return next, nil
}

// ErrUnchanged means that corrections would leave a skill as it is.
var ErrUnchanged = errors.New("that changes nothing in the skill")

// Correct makes corrections, all or none, as one new version of the entry that they were worked out for.
func (lib *Library) Correct(entry Entry, corrections ...skill.Correction) (Entry, error) {
	return lib.revise(entry.Skill.ID, func(current Entry) (Entry, error) {
		if current.Digest() != entry.Digest() {
			return Entry{}, fmt.Errorf("%w: the skill has just changed, so look at it again", home.ErrInvalid)
		}
		s, err := correct.Apply(current.Skill, current.Source.Trust(), corrections...)
		if err == nil && s.Digest() == current.Digest() {
			err = ErrUnchanged
		}
		if err != nil {
			return Entry{}, fmt.Errorf("%w: %w", home.ErrInvalid, err)
		}
		next := NewEntry(s, current.Source)
		next.Version = Version{Change: correct.Summary(corrections...), Undo: current.version().Number}
		return next, nil
	})
}

// Undo restores the version with a number or, if that is 0, the one before the latest change that is not undone yet.
// The result is a new version, so nothing is lost.
func (lib *Library) Undo(id string, number int) (Entry, error) {
	return lib.revise(id, func(current Entry) (Entry, error) {
		entries, err := lib.earlier(current)
		if err != nil {
			return Entry{}, err
		}
		if number == 0 {
			if number = current.Version.Undo; number == 0 {
				return Entry{}, fmt.Errorf("%w: the skill has no change to undo", home.ErrInvalid)
			}
		}
		at := slices.IndexFunc(entries, func(e Entry) bool { return e.Version.Number == number })
		if at < 0 {
			return Entry{}, fmt.Errorf("%w: no earlier version %d is kept", home.ErrInvalid, number)
		}
		s, err := correct.Restore(current.Skill, entries[at].Skill, current.Source.Trust() && entries[at].Source.Trust())
		next := NewEntry(s, entries[at].Source)
		next.Version = Version{Change: fmt.Sprintf("restored version %d", number), Undo: entries[at].Version.Undo}
		return next, err
	})
}

// WithCorrections returns a version that has just been learned or delivered as Install would save it: with the user's
// corrections, statement and decisions from the installed one.
func (lib *Library) WithCorrections(s *skill.Skill, from Source) *skill.Skill {
	old, err := lib.Get(s.ID)
	if err != nil {
		return s
	}
	s = correct.Carry(old.Skill, sharing.WithDecisionsOn(s, old.Skill), from.Trust())
	return sharing.WithDecisionsOn(WithStatementOf(old.Skill, s), old.Skill)
}

// TaskInputs returns a call's inputs under the names that the skill's Task uses. showsAnswer is false if corrections
// have made the call ask for something else than the task's page shows.
func (e Entry) TaskInputs(inputs map[string]string) (_ map[string]string, showsAnswer bool) {
	return correct.OriginalInputs(e.Skill, inputs)
}

// A Revision is a version of a skill, with all that can be corrected in it.
type Revision struct {
	Skill        string          `json:"skill"`
	Version      int             `json:"version"`
	Change       string          `json:"change"`
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"input_schema"`
	ResultFields []string        `json:"result_fields"`
	correct.Outline
}

// Revision describes the entry to a user who corrects it.
func (e Entry) Revision() Revision {
	s, v := e.Skill, e.version()
	return Revision{
		Skill: s.ID, Version: v.Number, Change: v.Change, Description: s.Description,
		InputSchema: export.InputSchema(s.Inputs), ResultFields: s.ResultFields(), Outline: correct.OutlineOf(s, nil),
	}
}
