package plan

import (
	"slices"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/explain"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// idle returns the inputs by which the user found a record, and that do not decide what the plan then does with it.
// Such a plan would search for any value, and go on with the recorded one's record.
//
// An input may also reach goal through the session, as a chosen branch does. That is believed unless the user
// opened a hit that the input found, and the plan goes on without that page.
func (p *plan) idle(goal decode.Series) []string {
	return slices.DeleteFunc(goal[0].Example.InputNames(), func(name string) bool {
		reached := p.reachedBy(name, goal[0])
		actsOnIt := slices.ContainsFunc(reached, func(c *decode.Call) bool { return c == goal[0] || c.Writes && !explain.IsSearch(c) })
		return actsOnIt || !p.leavesHit(name, reached, goal[0])
	})
}

// reachedBy returns the steps, up to goal, whose requests an input decides.
func (p *plan) reachedBy(name string, goal *decode.Call) (reached []*decode.Call) {
	decided := map[template.Source]bool{{Scope: template.Input, Name: name}: true}
	isDecided := func(ref template.Ref) bool { return decided[template.Source{Scope: ref.Scope, Name: ref.Name}] }
	for _, c := range p.steps.calls() {
		step := p.steps[c]
		isReached := slices.ContainsFunc(step.Refs(), isDecided)
		if isReached && c.Index <= goal.Index {
			reached = append(reached, c)
		}
		for _, binding := range step.Bind {
			picks := slices.ContainsFunc(binding.From.Where, func(m skill.Match) bool { return slices.ContainsFunc(template.Refs(m.Value), isDecided) })
			decided[template.Source{Scope: template.Bind, Name: binding.Name}] = picks || isReached && !sensitive.IsTokenName(binding.Name)
		}
	}
	return reached
}

// leavesHit reports whether the user opened, before goal, a hit of a search by the input, and the input does not
// reach that request or one that could keep it in the session.
func (p *plan) leavesHit(name string, reached []*decode.Call, goal *decode.Call) bool {
	for _, search := range goal.Example.Calls[max(0, goal.Index-decode.MaxExamined):goal.Index] {
		if !explain.IsSearch(search) || !slices.Contains(decode.Series{search}.Carried(), name) {
			continue
		}
		for _, opened := range goal.Example.Calls[search.Index+1 : min(goal.Index, search.Index+decode.MaxLookBack)+1] {
			isKept := slices.ContainsFunc(reached, func(c *decode.Call) bool { return c.Index >= opened.Index && p.chosen[c] })
			if !isKept && opened.Doc != search.Doc && locate.IsHitOf(search, opened, name) {
				return true
			}
		}
	}
	return false
}

func refuseIdle(name string) error {
	return refusal.New(refusal.CodeInputUnused, "the input %s finds a record, but nothing shows how the task's last request names "+
		"that record, so every %s would get the recorded one's: record the task again with a different %s", name, name, name)
}
