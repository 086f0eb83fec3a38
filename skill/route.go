package skill

import (
	"cmp"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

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

// A Fact is one line about what goes over the wire. Renaming and reordering change none.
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
// A visit is none, since a run may never need it.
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
	for _, p := range s.parameters() {
		switch text := p.name + p.value; {
		case usesScope(text, template.Vault), usesScope(text, template.Cookie):
			facts = append(facts, fact(FactAuth, p.line()))
		case usesScope(text, template.Bind):
			facts = append(facts, fact(FactBinding, p.line()))
		case usesScope(text, template.Input):
			facts = append(facts, fact(FactParameter, p.place+" "+anonymous(p.name)))
		}
	}
	for _, shape := range s.Errors {
		var fields []string
		for _, field := range shape.Fields {
			fields = append(fields, field.Path)
		}
		facts = append(facts, fact(FactError, strconv.Itoa(shape.Status)+" "+strings.Join(sortedSet(fields), " ")))
	}
	return facts
}

// A parameter is one named template of a request.
type parameter struct{ place, name, value string }

func (p parameter) line() string {
	return p.place + " " + anonymous(p.name) + "=" + anonymous(p.value)
}

func (s Step) parameters() []parameter {
	var all []parameter
	for i, segment := range strings.Split(s.Path, "/")[1:] {
		all = append(all, parameter{"path", strconv.Itoa(i + 1), segment})
	}
	for _, pair := range s.Query {
		all = append(all, parameter{"query", pair.Name, pair.Value})
	}
	for _, pair := range s.Headers {
		all = append(all, parameter{"header", strings.ToLower(pair.Name), pair.Value})
	}
	if s.Body == nil {
		return all
	}
	for _, pair := range s.Body.Fields {
		all = append(all, parameter{"body", pair.Name, pair.Value})
	}
	if s.Body.Kind == JSON {
		leaves, _ := jsonParameters(s.Body.Text) // Validate refuses a body that fails here.
		return append(all, leaves...)
	}
	if s.Body.Text != "" {
		all = append(all, parameter{"body", "", s.Body.Text})
	}
	return all
}

// jsonParameters returns the leaves of a JSON template. It fails unless every
// placeholder is inside a string or is bare, so no value can change the structure.
func jsonParameters(text string) ([]parameter, error) {
	quoted := quoteBare(text)
	var tree any
	if err := json.Unmarshal([]byte(quoted), &tree); err != nil {
		return nil, fmt.Errorf("the body is not JSON: %w", err)
	}
	if !jsontext.Value(quoted).IsValid() {
		// Servers differ in which of the two they read, so one could hide the other.
		return nil, errors.New("the body is not JSON with distinct keys")
	}
	var leaves []parameter
	var walk func(path string, node any, depth int) bool
	walk = func(path string, node any, depth int) bool {
		ok := depth <= maxDepth
		switch node := node.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(node)) {
				ok = ok && len(key) <= maxName && walk(path+"/"+key, node[key], depth+1)
			}
		case []any:
			for _, item := range node {
				ok = ok && walk(path+"/*", item, depth+1)
			}
		default:
			leaves = append(leaves, parameter{"body", path, fmt.Sprint(node)})
		}
		return ok && len(leaves) <= maxItems
	}
	if !walk("", tree, 0) {
		return nil, fmt.Errorf("the body is past the limit of %d levels, %d values or %d bytes in a key", maxDepth, maxItems, maxName)
	}
	return leaves, nil
}
