package plan

import (
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/graph"
	"github.com/wayfare-market/wayfare/skill/template"
)

const (
	// maxNeighbours and maxRelated bound the search for related calls, which keeps it linear in the recording.
	maxNeighbours = 3
	maxRelated    = 50
	// minID is the shortest id that a response is unlikely to hold by chance.
	minID = 3
	// together is less time than a person takes to act again.
	together = 300 * time.Millisecond
)

// neighboursOf returns the reads of data that the page made together with c.
func neighboursOf(c *decode.Call) []*decode.Call {
	calls := c.Example.Calls
	near := slices.Clone(calls[max(0, c.Index-maxNeighbours):min(len(calls), c.Index+maxNeighbours+1)])
	return slices.DeleteFunc(near, func(other *decode.Call) bool {
		return other == c || c.Writes || other.Writes || !isData(other) || other.Started.Sub(c.Started).Abs() > together
	})
}

// prefetched relates the outcome to the routes outside the plan that went with it in every recording.
func (p *plan) prefetched(s *skill.Skill) []skill.Edge {
	var edges []skill.Edge
	from := s.Steps[len(s.Steps)-1].Route().Key()
	for _, other := range neighboursOf(p.Outcome[0]) {
		always := !slices.ContainsFunc(p.Outcome, func(c *decode.Call) bool { return !slices.ContainsFunc(neighboursOf(c), other.SameRoute) })
		t := other.Across(p.Outcome.Examples(), nil)
		if !always || t == nil || p.steps[other] != nil || other.Example.HoldsData(other.Operation) {
			continue
		}
		route := skill.Route{Method: other.Method, Origin: other.Origin, Operation: other.Operation}
		for _, segment := range t.Samples()[:len(other.Segments())] {
			text := "{}"
			if !segment.Varies() && segment.IsHarmless() && other.Example.Mask(segment.Value) == strings.ToLower(segment.Value) {
				text = segment.Literal(segment.Value)
			}
			route.Path += "/" + text
		}
		if route.Key() != from {
			edges = append(edges, skill.Edge{Kind: skill.EdgePrefetch, From: from, To: route.Key()})
		}
	}
	return edges
}

// relate joins a survey's skills. Each names the other by its id, since a route is shown only to who has its skill.
func relate(routes []*route, skills map[*route]*skill.Skill) {
	owner, byPath, keys := map[*decode.Call]*skill.Skill{}, map[string]*skill.Skill{}, map[*skill.Skill]skill.Route{}
	for r, s := range skills {
		keys[s] = s.Steps[len(s.Steps)-1].Route()
		for _, c := range r.calls {
			owner[c] = s
		}
	}
	join := func(kind string, from, to *skill.Skill) {
		if from != nil && to != nil && from.ID != to.ID && len(from.Graph) < maxRelated && len(to.Graph) < maxRelated {
			if edge := (skill.Edge{Kind: kind, From: keys[from].Key(), To: to.ID}); !slices.Contains(from.Graph, edge) {
				from.Graph, to.Graph = append(from.Graph, edge), append(to.Graph, skill.Edge{Kind: kind, From: from.ID, To: keys[to].Key()})
			}
		}
	}
	routes = slices.DeleteFunc(slices.Clone(routes), func(r *route) bool { return skills[r] == nil })
	for _, r := range routes {
		if key := keys[skills[r]]; !r.calls[0].Writes {
			byPath[key.Origin+strings.TrimSuffix(key.Path, "/")] = skills[r]
		}
	}
	for _, r := range routes {
		s, c := skills[r], r.calls[0]
		var parent *skill.Skill
		if at := strings.LastIndex(keys[s].Path, "/{}"); at >= 0 {
			parent = byPath[keys[s].Origin+keys[s].Path[:at]]
			join(skill.EdgeParent, parent, s)
		}
		asked := s.Steps[len(s.Steps)-1].Uses(template.Input)
		for _, slot := range c.Slots {
			names := slot.Place == decode.InPath && slices.Contains(r.variables, slot.Nth) ||
				decode.IDNames.In(slot.Name) && slices.Contains(asked, decode.Identifier(slot.Name, ""))
			if !names || len(slot.Value) < minID {
				continue
			}
			if producer := owner[sourceOf(c.Example, c, slot.Value)]; producer != parent {
				join(skill.EdgeData, producer, s)
			}
		}
		for _, other := range neighboursOf(c) {
			if other.Index > c.Index {
				join(skill.EdgePrefetch, s, owner[other])
			}
		}
	}
	for _, s := range skills {
		s.Graph = graph.Edges(s)
	}
}

// sourceOf returns the latest earlier call whose response gave a value that it was not asked about.
func sourceOf(t *decode.Example, c *decode.Call, value string) *decode.Call {
	for _, earlier := range slices.Backward(t.Calls[max(0, c.Index-decode.MaxLookBack):c.Index]) {
		if locate.Mentions(earlier, value) && earlier.Vocabulary()[strings.ToLower(value)] == (len(words.InText(value)) == 1) &&
			!slices.ContainsFunc(earlier.Slots, func(s decode.Slot) bool { return s.Value == value }) {
			return earlier
		}
	}
	return nil
}
