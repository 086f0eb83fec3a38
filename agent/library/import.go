package library

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/correct"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// Import makes the changes in an exported skill's file. Without an id, the skill is the one that the file names.
func (lib *Library) Import(id string, data []byte) (Entry, error) {
	file, err := skill.Parse(data)
	if err != nil {
		return Entry{}, fmt.Errorf("%w: %s", home.ErrInvalid, explainUnreadable(data, err))
	}
	if id == "" {
		if id, err = lib.exportedAs(file.ID); err != nil {
			return Entry{}, err
		}
	}
	entry, err := lib.Get(id)
	if err != nil {
		return Entry{}, lib.WithNearIDs(id, err)
	}
	corrections, err := correct.FromFile(entry.Skill, file)
	if err != nil {
		return Entry{}, fmt.Errorf("%w: %w", home.ErrInvalid, err)
	}
	return lib.Correct(entry, corrections...)
}

// exportedAs finds the skill whose file has an id, which is that of the shape of one of its versions.
func (lib *Library) exportedAs(id string) (string, error) {
	installed, err := lib.All()
	var found []string
	for _, current := range installed {
		entries, _ := lib.earlier(current) // Without them, the installed version may still be the one.
		isExported := func(e Entry) bool { return e.Skill.ID == id || sharing.ShapeOf(e.Skill).ID() == id }
		if slices.ContainsFunc(append(entries, current), isExported) {
			found = append(found, current.Skill.ID)
		}
	}
	if len(found) != 1 {
		return "", errors.Join(err, fmt.Errorf("%w: the file's id fits %d installed skills, so name the one that it corrects",
			home.ErrInvalid, len(found)))
	}
	return found[0], nil
}

// goType finds where the YAML reader names a type of ours, which means nothing to the file's author.
var goType = lazyregexp.New(` (in|into) (?:type )?(?:\[])?skill\.\w+`)

// explainUnreadable words why a file is no skill, and points out the slips that an editor does not show.
func explainUnreadable(data []byte, err error) string {
	why := goType().ReplaceAllString(err.Error(), " $1 this part of a skill")
	for i, line := range strings.Split(string(data), "\n") {
		switch text := strings.TrimLeft(line, " "); {
		case strings.HasPrefix(text, "\t"):
			return fmt.Sprintf("%s (line %d is indented with a tab, and YAML takes only spaces)", why, i+1)
		case strings.HasPrefix(text, "\u00a0") || strings.Contains(text, ":\u00a0"):
			return fmt.Sprintf("%s (line %d has a no-break space where YAML needs a plain one)", why, i+1)
		case strings.HasPrefix(line, "```"):
			return fmt.Sprintf("%s (line %d is a Markdown fence, which is no part of the file)", why, i+1)
		}
	}
	return why
}
