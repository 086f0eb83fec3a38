package correct

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// An Edit is corrections as a user words them. Its keys are the names that the skill has before the edit.
type Edit struct {
	Description string
	// RenameInputs and RenameFields map old names to new ones. A field may be given as "rows.price" or "price".
	RenameInputs, RenameFields map[string]string
	// MakeInput maps a fixed value's label, or the value itself, to the new input's name.
	MakeInput map[string]string
	// MakeFixed maps an input to its value.
	MakeFixed map[string]string
}

// IsZero reports whether the edit asks for nothing.
func (e Edit) IsZero() bool {
	return e.Description == "" && len(e.RenameInputs)+len(e.RenameFields)+len(e.MakeInput)+len(e.MakeFixed) == 0
}

// Corrections returns the edit's corrections to a skill.
func (e Edit) Corrections(s *skill.Skill) (all []skill.Correction, _ error) {
	for _, name := range slices.Sorted(maps.Keys(e.MakeFixed)) {
		if !hasInput(s, name) {
			return nil, noSuchInput(s, name)
		}
		all = append(all, skill.Correction{Kind: skill.MakeConstant, Name: name, Value: e.MakeFixed[name]})
	}
	if len(e.RenameInputs) > 0 {
		all = append(all, skill.Correction{Kind: skill.RenameInputs, Names: e.RenameInputs})
	}
	for _, label := range slices.Sorted(maps.Keys(e.MakeInput)) {
		constants, err := constantsCalled(s, label)
		if err != nil {
			return nil, err
		}
		all = append(all, skill.Correction{Kind: skill.MakeInput, Name: cmp.Or(e.MakeInput[label], label), Constants: constants})
	}
	paths := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(e.RenameFields)) {
		path, err := fieldCalled(s.Outcome, name)
		if err != nil {
			return nil, err
		}
		paths[path] = e.RenameFields[name]
	}
	if len(paths) > 0 {
		all = append(all, skill.Correction{Kind: skill.RenameFields, Names: paths})
	}
	if description := words.Squeeze(e.Description); description != "" {
		all = append(all, skill.Correction{Kind: skill.Describe, Value: description})
	}
	return all, nil
}

// constantsCalled finds a fixed value by its label, by its parameter's name, or by the value itself. A hidden value is
// not found by itself, or a caller could test guesses at it.
func constantsCalled(s *skill.Skill, label string) (found []skill.Constant, _ error) {
	values := fixedValues(s)
	for _, fits := range []func(sharing.Value) bool{
		func(v sharing.Value) bool { return v.Label == label },
		func(v sharing.Value) bool { return v.Name == label && label != "" },
		func(v sharing.Value) bool { return v.Value == label && !isHidden(v.Assessment) },
	} {
		for _, v := range values {
			if fits(v) {
				found = append(found, v.Constant)
			}
		}
		if slices.ContainsFunc(found, func(c skill.Constant) bool { return c.Value != found[0].Value }) {
			return nil, fmt.Errorf("several fixed values are called %.70q, so give one's label", label)
		}
		if len(found) > 0 {
			return found, nil
		}
	}
	return nil, fmt.Errorf("the skill has no fixed value %.70q; it has %s", label,
		listed(slices.Sorted(maps.Keys(OutlineOf(s, nil).Fixed))))
}

// fieldCalled returns the path of the field that callers know by a name.
func fieldCalled(o skill.Outcome, name string) (string, error) {
	var names, endingSo []string
	for _, field := range o.Fields {
		if field.Path == "" || strings.HasSuffix(field.Path, "/*") {
			continue
		}
		keys := slices.DeleteFunc(skill.PointerKeys(o.ShownPath(field.Path)), func(key string) bool { return key == "" || key == "*" })
		dotted := strings.Join(keys, ".")
		if names = append(names, dotted); dotted == name {
			return field.Path, nil
		}
		if strings.HasSuffix(dotted, "."+name) {
			endingSo = append(endingSo, field.Path)
		}
	}
	if len(endingSo) != 1 {
		return "", fmt.Errorf("%.70q is not one of the result's fields, which are %s", name, listed(names))
	}
	return endingSo[0], nil
}

var errSameAnswer = errors.New("that text is in the answer that the skill already gives")

// AnswerIn returns the correction that makes a skill read its last response as another skill does.
func AnswerIn(s *skill.Skill, outcome skill.Outcome) (skill.Correction, error) {
	if readsAlike(s.Outcome, outcome) {
		return skill.Correction{}, errSameAnswer
	}
	after := s.Clone()
	after.Outcome, after.Paging = outcome, nil
	return skill.Correction{Kind: skill.ChooseAnswer, Before: s.Clone(), After: after}, nil
}

// AnswerOf returns the correction that gives a skill the answer of another, which was learned from the same recording.
func AnswerOf(s, learned *skill.Skill, trust Trust) (skill.Correction, error) {
	old := *s
	old.Local.Corrections.Made = slices.DeleteFunc(slices.Clone(old.Local.Corrections.Made), func(c skill.Correction) bool {
		return c.Kind == skill.ChooseAnswer
	})
	other, after := Carry(&old, learned, trust), s.Clone()
	if lastRoute(other) != lastRoute(s) {
		if !slices.EqualFunc(writingSteps(s), writingSteps(other), isSame) {
			return skill.Correction{}, errors.New("that answer would take other writes than the skill sends, so teach it as a task of its own")
		}
		after.Visit, after.Steps, after.Inputs, after.Unexplained = other.Visit, other.Steps, other.Inputs, other.Unexplained
	} else if readsAlike(s.Outcome, other.Outcome) {
		return skill.Correction{}, errSameAnswer
	}
	after.Outcome, after.Paging = other.Outcome, other.Paging
	return skill.Correction{Kind: skill.ChooseAnswer, Before: s.Clone(), After: after.Clone(), Assessments: assessmentsOf(other)}, nil
}
