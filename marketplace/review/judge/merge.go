package judge

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
	"github.com/wayfare-market/wayfare/verify"
)

// merge returns next, with the guards, errors and optional parameters that current has on the routes that they share.
// Two contributors who each found something thus both keep it. The two skills' inputs must already have the same names.
func merge(current, next *skill.Skill) *skill.Skill {
	m, old := next.Clone(), current.Clone()
	if len(old.Visit) == 0 && len(m.Steps) == len(old.Steps) && sameOutcomeRoute(old, m) && !usesCookie(m) {
		m.Visit = nil
	}
	var sent []string
	for i := range m.Steps {
		step := &m.Steps[i]
		if at := slices.IndexFunc(old.Steps, func(s skill.Step) bool { return s.Route().Key() == step.Route().Key() }); at >= 0 {
			step.Guards = union(old.Steps[at].Guards, step.Guards)
			// A recording in which the job happened to be quick must not take the waiting away.
			if step.Poll == nil && step.Receive == nil {
				step.Poll = old.Steps[at].Poll
			}
			copyParameters(step, &old.Steps[at], func(name string) bool {
				return !slices.ContainsFunc(required(old), func(in skill.Input) bool { return in.Name == name })
			})
		}
		sent = append(sent, step.Uses(template.Input)...)
	}
	for _, in := range old.Inputs {
		// Callers rely on an input's type and default, so the current declaration wins.
		if at := slices.IndexFunc(m.Inputs, func(other skill.Input) bool { return other.Name == in.Name }); at >= 0 {
			m.Inputs[at] = in
		} else if slices.Contains(sent, in.Name) {
			m.Inputs = append(m.Inputs, in)
		}
	}
	if sameOutcomeRoute(old, m) {
		m.Outcome.Echoes = union(old.Outcome.Echoes, m.Outcome.Echoes)
		keepAnswer(&m.Outcome, old.Outcome)
		if old.Paging != nil {
			m.Paging = old.Paging
		}
	}
	return m
}

// keepAnswer keeps the names that callers read, and the checks that they rely on, if the same rows are read.
func keepAnswer(next *skill.Outcome, current skill.Outcome) {
	if next.As != current.As || next.From.Rows != current.From.Rows {
		return
	}
	added := slices.DeleteFunc(next.Parts, func(part skill.Part) bool {
		return slices.ContainsFunc(current.Parts, func(old skill.Part) bool {
			return old.Name == part.Name || old.Label == part.Label && old.At == part.At && old.Attr == part.Attr
		})
	})
	next.Parts = slices.Concat(current.Parts, added)
	next.Parts = next.Parts[:min(len(next.Parts), skill.MaxParts)]
	if !current.Like.IsZero() {
		next.Like = current.Like
	}
}

// extend returns current with next's new inputs, errors and paging, and nothing else of next's. It is how a wallet
// other than the publisher adds to a working skill: no probe could show that a changed constant or guard is harmless
// for every input.
func extend(current, next *skill.Skill) *skill.Skill {
	m, other := current.Clone(), next.Clone()
	isNew := func(name string) bool { return !hasInput(current, name) }
	var sent []string
	for i := range m.Steps {
		step, theirs := &m.Steps[i], &other.Steps[i]
		copyParameters(step, theirs, isNew)
		sameKindOfBody := step.Body != nil && theirs.Body != nil && step.Body.Kind == theirs.Body.Kind
		if sameKindOfBody && slices.ContainsFunc(inputsIn(theirs.Body.Text), isNew) {
			step.Body.Text = theirs.Body.Text
		}
		sent = append(sent, step.Uses(template.Input)...)
	}
	for _, in := range other.Inputs {
		if isNew(in.Name) && slices.Contains(sent, in.Name) {
			m.Inputs = append(m.Inputs, in)
		}
	}
	m.Paging = cmp.Or(m.Paging, other.Paging)
	return m
}

// copyParameters gives step the error shapes of other, and each parameter of other whose inputs are all wanted.
func copyParameters(step, other *skill.Step, wanted func(input string) bool) {
	step.Errors = union(step.Errors, other.Errors)
	ours, theirs := pairsOf(step), pairsOf(other)
	for place := range min(len(ours), len(theirs)) {
		for _, pair := range *theirs[place] {
			names := inputsIn(pair.Value)
			if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !wanted(name) }) {
				continue
			}
			pairs := ours[place]
			if at := slices.IndexFunc(*pairs, func(p skill.Pair) bool { return p.Name == pair.Name }); at < 0 {
				*pairs = append(*pairs, pair)
			} else if len(template.Refs((*pairs)[at].Value)) == 0 {
				(*pairs)[at] = pair
			}
		}
	}
}

// pairsOf returns a step's query, its headers and, if it sends a form, the fields.
func pairsOf(step *skill.Step) []*[]skill.Pair {
	if step.Body != nil && step.Body.Text == "" {
		return []*[]skill.Pair{&step.Query, &step.Headers, &step.Body.Fields}
	}
	return []*[]skill.Pair{&step.Query, &step.Headers}
}

func usesCookie(s *skill.Skill) bool {
	return slices.ContainsFunc(s.Steps, func(step skill.Step) bool { return len(step.Uses(template.Cookie)) > 0 })
}

func union[T any](first, second []T) []T {
	all := slices.Clone(first)
	for _, item := range second {
		if !slices.ContainsFunc(all, func(other T) bool { return reflect.DeepEqual(item, other) }) {
			all = append(all, item)
		}
	}
	return all
}

func withID(s *skill.Skill, id string) *skill.Skill {
	copied := *s
	copied.ID = id
	return &copied
}

// withoutFields drops the fields that a real answer did not bear out.
func withoutFields(s *skill.Skill, unfounded []verify.Change) *skill.Skill {
	s = s.Clone()
	s.Outcome.Fields = slices.DeleteFunc(s.Outcome.Fields, func(f skill.Field) bool {
		return slices.ContainsFunc(unfounded, func(c verify.Change) bool { return c.Path == f.Path && c.Was == f.Type })
	})
	return s
}

func sameOutcomeRoute(a, b *skill.Skill) bool {
	return a.Steps[len(a.Steps)-1].Route().Key() == b.Steps[len(b.Steps)-1].Route().Key()
}

func routeKeys(s *skill.Skill) []string {
	keys := make([]string, len(s.Steps))
	for i, step := range s.Steps {
		keys[i] = step.Route().Key()
	}
	return keys
}
