package sharing

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
)

// constantsOf returns what the steps send as literal text, in order.
func constantsOf(steps ...skill.Step) []occurrence {
	var all []occurrence
	w := rewriter{substitute: func(at occurrence) string {
		all = append(all, at)
		return ""
	}}
	for _, step := range steps {
		w.step(step)
	}
	return all
}

// Constants returns each distinct piece of literal text that the skill took from its recordings.
func Constants(s *skill.Skill) []skill.Constant {
	var all []skill.Constant
	for _, at := range occurrences(s) {
		all = append(all, at.Constant)
	}
	return all
}

func occurrences(s *skill.Skill) []occurrence {
	all := constantsOf(s.Requests()...)
	add := func(place skill.Place, name, value string) {
		all = append(all, occurrence{Constant: skill.Constant{Place: place, Name: name, Value: value}})
	}
	for _, in := range s.Inputs {
		add(skill.InDefault, in.Name, in.Default)
	}
	for _, field := range allFields(s) {
		for _, key := range skill.PointerKeys(field.Path) {
			add(skill.InField, "", key)
		}
	}
	for _, text := range answerTexts(s.Outcome) {
		add(skill.InField, "", text)
	}
	eachFixed(s.Clone(), func(name string) string {
		add(skill.InFixed, "", name)
		return name
	})
	if known := s.Local.Provenance; known != nil {
		for _, a := range known.Assessments {
			if a.Place == skill.InProse {
				add(skill.InProse, "", a.Value)
			}
		}
	}
	seen := map[skill.Constant]bool{}
	return slices.DeleteFunc(all, func(at occurrence) bool {
		repeated := seen[at.Constant]
		seen[at.Constant] = true
		return repeated || !strings.ContainsFunc(at.Value, words.IsPart)
	})
}

// allFields returns the fields of the answer and of the known refusals.
func allFields(s *skill.Skill) []skill.Field {
	fields := slices.Clone(s.Outcome.Fields)
	for _, step := range s.Requests() {
		for _, refusal := range step.Errors {
			fields = append(fields, refusal.Fields...)
		}
	}
	return fields
}
