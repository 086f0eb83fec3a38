package judge

import (
	"slices"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// withoutUnconfirmed returns s without the fields, errors and optional inputs that version added and the market could
// not confirm. If they were listed, buyers would take them for real.
func withoutUnconfirmed(s, version *skill.Skill, additions []Addition) *skill.Skill {
	isUnconfirmed := func(step skill.Step, line string) bool {
		return slices.ContainsFunc(additions, func(a Addition) bool {
			return a.Route == step.Route().Key() && slices.Contains(a.Lines, line) && !slices.Contains(a.Confirmed, line)
		})
	}
	unconfirmed := unconfirmedInputs(version, isUnconfirmed)
	trimmed := s.Clone()
	var sent []string
	for i := range trimmed.Steps {
		step := &trimmed.Steps[i]
		step.Errors = slices.DeleteFunc(step.Errors, func(shape skill.ErrorShape) bool {
			return isUnconfirmed(*step, errorLine(shape))
		})
		for _, pairs := range pairsOf(step) {
			*pairs = slices.DeleteFunc(*pairs, func(pair skill.Pair) bool {
				names := inputsIn(pair.Value)
				return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !unconfirmed[name] })
			})
		}
		sent = append(sent, step.Uses(template.Input)...)
	}
	gone := func(name string) bool { return unconfirmed[name] && !slices.Contains(sent, name) }
	trimmed.Inputs = slices.DeleteFunc(trimmed.Inputs, func(in skill.Input) bool { return gone(in.Name) })
	last := trimmed.Steps[len(trimmed.Steps)-1]
	trimmed.Outcome.Fields = slices.DeleteFunc(trimmed.Outcome.Fields, func(f skill.Field) bool {
		return isUnconfirmed(last, fieldLine(f))
	})
	if p := trimmed.Paging; p != nil && gone(p.Input) {
		trimmed.Paging = nil
	} else if p != nil && gone(p.Size) {
		p.Size = ""
	}
	return trimmed
}

// unconfirmedInputs returns the optional inputs that go only into unconfirmed parameters.
func unconfirmedInputs(s *skill.Skill, isUnconfirmed func(skill.Step, string) bool) map[string]bool {
	unconfirmed := map[string]bool{}
	for i, step := range s.Steps {
		for _, slot := range slotsOf(s, i) {
			for _, name := range slot.inputs {
				was, seen := unconfirmed[name]
				unconfirmed[name] = isUnconfirmed(step, slot.line) && (was || !seen)
			}
		}
	}
	for _, in := range required(s) {
		delete(unconfirmed, in.Name)
	}
	return unconfirmed
}

// keepLinesOf drops from the additions each line that version does not have, as after withoutUnconfirmed.
func keepLinesOf(version *skill.Skill, additions []Addition) []Addition {
	routes := version.Routes()
	for i := range additions {
		a := &additions[i]
		at := slices.IndexFunc(routes, func(route skill.Route) bool { return route.Key() == a.Route })
		lacks := func(line string) bool {
			return at < 0 || !slices.ContainsFunc(routes[at].Facts, func(fact skill.Fact) bool { return fact.Line == line })
		}
		a.Lines, a.Confirmed = slices.DeleteFunc(a.Lines, lacks), slices.DeleteFunc(a.Confirmed, lacks)
	}
	return additions
}
