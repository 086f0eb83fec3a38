package skill

import (
	"fmt"
	"slices"
	"strings"
)

// AllUnsettled stands, in Answers, for every value that is unsettled and not named otherwise.
const AllUnsettled = "all"

// The evidence of a value that the person has decided on.
const (
	keptByPerson     = "you chose to keep it"
	withheldByPerson = "you chose to withhold it"
)

// Answers are the person's decisions about a skill's values, by their labels.
type Answers struct {
	// Keep may name any withheld value, and Withhold any value at all.
	Keep, Withhold []string
}

// Unsettled returns the values that no evidence settles. They are withheld, and publishing asks about them.
func (s *Skill) Unsettled() []Value {
	return slices.DeleteFunc(s.Values(), func(v Value) bool { return !v.IsUnsettled() })
}

// IsUnsettled reports whether only the person, or a look at the site, can say if the value may leave.
func (v Value) IsUnsettled() bool {
	return v.Repeats == "" && (v.Standing == Unknown || v.Standing == Doubtful)
}

// HoldsWithheld reports whether text repeats a value that may not leave.
func (s *Skill) HoldsWithheld(text string) bool {
	return s.Local.Provenance != nil && s.sorted().repeats(text)
}

// Assessed returns a copy of a learned skill in which the assessments replace any earlier ones of their constants.
func (s *Skill) Assessed(assessments ...Assessment) *Skill {
	if len(assessments) == 0 {
		return s
	}
	replaced := map[Constant]bool{}
	for _, a := range assessments {
		replaced[a.Constant] = true
	}
	copied, provenance := *s, *s.Local.Provenance
	earlier := slices.DeleteFunc(slices.Clone(provenance.Assessments), func(a Assessment) bool { return replaced[a.Constant] })
	provenance.Assessments, copied.Local.Provenance = slices.Concat(earlier, assessments), &provenance
	return &copied
}

// Answered returns a copy of the skill with the person's decisions, or an error for a label that names no value.
func (s *Skill) Answered(answers Answers) (*Skill, error) {
	values := s.Values()
	for _, label := range slices.Concat(answers.Keep, answers.Withhold) {
		if slices.Contains(answers.Keep, label) && slices.Contains(answers.Withhold, label) {
			return nil, fmt.Errorf("%.70q cannot be both kept and withheld", label)
		}
		if label != AllUnsettled && !slices.ContainsFunc(values, func(v Value) bool { return v.Label == label }) {
			return nil, fmt.Errorf("the skill has no value called %.70q; it withholds: %s", label, withheldLabels(values))
		}
	}
	var decided []Assessment
	for _, v := range values {
		label := v.Label
		if v.IsUnsettled() && !slices.Contains(answers.Keep, label) && !slices.Contains(answers.Withhold, label) {
			label = AllUnsettled
		}
		switch {
		case slices.Contains(answers.Keep, label):
			decided = append(decided, Assessment{v.Constant, Shareable, keptByPerson})
		case slices.Contains(answers.Withhold, label):
			decided = append(decided, Assessment{v.Constant, Private, withheldByPerson})
		}
	}
	return s.Assessed(decided...), nil
}

// WithDecisionsOn returns a skill that was learned again, with what the person decided about its earlier version.
// A value that they withheld stays withheld wherever it now stands.
func (s *Skill) WithDecisionsOn(earlier *Skill) *Skill {
	if s.Local.Provenance == nil || earlier.Local.Provenance == nil {
		return s
	}
	kept, withheld := map[Constant]bool{}, map[string]bool{}
	for _, a := range earlier.Local.Provenance.Assessments {
		kept[a.Constant], withheld[a.Value] = a.Evidence == keptByPerson, withheld[a.Value] || a.Evidence == withheldByPerson
	}
	var decided []Assessment
	for _, c := range s.Constants() {
		if withheld[c.Value] {
			decided = append(decided, Assessment{c, Private, withheldByPerson})
		} else if kept[c] {
			decided = append(decided, Assessment{c, Shareable, keptByPerson})
		}
	}
	return s.Assessed(decided...)
}

func withheldLabels(values []Value) string {
	var labels []string
	for _, v := range values {
		if v.Standing != Shareable {
			labels = append(labels, v.Label)
		}
	}
	if len(labels) == 0 {
		return "nothing"
	}
	return strings.Join(sortedSet(labels), ", ")
}
