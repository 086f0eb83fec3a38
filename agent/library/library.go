// Package library keeps the installed skills, and what this machine knows of each: where it came from, how it
// has fared, the browser steps that taught it, and the intents for which the caller chose or refused it.
//
// It makes no request, runs nothing and holds no secret.
package library

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
)

// A Library is the skills of one home. It is safe for concurrent use.
type Library struct {
	// Accounts, if set, lets a skill take the user's own values to an installation that has them already.
	Accounts Accounts

	home    *home.Home
	decoded home.DecodedFiles[Entry]
}

// New returns a Library. It reads and writes nothing.
func New(h *home.Home) *Library {
	return &Library{home: h}
}

// ErrNotInstalled means that no installed skill has the id.
var ErrNotInstalled = errors.New("no such skill is installed")

func (lib *Library) skillPath(id string) string { return lib.home.Path("skills", id+".json") }

// Install saves a skill, in place of any other version of it, and makes the user's corrections in it again.
func (lib *Library) Install(s *skill.Skill, from Source) error {
	if err := s.Validate(); err != nil {
		return fmt.Errorf("install skill: %w", err)
	}
	return lib.home.Locked("skills", func() error {
		next := NewEntry(lib.WithCorrections(s, from), from)
		old, err := lib.Get(s.ID)
		if err != nil || old.Version.Number == 0 {
			return lib.save(next)
		}
		change := "learned again"
		if from.Bought() {
			change = "updated from the market"
		}
		_, err = lib.succeed(old, next, change, old.Version.Number)
		return err
	})
}

// ApproveLoginUse records that the user lets this version use their login. It does nothing if another version has been
// installed meanwhile.
func (lib *Library) ApproveLoginUse(entry Entry) error {
	if entry.IsElsewhere() {
		return lib.Installations().changeElsewhere(entry, func(known *knownElsewhere) { known.Approved = true })
	}
	return lib.home.Locked("skills", func() error {
		current, err := lib.Get(entry.Skill.ID)
		if err != nil || current.Digest() != entry.Digest() {
			return err
		}
		current.Approved = true
		return lib.save(current)
	})
}

// A skillFile is an installed skill as the home stores it.
type skillFile struct {
	Entry
	Local skill.Local `json:"local,omitzero"`
}

func (lib *Library) save(entry Entry) error {
	labelled := *entry.Skill
	labelled.Relabel()
	entry.Skill = &labelled
	data, err := json.MarshalIndent(skillFile{entry, entry.Skill.Local}, "", "  ")
	if err == nil {
		err = home.WritePrivate(lib.skillPath(entry.Skill.ID), data)
	}
	if err != nil {
		return fmt.Errorf("install skill %s: %w", entry.Skill.ID, err)
	}
	return nil
}

// Forget removes a skill, with its recordings and what is known of its use. A bought one can be fetched again for nothing.
func (lib *Library) Forget(id string) error {
	// A file that cannot be read must be removable too.
	if entry, err := lib.Get(id); errors.Is(err, ErrNotInstalled) {
		return lib.WithNearIDs(id, err)
	} else if err == nil {
		id = entry.Skill.ID
	}
	return lib.home.Locked("skills", func() error {
		// The recordings go first, since only the task's file says where they are.
		if err := lib.RemoveRecordings(id); err != nil {
			return err
		}
		return lib.Discard(id)
	})
}

// Get returns a skill that is shared with other callers.
func (lib *Library) Get(id string) (Entry, error) {
	if !skill.ValidID(id) {
		return Entry{}, fmt.Errorf("%q: %w", id, ErrNotInstalled)
	}
	entry, err := lib.decoded.Read(lib.skillPath(id), decodeInstalled)
	if err == nil && entry.Skill.ID != id {
		err = fmt.Errorf("it holds another skill, %s", entry.Skill.ID)
	}
	if errors.Is(err, fs.ErrNotExist) {
		if own, isAlias := lib.aliased(id); isAlias {
			entry, err = lib.decoded.Read(lib.skillPath(own), decodeInstalled)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return Entry{}, fmt.Errorf("%q: %w", id, ErrNotInstalled)
	}
	if err != nil {
		return Entry{}, advice.With(fmt.Errorf("read %s: %w", lib.skillPath(id), err),
			advice.Remedy{Kind: advice.ForgetSkill, Skill: id})
	}
	return entry, nil
}

func decodeInstalled(data []byte) (Entry, error) {
	var file skillFile
	if err := json.Unmarshal(data, &file); err != nil {
		return Entry{}, err
	}
	if file.Skill == nil {
		return Entry{}, errors.New("it holds no skill")
	}
	file.Skill.Local = file.Local
	judgeStoredEarlier(file.Skill, file.Source)
	if !file.Source.Bought() && file.Local.Provenance == nil {
		// Nothing is known of where its constants came from, so none may leave until it is settled.
		file.Skill.Local.Provenance = &skill.Provenance{FromEarlierRelease: true}
	}
	decoded := NewEntry(file.Skill, file.Source)
	decoded.Approved, decoded.Version = file.Approved, file.Version
	return decoded, file.Skill.Validate()
}

// Skill returns an installed skill. The caller must not change it.
func (lib *Library) Skill(id string) (*skill.Skill, error) {
	entry, err := lib.Get(id)
	return entry.Skill, lib.WithNearIDs(id, err)
}

// State says how far the installed version of a skill can be trusted.
func (lib *Library) State(id string) (skill.State, error) {
	entry, err := lib.Get(id)
	if err != nil {
		return "", err
	}
	return lib.state(entry), nil
}

func (lib *Library) state(entry Entry) skill.State {
	if entry.Skill.State() == skill.Candidate && lib.Usages().Of(entry).Via == replay.ViaHTTP {
		return skill.Validated
	}
	return entry.Skill.State()
}

// Skills returns the installed skills, ordered by id.
func (lib *Library) Skills() ([]*skill.Skill, error) {
	entries, err := lib.All()
	skills := make([]*skill.Skill, len(entries))
	for i, entry := range entries {
		skills[i] = entry.Skill
	}
	return skills, err
}

// All returns the installed skills' entries, ordered by id. It passes over those that Unreadable reports.
func (lib *Library) All() (entries []Entry, _ error) {
	ids, err := lib.IDs()
	for _, id := range ids {
		if entry, err := lib.Get(id); err == nil {
			entries = append(entries, entry)
		}
	}
	return entries, err
}

// IDs returns the ids of the installed skills, without reading their files.
func (lib *Library) IDs() (ids []string, _ error) {
	files, err := os.ReadDir(lib.home.Path("skills"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list skills: %w", err)
	}
	for _, file := range files {
		if id, isSkill := strings.CutSuffix(file.Name(), ".json"); isSkill && skill.ValidID(id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// WithNearIDs adds to ErrNotInstalled the skills that may have been meant: those with a similar id or name, or whose id
// holds the text. It returns any other error as it is.
func (lib *Library) WithNearIDs(id string, err error) error {
	const most, slips, longest = 5, 4, 200
	if !errors.Is(err, ErrNotInstalled) || id == "" || len(id) > longest {
		return err
	}
	entries, _ := lib.All()
	typed := strings.ToLower(id)
	distance := func(e Entry) int {
		if strings.Contains(e.Skill.ID, typed) || strings.Contains(e.Skill.Name, typed) || e.Skill.Site == typed {
			return 0
		}
		return min(levenshtein.ComputeDistance(typed, e.Skill.ID), levenshtein.ComputeDistance(typed, e.Skill.Name))
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return distance(e) > slips })
	slices.SortStableFunc(entries, func(a, b Entry) int { return distance(a) - distance(b) })
	var near []string
	for _, e := range entries[:min(len(entries), most)] {
		near = append(near, fmt.Sprintf("%s (%s)", e.Skill.ID, e.Skill.Name))
	}
	if len(near) == 0 {
		return err
	}
	return fmt.Errorf("%w; did you mean %s?", err, strings.Join(near, " or "))
}

// Discard removes a skill but not its recordings, for when another skill takes them over.
func (lib *Library) Discard(id string) error {
	return errors.Join(os.RemoveAll(lib.versionsPath(id)), os.RemoveAll(lib.skillPath(id)),
		os.RemoveAll(lib.taskPath(id)), os.RemoveAll(lib.Usages().path(id)), os.RemoveAll(elsewhereFolder(lib.home, id)))
}

// RemoveSkills removes the file of every skill, and nothing else.
func (lib *Library) RemoveSkills() error { return os.RemoveAll(lib.home.Path("skills")) }
