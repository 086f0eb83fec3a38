// Package travel turns a skill for one installation into the same skill for another.
//
// The result sends requests to the new installation alone. Secrets are looked up by the origin of the request that
// needs them, so none can follow a skill from its home.
package travel

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/graph"
)

// ErrTied means that a skill works only where it was learned.
var ErrTied = errors.New("the skill is tied to the site where it was learned")

// To returns a copy of s whose requests go to another installation. It keeps its id, and has another digest.
func To(s *skill.Skill, to Base) (*skill.Skill, error) {
	m := move{from: Home(s), to: to}
	if m.from == to {
		return s, nil
	}
	if err := Check(s); err != nil {
		return nil, err
	}
	moved := s.Clone()
	moved.Site, _ = skill.SiteOf(to.Origin) // A Base's origin is valid.
	if moved.Product != nil {
		moved.Product.Prefix = to.Prefix
	}
	moved.EachStep(m.step)
	if like := &moved.Outcome.Like; strings.HasPrefix(like.EndsAt, "/") {
		like.EndsAt = m.path(like.EndsAt)
	}
	moved.Graph = nil
	moved.Graph, moved.Local = graph.Edges(moved), m.local(s.Local)
	return moved, moved.Validate()
}

// Check returns an error that wraps ErrTied if s cannot go to another installation.
func Check(s *skill.Skill) error {
	home := Home(s)
	for _, step := range s.Requests() {
		if origin := skill.InASCII(step.Origin); origin != home.Origin || step.Hosted {
			return fmt.Errorf("%w: it calls %s, and nothing says what stands in for each elsewhere",
				ErrTied, strings.Join(s.Origins(), " and "))
		}
		if _, ok := home.below(step.Path); !ok {
			return fmt.Errorf("%w: one of its requests is outside %s", ErrTied, home)
		}
	}
	return nil
}

type move struct{ from, to Base }

func (m move) step(step *skill.Step) {
	step.Origin, step.Path = m.to.Origin, m.path(step.Path)
	lists := [][]skill.Pair{step.Query, step.Headers}
	if step.Body != nil {
		step.Body.Text, lists = m.addressesIn(step.Body.Text), append(lists, step.Body.Fields)
	}
	for _, pairs := range lists {
		for i, pair := range pairs {
			if pair.Value == m.from.Origin {
				pairs[i].Value = m.to.Origin
			} else {
				pairs[i].Value = m.addressesIn(pair.Value)
			}
		}
	}
}

func (m move) path(path string) string {
	rest, ok := m.from.below(path)
	switch {
	case !ok:
		return path
	case m.to.Prefix+rest == "":
		return "/"
	}
	return m.to.Prefix + rest
}

// addressesIn replaces the home's own address where a request sends it as a value, as in a Referer.
func (m move) addressesIn(text string) string {
	return strings.ReplaceAll(text, m.from.String()+"/", m.to.String()+"/")
}

// local keeps what is known of the skill, and drops what is known only of its home.
func (m move) local(local skill.Local) skill.Local {
	local.Proof, local.Exact, local.Recorded = skill.ReadProof{}, nil, nil
	local.Witnesses = slices.Clone(local.Witnesses)
	for i, witness := range local.Witnesses {
		local.Witnesses[i].URL = m.addressesIn(witness.URL)
	}
	local.Witnesses = slices.DeleteFunc(local.Witnesses, func(w skill.Witness) bool {
		return !strings.HasPrefix(w.URL, m.to.Origin+"/")
	})
	return local
}
