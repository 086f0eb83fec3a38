// Package graph works out how a skill's routes depend on one another.
//
// The edges only describe a skill. They change nothing that it sends, and its id does not depend on them.
package graph

import (
	"cmp"
	"slices"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// Edges returns the edges of the skill's Graph together with those that its steps imply, sorted.
func Edges(s *skill.Skill) []skill.Edge {
	edges := slices.Clone(s.Graph)
	steps := s.Requests()
	firstMain := len(steps) - len(s.Steps)
	keys := make([]string, len(steps))
	for i, consumer := range steps {
		keys[i] = consumer.Route().Key()
		used, inPath := consumer.Uses(template.Bind), skill.Step{Path: consumer.Path}.Uses(template.Bind)
		for j, producer := range steps[:i] {
			// The last sign-in step gives the session. The steps of Visit and Refresh each give a part of it.
			givesSession := j < firstMain && (j < len(s.Visit) || j >= len(s.Visit)+len(s.SignIn)-1)
			if i >= firstMain && givesSession {
				edges = append(edges, skill.Edge{Kind: skill.EdgeAuth, From: keys[j], To: keys[i]})
			}
			for _, binding := range producer.Bind {
				kind := skill.EdgeData
				if j < firstMain || sensitive.IsTokenName(binding.Name) || slices.Contains(words.Of(binding.Name), "key") {
					kind = skill.EdgeAuth
				} else if binding.From.Rows != "" && slices.Contains(inPath, binding.Name) {
					kind = skill.EdgeParent
				}
				if slices.Contains(used, binding.Name) {
					edges = append(edges, skill.Edge{Kind: kind, From: keys[j], To: keys[i]})
				}
			}
		}
	}
	if s.Paging != nil {
		edges = append(edges, skill.Edge{Kind: skill.EdgePagination, From: keys[len(keys)-1], To: keys[len(keys)-1]})
	}
	slices.SortFunc(edges, func(a, b skill.Edge) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
	return slices.Compact(edges)
}
