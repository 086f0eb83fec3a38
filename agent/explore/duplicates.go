package explore

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// answersByInputs gives each example's words, in no order and without numbers, which may be a clock's. Two boxes
// may find the same for a few words and yet search different things, so a search has none.
func (l *lesson) answersByInputs() map[string]string {
	all := map[string]string{}
	for _, e := range l.examples {
		if l.kind != Search {
			shown := slices.DeleteFunc(words.SortedSet(words.InText(e.answer)), skill.IsNumeral)
			all[fmt.Sprintf("%q", slices.Sorted(maps.Values(l.inputsOf(e))))] = strings.Join(shown, " ")
		}
	}
	return all
}

// compare counts the inputs for which another lesson had the same answer, and those for which it had another.
func (l *lesson) compare(other map[string]string) (same, different int) {
	for inputs, answer := range l.answersByInputs() {
		if theirs, tried := other[inputs]; tried && theirs == answer {
			same++
		} else if tried {
			different++
		}
	}
	return same, different
}

// checkIsNew refuses a second address for what an installed skill gives.
func (x *expedition) checkIsNew(l *lesson) error {
	for _, other := range x.report.Skills {
		if same, different := l.compare(x.answered[other.ID]); same > 0 && different == 0 {
			return skip(CodeDuplicate, "%s gives the same", other.ID)
		}
	}
	return nil
}

// signatureOf is the same for two skills that ask one address, with inputs in the same places, for one kind of result.
func signatureOf(s *skill.Skill) string {
	last := s.Steps[len(s.Steps)-1]
	var varied []string
	for _, pair := range last.Query {
		isRequired := func(name string) bool { in, _ := s.Input(name); return in.Required }
		if template.Uses(pair.Value, template.Bind) || slices.ContainsFunc(skill.Step{Path: pair.Value}.Uses(template.Input), isRequired) {
			varied = append(varied, pair.Name)
		}
	}
	path := template.Rewrite(last.Path, func(template.Ref) string { return "*" })
	return fmt.Sprint(path, words.SortedSet(varied), s.Outcome.As, s.Outcome.From.Rows, len(s.Outcome.From.Where), s.Outcome.Fields)
}
