package judge

import (
	"slices"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// withoutUnconfirmed returns s without the fields, errors and optional inputs that
// version added in vain. Buyers would take them for real.
func withoutUnconfirmed(s, version *skill.Skill, additions []Addition) *skill.Skill {
	inVain := func(step skill.Step, line string) bool {
		return slices.ContainsFunc(additions, func(a Addition) bool {
			return a.Route == step.Route().Key() && slices.Contains(a.Lines, line) && !slices.Contains(a.Confirmed, line)
		})
	}
	idle := idleInputs(version, inVain)
	lean := s.Clone()
	var sent []string
	for i := range lean.Steps {
		step := &lean.Steps[i]
		step.Errors = slices.DeleteFunc(step.Errors, func(shape skill.ErrorShape) bool { return inVain(*step, errorLine(shape)) })
		for _, pairs := range pairsOf(step) {
			*pairs = slices.DeleteFunc(*pairs, func(pair skill.Pair) bool {
				names := inputsIn(pair.Value)
				return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !idle[name] })
			})
		}
		sent = append(sent, step.Uses(template.Input)...)
	}
	gone := func(name string) bool { return idle[name] && !slices.Contains(sent, name) }
	lean.Inputs = slices.DeleteFunc(lean.Inputs, func(in skill.Input) bool { return gone(in.Name) })
	lean.Outcome.Fields = slices.DeleteFunc(lean.Outcome.Fields, func(f skill.Field) bool { return inVain(lean.Steps[len(lean.Steps)-1], fieldLine(f)) })
	if p := lean.Paging; p != nil && gone(p.Input) {
		lean.Paging = nil
	} else if p != nil && gone(p.Size) {
		p.Size = ""
	}
	return lean
}

// idleInputs are the optional inputs that go only where they were added in vain.
func idleInputs(s *skill.Skill, inVain func(skill.Step, string) bool) map[string]bool {
	idle := map[string]bool{}
	for i, step := range s.Steps {
		for _, slot := range slotsOf(s, i) {
			for _, name := range slot.inputs {
				was, seen := idle[name]
				idle[name] = inVain(step, slot.line) && (was || !seen)
			}
		}
	}
	for _, in := range required(s) {
		delete(idle, in.Name)
	}
	return idle
}

// heldBy keeps the lines that version has.
func heldBy(version *skill.Skill, additions []Addition) []Addition {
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
