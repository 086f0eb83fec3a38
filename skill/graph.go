package skill

import (
	"slices"
)

// The kinds of Edge.
const (
	// EdgeParent leads from a list to one of its records.
	EdgeParent = "parent"
	// EdgePagination leads from a page to the next.
	EdgePagination = "pagination"
	// EdgeAuth leads from a route that gives a session or a token to a route that needs it.
	EdgeAuth = "auth"
	// EdgePrefetch joins routes that one page requests together.
	EdgePrefetch = "prefetch"
	// EdgeData leads from a response to a request that takes a value from it.
	EdgeData = "data"
)

var edgeKinds = []string{EdgeParent, EdgePagination, EdgeAuth, EdgePrefetch, EdgeData}

// An Edge relates two routes. An end is a route's Key, or the id of another skill.
type Edge struct {
	Kind string `yaml:"kind" json:"kind"`
	From string `yaml:"from" json:"from"`
	To   string `yaml:"to" json:"to"`
}

func (v *validator) graph(edges []Edge) {
	v.require(len(edges) <= maxItems, "it has more than %d edges", maxItems)
	for _, edge := range edges {
		v.require(slices.Contains(edgeKinds, edge.Kind), "%.40q is not a kind of edge", edge.Kind)
		v.require(edge.From != "" && edge.To != "" && isText(edge.From+edge.To), "an edge needs two ends")
	}
}
