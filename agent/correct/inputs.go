package correct

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// OriginalInputs returns a call's inputs as the skill took them before its corrections, which is how the browser's
// steps take them. isAlike is false if the uncorrected task would then give another answer than the skill does.
func OriginalInputs(s *skill.Skill, inputs map[string]string) (original map[string]string, isAlike bool) {
	original, isAlike = maps.Clone(inputs), true
	for _, c := range slices.Backward(s.Local.Corrections.Made) {
		switch c.Kind {
		case skill.RenameInputs, skill.AlignInputs:
			original = renamedKeys(original, inverse(c.Names))
		case skill.MakeConstant:
			original = renamedKeys(original, nil)
			original[c.Name] = c.Value
		case skill.MakeInput:
			if value, given := original[c.Name]; given && value != c.Constants[0].Value {
				isAlike = false
			}
			delete(original, c.Name)
		case skill.ChooseAnswer, skill.EditFile:
			isAlike = false
		default:
		}
	}
	return original, isAlike
}

// InputsFor returns the inputs of a call of one version as another takes them, leaving out those that it lacks.
func InputsFor(to, from *skill.Skill, inputs map[string]string) map[string]string {
	inputs, _ = OriginalInputs(from, inputs)
	for _, c := range to.Local.Corrections.Made {
		switch c.Kind {
		case skill.RenameInputs, skill.AlignInputs:
			inputs = renamedKeys(inputs, c.Names)
		case skill.MakeConstant:
			delete(inputs, c.Name)
		default:
		}
	}
	maps.DeleteFunc(inputs, func(name, _ string) bool { return !hasInput(to, name) })
	return inputs
}

func renamedKeys(values, to map[string]string) map[string]string {
	renamed := make(map[string]string, len(values))
	for name, value := range values {
		renamed[cmp.Or(to[name], name)] = value
	}
	return renamed
}

func hasInput(s *skill.Skill, name string) bool {
	_, has := s.Input(name)
	return has
}

// checkInputsUsed refuses an input that a change leaves with no effect, since its caller would get the answer to
// another question.
func checkInputsUsed(before, after *skill.Skill) error {
	isUsed := func(s *skill.Skill, name string) bool {
		// Renaming finds every placeholder, so an input is used if that changes a request or a selector.
		renamed := s.Clone()
		renamed.Rename(map[string]string{name: name + "_"})
		return !isSame(s.Requests(), renamed.Requests()) || !isSame(s.Outcome.From, renamed.Outcome.From)
	}
	for _, in := range after.Inputs {
		if !isUsed(after, in.Name) && (!hasInput(before, in.Name) || isUsed(before, in.Name)) {
			return fmt.Errorf("nothing would use the input %s: write ${input.%[1]s} where its value goes, or remove it", in.Name)
		}
	}
	return nil
}

// matchInputs maps each input of a to the one of b that is used in just the same places, if there is one.
func matchInputs(a, b *skill.Skill) map[string]string {
	byUses, matched := inverse(usesOf(b)), map[string]string{}
	for name, uses := range usesOf(a) {
		if other, found := byUses[uses]; found {
			matched[name] = other
		}
	}
	// An input cannot take the name of one that keeps its own.
	for dropped := true; dropped; {
		was, sofar := len(matched), maps.Clone(matched)
		maps.DeleteFunc(matched, func(_, to string) bool { return hasInput(a, to) && sofar[to] == "" })
		dropped = len(matched) < was
	}
	return matched
}

// usesOf describes where each input is used. Routes are left out, since a site that moves one keeps its parameters.
func usesOf(s *skill.Skill) map[string]string {
	uses := map[string]string{}
	note := func(place, text string) {
		for i, ref := range template.Refs(text) {
			if use := fmt.Sprintf("%s %d\n", place, i); ref.Scope == template.Input && !strings.Contains(uses[ref.Name], use) {
				uses[ref.Name] += use
			}
		}
	}
	for at, step := range slices.Backward(s.Requests()) {
		fromEnd := len(s.Requests()) - at
		for _, p := range step.Parameters() {
			note(fmt.Sprint(fromEnd, p.Place, template.Anonymous(p.Name)), p.Name+p.Value)
		}
		for _, binding := range step.Bind {
			for _, match := range binding.From.Where {
				note(fmt.Sprint(fromEnd, "pick", match.Path), match.Value)
			}
		}
	}
	for _, match := range s.Outcome.From.Where {
		note("where"+match.Path, match.Value)
	}
	return uses
}

// inline puts a value in the place of an input, escaped as a run would escape it, and removes the input.
func inline(s *skill.Skill, name, value string) (err error) {
	if in, _ := s.Input(name); in.Type == skill.TypeArray {
		return fmt.Errorf("the input %s is a list, which cannot be made a constant: give it a default in the skill's file", name)
	}
	fill := func(text *string, place template.Place) {
		filled, failed := template.FillInput(*text, place, name, value)
		*text, err = filled, cmp.Or(err, failed)
	}
	fillPairs := func(pairs []skill.Pair, place template.Place) {
		for i := range pairs {
			fill(&pairs[i].Name, place)
			fill(&pairs[i].Value, place)
		}
	}
	fillMatches := func(from *skill.Selector) {
		for i := range from.Where {
			fill(&from.Where[i].Value, template.Plain)
		}
	}
	s.EachStep(func(step *skill.Step) {
		fill(&step.Path, template.Path)
		fillPairs(step.Query, template.Plain)
		fillPairs(step.Headers, template.Header)
		if body := step.Body; body != nil {
			fillPairs(body.Fields, template.Plain)
			fill(&body.Text, placeOf(body))
			fill(&body.At, template.Plain)
		}
		for _, condition := range step.Conditions() {
			fill(&condition.Equals, template.Plain)
		}
		for i := range step.Guards {
			fillMatches(&step.Guards[i].Selector)
		}
		for i := range step.Bind {
			fillMatches(&step.Bind[i].From)
		}
	})
	o := &s.Outcome
	fillMatches(&o.From)
	if p := s.Paging; p != nil && p.Size == name {
		p.Size = ""
	}
	s.Inputs = slices.DeleteFunc(s.Inputs, func(in skill.Input) bool { return in.Name == name })
	o.Like.Keys = slices.DeleteFunc(o.Like.Keys, func(key skill.Key) bool { return key.Input == name })
	for _, names := range []*[]string{&s.Unexplained, &o.Echoes, &o.Shows, &o.Like.Headed, &o.Like.Searched, &o.Like.FallsBack} {
		*names = slices.DeleteFunc(*names, func(other string) bool { return other == name })
	}
	return err
}

func placeOf(body *skill.Body) template.Place {
	switch body.Kind {
	case skill.JSON:
		return template.JSON
	case skill.XML:
		return template.XML
	default:
		return template.Plain
	}
}
