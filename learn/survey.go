package learn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// maxSamples is how many calls of one route are compared.
const maxSamples = 16

// A route is the calls that share a method, a path shape and an operation.
type route struct {
	calls     []*call
	variables []int
}

// survey makes a skill of each data route. A route that no skill can hold is
// left out, unless that leaves none.
func survey(takes []*take, intent string, all accesses) ([]*skill.Skill, error) {
	routes := dataRoutes(takes)
	wanted := words.NewSet(intent)
	if intent != "" {
		slices.Reverse(routes)
		slices.SortStableFunc(routes, func(a, b *route) int { return cmp.Compare(b.fit(wanted), a.fit(wanted)) })
	}
	var skills []*skill.Skill
	learned := map[*route]*skill.Skill{}
	var refusal error
	for _, r := range routes {
		s, err := r.learn(intent, all)
		if err != nil {
			refusal = cmp.Or(refusal, err)
			continue
		}
		skills, learned[r], intent = append(skills, s), s, ""
	}
	if len(skills) == 0 {
		return nil, cmp.Or[error](refusal, refuse(CodeNoData, "no API requests were found; to learn from pages, give examples of what was typed and shown"))
	}
	relate(routes, learned)
	return skills, nil
}

// fit is how much of an intent the route's path, parameters and fields name.
func (r *route) fit(intent words.Set) float64 {
	c := r.calls[0]
	text := c.operation
	for _, s := range c.slots {
		text += " " + s.name
	}
	text += " " + c.segments()[len(c.segments())-1].value
	named := words.Set{}
	for _, word := range words.Of(text) {
		named[word], named[word+"s"], named[strings.TrimSuffix(word, "s")] = true, true, true
	}
	return share(intent, named)
}

func (r *route) learn(intent string, all accesses) (*skill.Skill, error) {
	// The model is the call that shows most: a whole body, then the most parameters.
	fullness := func(c *call) int {
		if format := c.doc.Format(); format == skill.JSON || format == skill.XML {
			return 1<<20 + len(c.slots)
		}
		return len(c.slots)
	}
	slices.SortStableFunc(r.calls, func(a, b *call) int { return fullness(b) - fullness(a) })
	p := newPlan(r.calls[:min(len(r.calls), maxSamples)])
	p.surveying, p.variables = true, r.variables
	p.build(p.outcome)
	p.result = p.outcome.withChecks(wholeResponse(p.outcome[0]), p.writes())
	return p.finish(intent, all)
}

func (c *call) isData() bool {
	format := c.doc.Format()
	if l := c.take.login; (l != nil && l.call == c) || format == skill.HTML {
		return false
	}
	return format != skill.Text || c.kind == "xhr" || c.kind == "fetch" || strings.Contains(c.doc.MediaType(), "json") || c.writes
}

func dataRoutes(takes []*take) []*route {
	var calls []*call
	for _, t := range takes {
		for _, c := range t.calls {
			if c.isData() {
				calls = append(calls, c)
			}
		}
	}
	// A word in a path is a variable if the response repeats it, and a sibling's response repeats another.
	echoed := map[string]words.Set{}
	for _, c := range calls {
		for _, s := range c.segments() {
			if key := c.routeKey(append(c.idSegments(), s.nth)); echoes(c.doc, s) != "" {
				if echoed[key] == nil {
					echoed[key] = words.Set{}
				}
				echoed[key][s.value] = true
			}
		}
	}
	var routes []*route
	byKey := map[string]*route{}
	for _, c := range calls {
		variables := c.idSegments()
		for _, s := range c.segments() {
			field := echoes(c.doc, s)
			names := idNames.In(field) || field == "slug" || field+"s" == s.name
			if field != "" && (names || len(echoed[c.routeKey(append(c.idSegments(), s.nth))]) > 1) {
				variables = append(variables, s.nth)
			}
		}
		key := c.routeKey(variables)
		if byKey[key] == nil {
			byKey[key] = &route{variables: variables}
			routes = append(routes, byKey[key])
		}
		byKey[key].calls = append(byKey[key].calls, c)
	}
	return routes
}

func (c *call) idSegments() []int {
	var positions []int
	for _, s := range c.segments() {
		if isVersion := s.name == "api" && len(s.value) <= 2; isID(s.value) && !isVersion {
			positions = append(positions, s.nth)
		}
	}
	return positions
}

func (c *call) routeKey(variables []int) string {
	key := c.method + " " + c.origin + " " + c.operation + " "
	for _, s := range c.segments() {
		if slices.Contains(variables, s.nth) {
			s.value = "\x00"
		}
		key += "/" + s.value
	}
	return key
}

// echoes returns the first top-level field of the response whose value is the segment.
func echoes(doc *extract.Doc, segment slot) string {
	root, _ := doc.Data(skill.JSON)
	members, _ := root.(map[string]any)
	first := ""
	for key, member := range members {
		if text, _ := extract.Scalar(member); text != "" && text == segment.value && (first == "" || key < first) {
			first = key
		}
	}
	return first
}
