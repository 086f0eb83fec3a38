package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// ErrNotInstalled means that no installed skill has the id.
var ErrNotInstalled = errors.New("no such skill is installed")

// A source is where an installed skill came from. The zero value means that it was learned here.
type source struct {
	// Market is the URL of the market that sold it.
	Market string `json:"market,omitempty"`
}

func (s source) bought() bool { return s.Market != "" }

// An installed skill shares one file with its source, so the two cannot disagree.
type installed struct {
	Source source       `json:"source"`
	Skill  *skill.Skill `json:"skill"`
	// Listing skills needs neither of these.
	digest   func() string
	prepared func() (*replay.Prepared, error)
}

func (a *Agent) skillPath(id string) string { return filepath.Join(a.home, "skills", id+".json") }

// install saves a skill, in place of any other version of it.
func (a *Agent) install(s *skill.Skill, from source) error {
	if err := s.Validate(); err != nil {
		return fmt.Errorf("install skill: %w", err)
	}
	data, err := json.MarshalIndent(installed{Source: from, Skill: s}, "", "  ")
	if err == nil {
		err = writePrivate(a.skillPath(s.ID), data)
	}
	if err != nil {
		return fmt.Errorf("install skill %s: %w", s.ID, err)
	}
	return nil
}

// installed returns a skill that is shared with other callers.
func (a *Agent) installed(id string) (installed, error) {
	if !skill.ValidID(id) {
		return installed{}, fmt.Errorf("%q: %w", id, ErrNotInstalled)
	}
	entry, err := a.skills.read(a.skillPath(id), decodeInstalled)
	if errors.Is(err, fs.ErrNotExist) {
		return installed{}, fmt.Errorf("%q: %w", id, ErrNotInstalled)
	}
	if err != nil {
		return installed{}, fmt.Errorf("read %s: %w", a.skillPath(id), err)
	}
	return entry, nil
}

func decodeInstalled(data []byte) (entry installed, err error) {
	if err := json.Unmarshal(data, &entry); err != nil {
		return entry, err
	}
	if entry.Skill == nil {
		return entry, errors.New("it holds no skill")
	}
	s := entry.Skill
	entry.digest = sync.OnceValue(s.Digest)
	entry.prepared = sync.OnceValues(func() (*replay.Prepared, error) { return replay.Prepare(s) })
	return entry, entry.Skill.Validate()
}

// Skill returns an installed skill. The caller must not change it.
func (a *Agent) Skill(id string) (*skill.Skill, error) {
	entry, err := a.installed(id)
	return entry.Skill, err
}

// validatedPath holds the digest of the version of a skill that has succeeded here.
func (a *Agent) validatedPath(id string) string {
	return filepath.Join(a.home, "skills", id+".validated")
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
	if validated, err := os.ReadFile(a.validatedPath(entry.Skill.ID)); err == nil && string(validated) == entry.digest() {
		return skill.Validated
	}
	return entry.Skill.State()
}

// Skills returns the installed skills, ordered by id.
func (a *Agent) Skills() ([]*skill.Skill, error) {
	files, err := os.ReadDir(filepath.Join(a.home, "skills"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list skills: %w", err)
	}
	var skills []*skill.Skill
	for _, file := range files {
		id, isSkill := strings.CutSuffix(file.Name(), ".json")
		if !isSkill || !skill.ValidID(id) {
			continue
		}
		s, err := a.Skill(id)
		if err != nil {
			return nil, err
		}
		skills = append(skills, s)
	}
	return skills, nil
}
