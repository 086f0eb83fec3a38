package judge

import (
	"slices"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

// A Trace is the little that the operator's bar needs to know of a version. It outlasts a purge.
type Trace struct {
	Skill      string
	State      api.SkillState
	Moderated  bool
	Runnable   bool
	NeedsLogin bool
	// OnRoute is set if the version's outcome comes from the same route as the submission's.
	OnRoute bool
}

func (l Listed) trace(submitted *skill.Skill) Trace {
	return Trace{l.Skill.ID, l.State, l.Moderated, l.Runnable, l.Skill.NeedsLogin(), sameOutcomeRoute(l.Skill, submitted)}
}

// isBarred reports whether s would bring back a skill that the operator removed, by its id or by its route.
func isBarred(s Submission, target *Listed, others []Listed, purged []Trace) bool {
	id, traces := s.Skill.ID, slices.Clone(purged)
	if target != nil {
		id, traces = target.Skill.ID, append(traces, target.trace(s.Skill))
	}
	for _, l := range others {
		traces = append(traces, l.trace(s.Skill))
	}
	// A skill that is on the route already may go on being updated.
	entersRoute := target == nil || !sameOutcomeRoute(target.Skill, s.Skill)
	return slices.ContainsFunc(traces, func(t Trace) bool {
		removed := t.State == api.SkillTakenDown || t.State == api.SkillWithdrawn && t.Moderated
		// A listing that the market could not run was free to make, so it must not keep a working skill off its route.
		isItsKind := t.Runnable || s.Unverified && t.NeedsLogin == s.Skill.NeedsLogin()
		return removed && (t.Skill == id || entersRoute && isItsKind && t.OnRoute)
	})
}
