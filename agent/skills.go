package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// ErrNotInstalled means that no installed skill has the id.
var ErrNotInstalled = errors.New("no such skill is installed")

// A source is where an installed skill came from. The zero value means that it was learned here.
type source struct {
	// Market is the URL of the market that sold it.
	Market string `json:"market,omitempty"`
	// MendedFrom is that URL for a bought skill that was learned again here. It keeps its address guard.
	MendedFrom string `json:"mended_from,omitempty"`
}

func (s source) guardedBy() string { return cmp.Or(s.Market, s.MendedFrom) }

func (s source) mended() source { return source{MendedFrom: s.guardedBy()} }

func (s source) bought() bool { return s.Market != "" }

// An installed skill shares one file with its source, so the two cannot disagree.
type installed struct {
	Source source       `json:"source"`
	Skill  *skill.Skill `json:"skill"`
	// Approved says that the user lets this version use their login.
	Approved bool `json:"approved,omitempty"`
	// Listing skills needs neither of these.
	digest   func() string
	prepared func() (*replay.Prepared, error)
}

func (a *Agent) skillPath(id string) string { return filepath.Join(a.home, "skills", id+".json") }

func newInstalled(s *skill.Skill, from source) installed {
	return installed{
		Source: from, Skill: s, digest: sync.OnceValue(s.Digest),
		prepared: sync.OnceValues(func() (*replay.Prepared, error) { return replay.Prepare(s) }),
	}
}

func (e installed) needsApproval() bool {
	return e.Source.bought() && !e.Approved && e.Skill.NeedsLogin()
}

// install saves a skill, in place of any other version of it.
func (a *Agent) install(s *skill.Skill, from source) error {
	if err := s.Validate(); err != nil {
		return fmt.Errorf("install skill: %w", err)
	}
	return a.locked("skills", func() error {
		if old, err := a.installed(s.ID); err == nil {
			s = sharing.WithDecisionsOn(withStatementOf(old.Skill, s), old.Skill)
		}
		return a.save(installed{Source: from, Skill: s})
	})
}

// approve does nothing if another version has been installed meanwhile.
func (a *Agent) approve(entry installed) error {
	return a.locked("skills", func() error {
		current, err := a.installed(entry.Skill.ID)
		if err != nil || current.digest() != entry.digest() {
			return err
		}
		current.Approved = true
		return a.save(current)
	})
}

// A skillFile is an installed skill as the home stores it.
type skillFile struct {
	installed
	Local skill.Local `json:"local,omitzero"`
}

func (a *Agent) save(entry installed) error {
	data, err := json.MarshalIndent(skillFile{entry, entry.Skill.Local}, "", "  ")
	if err == nil {
		err = writePrivate(a.skillPath(entry.Skill.ID), data)
	}
	if err != nil {
		return fmt.Errorf("install skill %s: %w", entry.Skill.ID, err)
	}
	return nil
}

// Forget removes a skill, with its recordings and what is known of its use. A bought one can be fetched again for nothing.
func (a *Agent) Forget(id string) error {
	// A file that cannot be read must be removable too.
	if entry, err := a.installed(id); errors.Is(err, ErrNotInstalled) {
		return a.withNearIDs(id, err)
	} else if err == nil {
		id = entry.Skill.ID
	}
	return a.locked("skills", func() error {
		// First, since only the task says where they are.
		if err := a.removeRecordingsOf(id); err != nil {
			return err
		}
		return errors.Join(os.RemoveAll(a.skillPath(id)), os.RemoveAll(a.usagePath(id)), os.RemoveAll(a.taskPath(id)))
	})
}

// installed returns a skill that is shared with other callers.
func (a *Agent) installed(id string) (installed, error) {
	if !skill.ValidID(id) {
		return installed{}, fmt.Errorf("%q: %w", id, ErrNotInstalled)
	}
	entry, err := a.skills.read(a.skillPath(id), decodeInstalled)
	if errors.Is(err, fs.ErrNotExist) {
		if own, isAlias := a.aliased(id); isAlias {
			entry, err = a.skills.read(a.skillPath(own), decodeInstalled)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return installed{}, fmt.Errorf("%q: %w", id, ErrNotInstalled)
	}
	if err != nil {
		return installed{}, advice.With(fmt.Errorf("read %s: %w", a.skillPath(id), err), advice.Remedy{Kind: advice.ForgetSkill, Skill: id})
	}
	return entry, nil
}

func decodeInstalled(data []byte) (installed, error) {
	var file skillFile
	if err := json.Unmarshal(data, &file); err != nil {
		return installed{}, err
	}
	if file.Skill == nil {
		return installed{}, errors.New("it holds no skill")
	}
	file.Skill.Local = file.Local
	judgeStoredEarlier(file.Skill, file.Source)
	if !file.Source.bought() && file.Local.Provenance == nil {
		// Nothing is known of where its constants came from, so none may leave until it is settled.
		file.Skill.Local.Provenance = &skill.Provenance{FromEarlierRelease: true}
	}
	decoded := newInstalled(file.Skill, file.Source)
	decoded.Approved = file.Approved
	return decoded, file.Skill.Validate()
}

// Skill returns an installed skill. The caller must not change it.
func (a *Agent) Skill(id string) (*skill.Skill, error) {
	entry, err := a.installed(id)
	return entry.Skill, a.withNearIDs(id, err)
}

// State says how far the installed version of a skill can be trusted.
func (a *Agent) State(id string) (skill.State, error) {
	entry, err := a.installed(id)
	if err != nil {
		return "", err
	}
	return a.state(entry), nil
}

func (a *Agent) state(entry installed) skill.State {
	if entry.Skill.State() == skill.Candidate && a.usage(entry).Via == replay.ViaHTTP {
		return skill.Validated
	}
	return entry.Skill.State()
}

// Skills returns the installed skills, ordered by id.
func (a *Agent) Skills() ([]*skill.Skill, error) {
	entries, err := a.allInstalled()
	skills := make([]*skill.Skill, len(entries))
	for i, entry := range entries {
		skills[i] = entry.Skill
	}
	return skills, err
}

func (a *Agent) allInstalled() (entries []installed, _ error) {
	ids, err := a.installedIDs()
	for _, id := range ids {
		// Another process may have just forgotten it.
		if entry, err := a.installed(id); err == nil {
			entries = append(entries, entry)
		} else if !errors.Is(err, ErrNotInstalled) {
			return nil, err
		}
	}
	return entries, err
}

func (a *Agent) installedIDs() (ids []string, _ error) {
	files, err := os.ReadDir(filepath.Join(a.home, "skills"))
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

// withNearIDs adds to ErrNotInstalled the skills that may have been meant: by a slip, a part of an id, or a name.
func (a *Agent) withNearIDs(id string, err error) error {
	const most, slips, longest = 5, 4, 200
	if !errors.Is(err, ErrNotInstalled) || id == "" || len(id) > longest {
		return err
	}
	entries, _ := a.allInstalled()
	typed := strings.ToLower(id)
	distance := func(e installed) int {
		if strings.Contains(e.Skill.ID, typed) || strings.Contains(e.Skill.Name, typed) || e.Skill.Site == typed {
			return 0
		}
		return min(levenshtein.ComputeDistance(typed, e.Skill.ID), levenshtein.ComputeDistance(typed, e.Skill.Name))
	}
	entries = slices.DeleteFunc(entries, func(e installed) bool { return distance(e) > slips })
	slices.SortStableFunc(entries, func(a, b installed) int { return distance(a) - distance(b) })
	var near []string
	for _, e := range entries[:min(len(entries), most)] {
		near = append(near, fmt.Sprintf("%s (%s)", e.Skill.ID, e.Skill.Name))
	}
	if len(near) == 0 {
		return err
	}
	return fmt.Errorf("%w; did you mean %s?", err, strings.Join(near, " or "))
}
