package judge

import (
	"slices"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

// A Trace is what isBarred needs to know of a version. It holds none of the version's content, so it is still known
// after a purge.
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

// isBarred reports whether s would bring back a skill that an admin removed, under the same id or on the same route.
func isBarred(s Submission, target *Listed, others []Listed, purged []Trace) bool {
	id, traces := s.Skill.ID, slices.Clone(purged)
	if target != nil {
		id, traces = target.Skill.ID, append(traces, target.trace(s.Skill))
	}
	for _, l := range others {
		traces = append(traces, l.trace(s.Skill))
	}
	// The bar keeps new skills off the route. A listed skill that already uses the route may still be updated.
	entersRoute := target == nil || !sameOutcomeRoute(target.Skill, s.Skill)
	return slices.ContainsFunc(traces, func(t Trace) bool {
		removed := t.State == api.SkillTakenDown || t.State == api.SkillWithdrawn && t.Moderated
		// Anybody can list a skill that the market cannot run, on any route, and then have it taken down. So such a
		// listing bars only other unverified ones with the same need of a login, and never a skill that works.
		barsThisKind := t.Runnable || s.Unverified && t.NeedsLogin == s.Skill.NeedsLogin()
		barsRoute := entersRoute && t.OnRoute && barsThisKind
		return removed && (t.Skill == id || barsRoute)
	})
}
