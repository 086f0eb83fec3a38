package listing

import (
	"slices"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/graph"
)

// quality says how well a skill was captured, judged from its text alone. Each part is from 0 to 1.
type quality struct {
	// completeness grows with the share of the skill's values that are explained, and of its routes that feed or depend
	// on another.
	completeness float64
	// schema grows with how fully the skill describes its answer, its inputs and its errors.
	schema float64
}

// wellKnownFields is the number of fields from which an answer counts as fully described.
const wellKnownFields = 5

func qualityOf(s *skill.Skill) quality {
	routes, edges := s.Routes(), graph.Edges(s)
	connected := 0
	for _, route := range routes {
		key := route.Key()
		if len(routes) == 1 || slices.ContainsFunc(edges, func(e skill.Edge) bool { return e.From == key || e.To == key }) {
			connected++
		}
	}
	explained := 1 - float64(len(s.Unexplained))/float64(len(s.Unexplained)+len(s.Inputs)+1)
	q := quality{completeness: explained * float64(connected+1) / float64(len(routes)+1)}

	q.schema = 0.6 * float64(min(len(s.Outcome.Fields), wellKnownFields)) / wellKnownFields
	if s.Outcome.As == skill.AsData || s.Outcome.As == skill.AsTable {
		q.schema += 0.2
	}
	if !slices.ContainsFunc(s.Inputs, func(in skill.Input) bool { return in.Required && in.Description == "" }) {
		q.schema += 0.1
	}
	if len(s.Steps[len(s.Steps)-1].Errors) > 0 {
		q.schema += 0.1
	}
	q.schema = min(q.schema, 1)
	return q
}

// startingReliability is from 0.5 to 0.9 for a skill that passed the gate, and at most 0.5 for one that was never run.
func (q quality) startingReliability(passed bool, caveats int) float64 {
	capture := (q.completeness + q.schema) / 2 / float64(1+caveats)
	if passed {
		return 0.5 + 0.4*capture
	}
	return 0.3 + 0.2*capture
}
