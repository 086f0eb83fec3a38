package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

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

func (a *Agent) installed(id string) (installed, error) {
	if !skill.ValidID(id) {
		return installed{}, fmt.Errorf("%q: %w", id, ErrNotInstalled)
	}
	data, err := os.ReadFile(a.skillPath(id))
	if errors.Is(err, fs.ErrNotExist) {
		return installed{}, fmt.Errorf("%q: %w", id, ErrNotInstalled)
	}
	entry := installed{Skill: &skill.Skill{}}
	if err == nil {
		err = json.Unmarshal(data, &entry)
	}
	if err == nil && entry.Skill == nil {
		err = errors.New("it holds no skill")
	}
	if err == nil {
		err = entry.Skill.Validate()
	}
	if err != nil {
		return installed{}, fmt.Errorf("read %s: %w", a.skillPath(id), err)
	}
	return entry, nil
}

// Skill returns an installed skill.
func (a *Agent) Skill(id string) (*skill.Skill, error) {
	entry, err := a.installed(id)
	return entry.Skill, err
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
