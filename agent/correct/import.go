package correct

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// FromFile returns the corrections that a user made in a skill's exported file. There are none if it is unchanged.
//
// The file lacks whatever may not leave the machine. So it is compared with what an export would write now, and only
// the differences are made in the skill itself.
func FromFile(s, file *skill.Skill) (all []skill.Correction, _ error) {
	if s.Rendered {
		return nil, skill.ErrRendered
	}
	if strings.TrimSpace(file.Description) == "" && s.Description != "" {
		return nil, errors.New("the file has no description, and intents are matched with that")
	}
	exported := sharing.ShapeOf(s).Skill()
	before, errBefore := withOwnValues(s, exported, exported)
	after, errAfter := withOwnValues(s, exported, file)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return nil, err
	}
	own, names := s.Clone(), matchInputs(before, after)
	if maps.DeleteFunc(names, func(from, to string) bool { return from == to }); len(names) > 0 {
		own.Rename(names)
		before.Rename(names)
		all = append(all, skill.Correction{Kind: skill.RenameInputs, Names: names})
	}
	edited, _ := merge(before, after, own)
	if edited.Description != own.Description && edited.Name == own.Name {
		all = append(all, skill.Correction{Kind: skill.Describe, Value: edited.Description})
		own.Description, own.Name = edited.Description, skill.NameFor(edited.Description)
		edited.Name = own.Name
	}
	if !isSame(own, edited) {
		all = append(all, skill.Correction{Kind: skill.EditFile, Before: own, After: edited})
	}
	return all, nil
}

// withOwnValues puts back the names and values that an export took out. An input that stood in for a value stays an
// input only if the user has changed its name, its type or its default.
func withOwnValues(s, exported, file *skill.Skill) (*skill.Skill, error) {
	restored, ownNames := file.Clone(), sharing.OwnNames(s)
	for _, in := range exported.Inputs {
		written, _ := file.Input(in.Name)
		if written.Description = in.Description; hasInput(s, in.Name) || ownNames[in.Name] != "" || written != in {
			continue
		}
		values := sharing.Values(s)
		if at := slices.IndexFunc(values, func(v sharing.Value) bool { return v.Label == in.Name }); at >= 0 {
			if err := inline(restored, in.Name, values[at].Value); err != nil {
				return nil, err
			}
		}
	}
	restored.Rename(ownNames)
	return restored, nil
}
