package sharing

import (
	"slices"

	"github.com/wayfare-market/wayfare/skill"
)

// WithProvenance returns a skill that can hold local values. One that arrived as a shape has no provenance, since all
// of its values may be shared, so it is given one that says so.
func WithProvenance(s *skill.Skill) *skill.Skill {
	if s.Local.Provenance != nil {
		return s
	}
	known := new(skill.Provenance)
	for _, c := range Constants(s) {
		a := skill.Assessment{Constant: c, Standing: skill.Shareable, Evidence: "it came with the skill"}
		known.Assessments = append(known.Assessments, a)
	}
	copied := *s
	copied.Local.Provenance = known
	return &copied
}

// SentBy returns the literal text that a step sends.
func SentBy(step skill.Step) (sent []skill.Constant) {
	for _, at := range constantsOf(step) {
		sent = append(sent, at.Constant)
	}
	return sent
}

// WithInputFor returns a copy of the step with an input in the place of each of the constants, escaped as its place needs.
func WithInputFor(step skill.Step, constants []skill.Constant, input string) skill.Step {
	w := rewriter{substitute: func(at occurrence) string {
		if slices.Contains(constants, at.Constant) {
			return input
		}
		return ""
	}}
	return w.step(step)
}

// OwnNames maps the names that the shape gives to inputs and bindings back to the skill's own, where they differ.
func OwnNames(s *skill.Skill) map[string]string {
	s, own := WithProvenance(s), map[string]string{}
	for name, public := range classify(s).publicNames(s) {
		own[public] = name
	}
	return own
}

// dropWithheldNames leaves out a field's new name if it, or the field's own, may not leave.
func (c classification) dropWithheldNames(o *skill.Outcome) {
	o.Names = slices.DeleteFunc(o.Names, func(name skill.FieldName) bool {
		isListed := slices.ContainsFunc(o.Fields, func(field skill.Field) bool { return field.Path == name.Path })
		return !isListed || c.repeats(name.As)
	})
}
