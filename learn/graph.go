package learn

import (
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/graph"
	"github.com/wayfare-market/wayfare/skill/template"
)

// These bound the search for related calls, which keeps it linear in the recording.
const (
	maxNeighbours = 3
	maxLookBack   = 30
	// minID is the shortest id that a response is unlikely to hold by chance.
	minID      = 3
	maxRelated = 50
	// together is less time than a person takes to act again.
	together = 300 * time.Millisecond
)

// neighbours returns the reads of data that the page made together with c.
func (c *call) neighbours() []*call {
	calls := c.take.calls
	near := slices.Clone(calls[max(0, c.index-maxNeighbours):min(len(calls), c.index+maxNeighbours+1)])
	return slices.DeleteFunc(near, func(other *call) bool {
		return other == c || c.writes || other.writes || !other.isData() || other.started.Sub(c.started).Abs() > together
	})
}

// prefetched relates the outcome to the routes outside the plan that went with it in every recording.
func (p *plan) prefetched(s *skill.Skill) []skill.Edge {
	var edges []skill.Edge
	from := s.Steps[len(s.Steps)-1].Route().Key()
	for _, other := range p.outcome[0].neighbours() {
		always := !slices.ContainsFunc(p.outcome, func(c *call) bool { return !slices.ContainsFunc(c.neighbours(), other.sameRoute) })
		t := other.across(p.outcome.takes(), nil)
		if !always || t == nil || p.steps[other] != nil || other.take.holdsData(other.operation) {
			continue
		}
		route := skill.Route{Method: other.method, Origin: other.origin, Operation: other.operation}
		for _, segment := range t.samples()[:len(other.segments())] {
			text := "{}"
			if !segment.varies() && segment.isHarmless() && other.take.mask(segment.value) == strings.ToLower(segment.value) {
				text = segment.literal(segment.value)
			}
			route.Path += "/" + text
		}
		if route.Key() != from {
			edges = append(edges, skill.Edge{Kind: skill.EdgePrefetch, From: from, To: route.Key()})
		}
	}
	return edges
}

func (t track) takes() []*take {
	var takes []*take
	for _, c := range t {
		takes = append(takes, c.take)
	}
	return takes
}

// relate joins a survey's skills. Each names the other by its id, since a route is shown only to who has its skill.
func relate(routes []*route, skills map[*route]*skill.Skill) {
	owner, byPath, keys := map[*call]*skill.Skill{}, map[string]*skill.Skill{}, map[*skill.Skill]skill.Route{}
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
		if key := keys[skills[r]]; !r.calls[0].writes {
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
		for _, slot := range c.slots {
			names := slot.place == inPath && slices.Contains(r.variables, slot.nth) || idNames.In(slot.name) && slices.Contains(asked, identifier(slot.name, ""))
			if !names || len(slot.value) < minID {
				continue
			}
			if producer := owner[c.take.sourceOf(c, slot.value)]; producer != parent {
				join(skill.EdgeData, producer, s)
			}
		}
		for _, other := range c.neighbours() {
			if other.index > c.index {
				join(skill.EdgePrefetch, s, owner[other])
			}
		}
	}
	for _, s := range skills {
		s.Graph = graph.Edges(s)
	}
}

// sourceOf returns the latest earlier call whose response gave a value that it was not asked about.
func (t *take) sourceOf(c *call, value string) *call {
	for _, earlier := range slices.Backward(t.calls[max(0, c.index-maxLookBack):c.index]) {
		if earlier.mentions(value) && earlier.vocabulary()[strings.ToLower(value)] == (len(words.InText(value)) == 1) &&
			!slices.ContainsFunc(earlier.slots, func(s slot) bool { return s.value == value }) {
			return earlier
		}
	}
	return nil
}
