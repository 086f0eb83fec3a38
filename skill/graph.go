package skill

import (
	"cmp"
	"slices"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/template"
)

// The kinds of Edge.
const (
	// EdgeParent leads from a list to one of its things.
	EdgeParent = "parent"
	// EdgePagination leads from a page to the next.
	EdgePagination = "pagination"
	// EdgeAuth leads from what gives a session or a token to what needs it.
	EdgeAuth = "auth"
	// EdgePrefetch joins what a page asks for together.
	EdgePrefetch = "prefetch"
	// EdgeData leads from a response to a request that takes a value from it.
	EdgeData = "data"
)

// An Edge relates two routes. An end is a route's Key, or the id of another skill.
type Edge struct {
	Kind string `yaml:"kind" json:"kind"`
	From string `yaml:"from" json:"from"`
	To   string `yaml:"to" json:"to"`
}

var tokenNames = words.NewSet("token csrf xsrf csrftoken csrfmiddlewaretoken sectok nonce authorization auth session key")

// Edges returns the edges of Graph with those that the steps imply, sorted.
func (s *Skill) Edges() []Edge {
	edges := slices.Clone(s.Graph)
	steps := s.Requests()
	opening := len(steps) - len(s.Steps)
	keys := make([]string, len(steps))
	for i, consumer := range steps {
		keys[i] = consumer.Route().Key()
		used, inPath := consumer.Uses(template.Bind), Step{Path: consumer.Path}.Uses(template.Bind)
		for j, producer := range steps[:i] {
			// The last sign-in step gives the session. A visit and a refresh each give a part of it.
			if i >= opening && j < opening && (j < len(s.Visit) || j >= len(s.Visit)+len(s.SignIn)-1) {
				edges = append(edges, Edge{EdgeAuth, keys[j], keys[i]})
			}
			for _, binding := range producer.Bind {
				kind := EdgeData
				if j < opening || tokenNames.In(binding.Name) {
					kind = EdgeAuth
				} else if binding.From.Rows != "" && slices.Contains(inPath, binding.Name) {
					kind = EdgeParent
				}
				if slices.Contains(used, binding.Name) {
					edges = append(edges, Edge{kind, keys[j], keys[i]})
				}
			}
		}
	}
	if s.Paging != nil {
		edges = append(edges, Edge{EdgePagination, keys[len(keys)-1], keys[len(keys)-1]})
	}
	slices.SortFunc(edges, func(a, b Edge) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
	return slices.Compact(edges)
}

func (v *validator) graph(edges []Edge) {
	v.require(len(edges) <= maxItems, "it has more than %d edges", maxItems)
	for _, edge := range edges {
		v.require(slices.Contains([]string{EdgeParent, EdgePagination, EdgeAuth, EdgePrefetch, EdgeData}, edge.Kind), "%.40q is not a kind of edge", edge.Kind)
		v.require(edge.From != "" && edge.To != "" && isText(edge.From+edge.To), "an edge needs two ends")
	}
}
