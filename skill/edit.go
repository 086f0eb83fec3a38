package skill

import (
	"cmp"
	"encoding/json"

	"github.com/wayfare-market/wayfare/skill/template"
)

// Clone returns a deep copy of the skill, without Local.
func (s *Skill) Clone() *Skill {
	encoded, _ := json.Marshal(s) // Strings, numbers and lists always encode.
	var copied Skill
	_ = json.Unmarshal(encoded, &copied)
	return &copied
}

// EachStep calls edit with each of the skill's Requests, which it may change in place.
func (s *Skill) EachStep(edit func(*Step)) {
	for _, steps := range [][]Step{s.Visit, s.SignIn, s.Refresh, s.Steps} {
		for i := range steps {
			edit(&steps[i])
		}
	}
}

// Rename changes the names of inputs and bindings in place, wherever the skill defines or uses them.
// All names change at once, so two can be swapped. Descriptions are left as they are.
func (s *Skill) Rename(to map[string]string) {
	rename := func(name *string) { *name = cmp.Or(to[*name], *name) }
	repoint := func(from template.Source) template.Source {
		if from.Scope == template.Input || from.Scope == template.Bind {
			rename(&from.Name)
		}
		return from
	}
	s.EachStep(func(step *Step) {
		step.Repoint(repoint)
		for _, condition := range step.Conditions() {
			condition.Equals = template.Repoint(condition.Equals, repoint)
		}
		for i := range step.Guards {
			step.Guards[i].repoint(repoint)
		}
		for i := range step.Bind {
			rename(&step.Bind[i].Name)
			step.Bind[i].From.repoint(repoint)
		}
	})
	s.Outcome.From.repoint(repoint)
	for i := range s.Inputs {
		rename(&s.Inputs[i].Name)
	}
	o := s.Outcome
	for _, names := range [][]string{s.Unexplained, o.Echoes, o.Shows, o.Like.Headed, o.Like.Searched, o.Like.FallsBack} {
		for i := range names {
			rename(&names[i])
		}
	}
	for i := range o.Like.Keys {
		rename(&o.Like.Keys[i].Input)
	}
	if p := s.Paging; p != nil {
		rename(&p.Input)
		rename(&p.Size)
		if p.Next != nil {
			p.Next.repoint(repoint)
		}
	}
}

// Repoint changes, in place, where each placeholder in the step's request takes its value from.
func (s *Step) Repoint(to func(template.Source) template.Source) {
	s.Path = template.Repoint(s.Path, to)
	lists := [][]Pair{s.Query, s.Headers}
	if s.Body != nil {
		s.Body.Text, lists = template.Repoint(s.Body.Text, to), append(lists, s.Body.Fields)
		s.Body.Amends, s.Body.At = template.Repoint(s.Body.Amends, to), template.Repoint(s.Body.At, to)
	}
	for _, pairs := range lists {
		for i, pair := range pairs {
			pairs[i].Name, pairs[i].Value = template.Repoint(pair.Name, to), template.Repoint(pair.Value, to)
		}
	}
}

func (sel *Selector) repoint(to func(template.Source) template.Source) {
	for i, match := range sel.Where {
		sel.Where[i].Value = template.Repoint(match.Value, to)
	}
}
