package correct

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/sharing"
	"github.com/wayfare-market/wayfare/skill/template"
)

// draftOf makes one correction in a copy of the skill. It judges only whether the correction fits.
func draftOf(s *skill.Skill, c skill.Correction) (d draft, err error) {
	d = draft{Skill: s.Clone(), kind: c.Kind, renamed: map[string]string{}}
	switch c.Kind {
	case skill.RenameInputs, skill.AlignInputs:
		err = d.renameInputs(c.Names)
	case skill.RenameFields:
		err = d.renameFields(c.Names)
	case skill.MakeConstant:
		err = d.makeConstant(c.Name, c.Value)
	case skill.MakeInput:
		err = d.makeInput(s, c.Name, c.Constants)
	case skill.Describe:
		// The name is made from the description, and would keep any words that the user has just taken out.
		d.Description, d.Name = c.Value, skill.NameFor(c.Value)
	case skill.ChooseAnswer:
		err = d.chooseAnswer(c)
	case skill.EditFile:
		err = d.patch(c.Before, c.After)
	default:
		err = fmt.Errorf("%.40q is not a kind of correction", c.Kind)
	}
	return d, err
}

func (d *draft) renameInputs(names map[string]string) error {
	for _, from := range slices.Sorted(maps.Keys(names)) {
		if !hasInput(d.Skill, from) {
			return noSuchInput(d.Skill, from)
		}
		if err := checkName(names[from]); err != nil {
			return err
		}
	}
	d.Rename(names)
	d.renamed = names
	return nil
}

func checkName(name string) error {
	if !template.IsName(name) {
		return fmt.Errorf("%.70q is not a name: use up to 64 bytes of letters, digits, spaces, _ and -, and begin with a letter", name)
	}
	return nil
}

func noSuchInput(s *skill.Skill, name string) error {
	var names []string
	for _, in := range s.Inputs {
		names = append(names, in.Name)
	}
	return fmt.Errorf("the skill has no input %.70q; it has %s", name, listed(names))
}

func listed(names []string) string {
	const most = 40
	return cmp.Or(strings.Join(names[:min(len(names), most)], ", "), "none")
}

func (d *draft) renameFields(names map[string]string) error {
	o := &d.Outcome
	for _, path := range slices.Sorted(maps.Keys(names)) {
		if !hasField(*o, path) {
			return fmt.Errorf("the result has no field %.100q", path)
		}
		if err := checkName(names[path]); err != nil {
			return err
		}
		o.Names = slices.DeleteFunc(o.Names, func(n skill.FieldName) bool { return n.Path == path })
		if !strings.HasSuffix(path, "/"+names[path]) {
			o.Names = append(o.Names, skill.FieldName{Path: path, As: names[path]})
		}
	}
	return nil
}

func hasField(o skill.Outcome, path string) bool {
	return slices.ContainsFunc(o.Fields, func(f skill.Field) bool { return f.Path == path })
}

func (d *draft) makeConstant(name, value string) error {
	in, has := d.Input(name)
	sendsValue := slices.ContainsFunc(sharing.Constants(d.Skill), func(c skill.Constant) bool { return c.Value == value })
	switch {
	case !has && sendsValue:
		return fmt.Errorf("%w: %w", noSuchInput(d.Skill, name), errAlreadySo)
	case !has:
		return noSuchInput(d.Skill, name)
	case value == "":
		return fmt.Errorf("give the value that %s is to have", name)
	case d.Paging != nil && d.Paging.Input == name:
		return fmt.Errorf("%s turns the pages, so it cannot be fixed", name)
	}
	for _, step := range d.Steps {
		if slices.Contains(step.Uploads(), name) {
			return fmt.Errorf("%s is sent as a file, so it cannot be fixed", name)
		}
		d.steered = cmp.Or(d.steered, effects.SteeredToWrite(step, func(scope, other string) string {
			if scope == template.Input && other == name {
				return value
			}
			return ""
		}))
	}
	return cmp.Or(in.Check(value), inline(d.Skill, name, value))
}

// makeInput keeps the constant as the input's default, so that the skill's callers need not change. A value that may
// be a secret is dropped instead, since callers are shown a default.
func (d *draft) makeInput(s *skill.Skill, name string, constants []skill.Constant) error {
	if err := checkName(name); err != nil {
		return err
	}
	found := slices.DeleteFunc(fixedValues(s), func(v sharing.Value) bool { return !slices.Contains(constants, v.Constant) })
	switch has := hasInput(s, name); {
	case has && len(found) == 0:
		return errAlreadySo
	case has:
		return fmt.Errorf("the skill already has an input %s", name)
	case len(found) == 0:
		return errors.New("the skill sends no such value")
	}
	for i, step := range d.Steps {
		d.Steps[i] = sharing.WithInputFor(step, constants, name)
	}
	in := skill.Input{Name: name, Type: skill.TypeString, Default: found[0].Value}
	if slices.ContainsFunc(found, func(v sharing.Value) bool { return isHidden(v.Assessment) }) {
		in.Required, in.Default = true, ""
	}
	d.Inputs = append(d.Inputs, in)
	return nil
}

// chooseAnswer takes an outcome whole, since half of each of two outcomes describes no response.
func (d *draft) chooseAnswer(c skill.Correction) error {
	if !readsAlike(d.Outcome, c.Before.Outcome) && !readsAlike(d.Outcome, c.After.Outcome) {
		return errors.New("the site now gives its answer in another form")
	}
	d.assessed = c.Assessments
	if readsAlike(d.Outcome, c.After.Outcome) && lastRoute(d.Skill) == lastRoute(c.After) {
		return nil
	}
	d.Outcome, d.Paging = c.Before.Outcome, c.Before.Paging
	return d.patch(c.Before, c.After)
}

func readsAlike(a, b skill.Outcome) bool {
	return a.As == b.As && a.From.In == b.From.In && a.From.Rows == b.From.Rows && a.From.Path == b.From.Path
}

func lastRoute(s *skill.Skill) string { return s.Steps[len(s.Steps)-1].Route().Key() }

func (d *draft) patch(before, after *skill.Skill) error {
	merged, conflicts := merge(before, after, d.Skill)
	if conflicts {
		return errors.New("the skill has since changed in the same place")
	}
	d.Skill, d.renamed = merged, nil
	return nil
}
