package notesite

import (
	"net/http"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/skill/template"
)

// Pairs returns pairs from names and values in turn.
func Pairs(namesAndValues ...string) (pairs []skill.Pair) {
	for i := 0; i+1 < len(namesAndValues); i += 2 {
		pairs = append(pairs, skill.Pair{Name: namesAndValues[i], Value: namesAndValues[i+1]})
	}
	return pairs
}

// Get is a step with a query.
func (s *Site) Get(path string, query ...string) skill.Step {
	return skill.Step{Method: http.MethodGet, Origin: s.URL, Path: path, Query: Pairs(query...)}
}

// Post is a step with a form.
func (s *Site) Post(path string, fields ...string) skill.Step {
	return skill.Step{Method: http.MethodPost, Origin: s.URL, Path: path, Body: &skill.Body{Kind: skill.Form, Fields: Pairs(fields...)}}
}

// SignIn is the step that signs in as the page's form does, with any further fields.
func (s *Site) SignIn(more ...string) skill.Step {
	return s.Post("/login", append([]string{"do", "login", "user", "${vault.username}", "pass", "${vault.password}"}, more...)...)
}

// Skill returns a skill that signs in and takes the steps. Its inputs are those that the steps use.
func (s *Site) Skill(description string, steps ...skill.Step) *skill.Skill {
	made := &skill.Skill{
		Format: skill.Format, Name: "jotter", Description: description, Site: s.Listener.Addr().String(),
		SignIn: []skill.Step{s.SignIn()}, Steps: steps,
		Outcome: skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON}, Fields: []skill.Field{
			{Path: "/title", Type: skill.TypeString},
		}},
	}
	if steps[len(steps)-1].Method == http.MethodGet {
		made.Outcome.Fields[0].Path = "/*/title"
	}
	for _, step := range steps {
		for _, name := range step.Uses(template.Input) {
			made.Inputs = append(made.Inputs, skill.Input{Name: name, Type: skill.TypeString, Required: true})
		}
	}
	made.ID = identity.Derive(made)
	return made
}

// FindNotes returns the skill that searches the account's notes for the input word.
func (s *Site) FindNotes() *skill.Skill {
	return s.Skill("Find my notes by a word", s.Get(s.Find, "q", "${input.word}"))
}

// AddNote returns the skill that makes a note with the input title.
func (s *Site) AddNote() *skill.Skill {
	return s.Skill("Add a note", s.Post(s.Create, "title", "${input.title}"))
}
