package skill

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/template"
)

// The kinds of Fact.
const (
	FactRoute     = "route"
	FactParameter = "parameter"
	FactAuth      = "auth"
	FactBinding   = "binding"
	FactError     = "error"
	FactField     = "field"
)

// A Fact is one line about what a route sends or returns. Renaming inputs or reordering parameters changes no fact.
type Fact struct {
	Kind string `json:"kind"`
	Line string `json:"line"`
}

// A Route is one kind of request that a site answers.
type Route struct {
	Origin string `json:"origin"`
	Method string `json:"method"`
	// Path has {} for each variable.
	Path      string `json:"path"`
	Operation string `json:"operation,omitempty"`
	// Facts are sorted by line. Each line starts with its kind.
	Facts []Fact `json:"facts,omitempty"`
}

// Key is the same for this route in every skill and version.
func (r Route) Key() string {
	return strings.TrimSpace(r.Method + " " + r.Origin + r.Path + " " + r.Operation)
}

// Routes returns the skill's distinct routes, in the order of their first use.
// The steps of Visit are left out, since a run may never send them.
func (s *Skill) Routes() []Route {
	var routes []Route
	steps := slices.Concat(s.SignIn, s.Refresh, s.Steps)
	for i, step := range steps {
		route := step.Route()
		at := slices.IndexFunc(routes, func(r Route) bool { return r.Key() == route.Key() })
		if at < 0 {
			at, routes = len(routes), append(routes, route)
		}
		facts := step.facts()
		if i >= len(steps)-len(s.Steps) && (len(s.SignIn) > 0 || s.UsesSavedCookies()) {
			facts = append(facts, fact(FactAuth, "session"))
		}
		if i == len(steps)-1 {
			for _, field := range s.Outcome.Fields {
				facts = append(facts, fact(FactField, field.Path+" "+field.Type))
			}
		}
		facts = append(facts, routes[at].Facts...)
		slices.SortFunc(facts, func(a, b Fact) int { return cmp.Compare(a.Line, b.Line) })
		routes[at].Facts = slices.Compact(facts)
	}
	return routes
}

func fact(kind, text string) Fact {
	return Fact{Kind: kind, Line: kind + " " + strings.Join(strings.Fields(text), " ")}
}

// Route returns the kind of request that the step is, without its facts.
func (s Step) Route() Route {
	path := template.Rewrite(s.Path, func(template.Ref) string { return "{}" })
	return Route{Origin: s.Origin, Method: s.Method, Path: path, Operation: s.Operation()}
}

func (s Step) facts() []Fact {
	facts := []Fact{fact(FactRoute, s.Route().Key())}
	for _, p := range s.Parameters() {
		switch text := p.Name + p.Value; {
		case template.Uses(text, template.Vault), template.Uses(text, template.Cookie):
			facts = append(facts, fact(FactAuth, p.Line()))
		case template.Uses(text, template.Bind):
			facts = append(facts, fact(FactBinding, p.Line()))
		case template.Uses(text, template.Input):
			facts = append(facts, fact(FactParameter, string(p.Place)+" "+template.Anonymous(p.Name)))
		}
	}
	if s.Poll != nil {
		facts = append(facts, fact(FactBinding, "polled until done"))
	}
	if s.Receive != nil {
		facts = append(facts, fact(FactBinding, "received over "+s.Receive.Over))
	}
	for _, shape := range s.Errors {
		var fields []string
		for _, field := range shape.Fields {
			fields = append(fields, field.Path)
		}
		facts = append(facts, fact(FactError, strconv.Itoa(shape.Status)+" "+strings.Join(words.SortedSet(fields), " ")))
	}
	return facts
}
