package sharing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
)

// AllUnsettled stands, in Answers, for every value that is unsettled and not named otherwise.
// It keeps no contested value, since that may be the account's data.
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
func Unsettled(s *skill.Skill) []Value {
	return slices.DeleteFunc(Values(s), func(v Value) bool { return !v.IsUnsettled() })
}

// IsUnsettled reports whether only the person, or the pages that the site gives a guest, can show if the value may leave.
func (v Value) IsUnsettled() bool {
	return v.Repeats == "" && (v.Standing == skill.Unknown || v.Standing == skill.Doubtful)
}

// HoldsWithheld reports whether text repeats a value that may not leave.
func HoldsWithheld(s *skill.Skill, text string) bool {
	return s.Local.Provenance != nil && classify(s).repeats(text)
}

// Assessed returns a copy of a learned skill in which the assessments replace any earlier ones of their constants.
func Assessed(s *skill.Skill, assessments ...skill.Assessment) *skill.Skill {
	if len(assessments) == 0 {
		return s
	}
	replaced := map[skill.Constant]bool{}
	for _, a := range assessments {
		replaced[a.Constant] = true
	}
	copied, provenance := *s, *s.Local.Provenance
	earlier := slices.DeleteFunc(slices.Clone(provenance.Assessments), func(a skill.Assessment) bool { return replaced[a.Constant] })
	provenance.Assessments, copied.Local.Provenance = slices.Concat(earlier, assessments), &provenance
	return &copied
}

// Answered returns a copy of the skill with the person's decisions, or an error for a label that names no value.
func Answered(s *skill.Skill, answers Answers) (*skill.Skill, error) {
	values := Values(s)
	for _, label := range slices.Concat(answers.Keep, answers.Withhold) {
		if slices.Contains(answers.Keep, label) && slices.Contains(answers.Withhold, label) {
			return nil, fmt.Errorf("%.70q cannot be both kept and withheld", label)
		}
		if label != AllUnsettled && !slices.ContainsFunc(values, func(v Value) bool { return v.Label == label }) {
			return nil, fmt.Errorf("the skill has no value called %.70q; it withholds: %s", label, withheldLabels(values))
		}
	}
	var decided []skill.Assessment
	for _, v := range values {
		label := v.Label
		if v.IsUnsettled() && !slices.Contains(answers.Keep, label) && !slices.Contains(answers.Withhold, label) {
			label = AllUnsettled
		}
		switch {
		case slices.Contains(answers.Keep, label) && (label != AllUnsettled || !v.IsContested()):
			decided = append(decided, skill.Assessment{Constant: v.Constant, Standing: skill.Shareable, Evidence: keptByPerson})
		case slices.Contains(answers.Withhold, label):
			decided = append(decided, skill.Assessment{Constant: v.Constant, Standing: skill.Private, Evidence: withheldByPerson})
		}
	}
	return Assessed(s, decided...), nil
}

// WithDecisionsOn returns a skill that was learned again, with what the person decided about its earlier version.
// A value that they withheld stays withheld, even if it is now in another place.
func WithDecisionsOn(s, earlier *skill.Skill) *skill.Skill {
	if s.Local.Provenance == nil || earlier.Local.Provenance == nil {
		return s
	}
	kept, withheld := map[skill.Constant]bool{}, map[string]bool{}
	for _, a := range earlier.Local.Provenance.Assessments {
		kept[a.Constant] = a.Evidence == keptByPerson
		withheld[a.Value] = withheld[a.Value] || a.Evidence == withheldByPerson
	}
	var decided []skill.Assessment
	for _, c := range Constants(s) {
		if withheld[c.Value] {
			decided = append(decided, skill.Assessment{Constant: c, Standing: skill.Private, Evidence: withheldByPerson})
		} else if kept[c] {
			decided = append(decided, skill.Assessment{Constant: c, Standing: skill.Shareable, Evidence: keptByPerson})
		}
	}
	return Assessed(s, decided...)
}

func withheldLabels(values []Value) string {
	var labels []string
	for _, v := range values {
		if v.Standing != skill.Shareable {
			labels = append(labels, v.Label)
		}
	}
	if len(labels) == 0 {
		return "nothing"
	}
	return strings.Join(words.SortedSet(labels), ", ")
}
