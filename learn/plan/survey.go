package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/answer"
	"github.com/wayfare-market/wayfare/learn/classify"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// maxSamples is how many calls of one route are compared.
const maxSamples = 16

// A route is the calls that share a method, a path shape and an operation.
type route struct {
	calls     []*decode.Call
	variables []int
}

// Survey makes a skill of each data route. A route that no skill can hold is
// left out, unless that leaves none.
func Survey(examples []*decode.Example, intent string, all classify.Accesses) ([]*skill.Skill, error) {
	routes := dataRoutes(examples)
	wanted := words.NewSet(intent)
	if intent != "" {
		slices.Reverse(routes)
		slices.SortStableFunc(routes, func(a, b *route) int { return cmp.Compare(b.fit(wanted), a.fit(wanted)) })
	}
	var skills []*skill.Skill
	learned := map[*route]*skill.Skill{}
	var firstErr error
	for _, r := range routes {
		s, err := r.learn(intent, all)
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		skills, learned[r], intent = append(skills, s), s, ""
	}
	if len(skills) == 0 {
		return nil, cmp.Or[error](
			firstErr,
			refusal.New(refusal.CodeNoData, "no API requests were found; to learn from pages, give examples of what was typed and shown"),
		)
	}
	relate(routes, learned)
	return skills, nil
}

// fit is how much of an intent the route's path, parameters and fields name.
func (r *route) fit(intent words.Set) float64 {
	c := r.calls[0]
	text := c.Operation
	for _, s := range c.Slots {
		text += " " + s.Name
	}
	text += " " + c.Segments()[len(c.Segments())-1].Value
	named := words.Set{}
	for _, word := range words.Of(text) {
		named[word], named[word+"s"], named[strings.TrimSuffix(word, "s")] = true, true, true
	}
	return answer.Share(intent, named)
}

func (r *route) learn(intent string, all classify.Accesses) (*skill.Skill, error) {
	// The skill is learned from the call that shows most: one with a complete body, and then the one with the most
	// parameters.
	fullness := func(c *decode.Call) int {
		if format := c.Doc.Format(); format == skill.JSON || format == skill.XML {
			return 1<<20 + len(c.Slots)
		}
		return len(c.Slots)
	}
	slices.SortStableFunc(r.calls, func(a, b *decode.Call) int { return fullness(b) - fullness(a) })
	p := newPlan(r.calls[:min(len(r.calls), maxSamples)])
	p.Surveying, p.Variables = true, r.variables
	p.build(p.Outcome)
	p.result = answer.WithChecks(p.Outcome, answer.WholeResponse(p.Outcome[0]), p.writes())
	return p.finish(intent, all)
}

func isData(c *decode.Call) bool {
	format := c.Doc.Format()
	if l := c.Example.Login; (l != nil && l.Call == c) || format == skill.HTML {
		return false
	}
	return format != skill.Text || c.Kind == "xhr" || c.Kind == "fetch" || strings.Contains(c.Doc.MediaType(), "json") || c.Writes
}

func dataRoutes(examples []*decode.Example) []*route {
	var calls []*decode.Call
	for _, t := range examples {
		for _, c := range t.Calls {
			if isData(c) {
				calls = append(calls, c)
			}
		}
	}
	// A word in a path is a variable if the response repeats it, and a sibling's response repeats another.
	echoed := map[string]words.Set{}
	for _, c := range calls {
		for _, s := range c.Segments() {
			if key := c.RouteKey(append(c.IDSegments(), s.Nth)); echoes(c.Doc, s) != "" {
				if echoed[key] == nil {
					echoed[key] = words.Set{}
				}
				echoed[key][s.Value] = true
			}
		}
	}
	var routes []*route
	byKey := map[string]*route{}
	for _, c := range calls {
		variables := c.IDSegments()
		for _, s := range c.Segments() {
			field := echoes(c.Doc, s)
			names := decode.IDNames.In(field) || field == "slug" || field+"s" == s.Name
			if field != "" && (names || len(echoed[c.RouteKey(append(c.IDSegments(), s.Nth))]) > 1) {
				variables = append(variables, s.Nth)
			}
		}
		key := c.RouteKey(variables)
		if byKey[key] == nil {
			byKey[key] = &route{variables: variables}
			routes = append(routes, byKey[key])
		}
		byKey[key].calls = append(byKey[key].calls, c)
	}
	return routes
}

// echoes returns the first top-level field of the response whose value is the segment.
func echoes(doc *extract.Doc, segment decode.Slot) string {
	root, _ := doc.Data(skill.JSON)
	members, _ := root.(map[string]any)
	first := ""
	for key, member := range members {
		if text, _ := extract.Scalar(member); text != "" && text == segment.Value && (first == "" || key < first) {
			first = key
		}
	}
	return first
}
