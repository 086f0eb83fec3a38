package incentives

import (
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
)

const intent = "Find goods in the chandlery by a word"

// A draft is a submission in the making.
type draft struct {
	skill.Skill
	terms api.PublishRequest
	// replaces submits the draft as a new version of the founder's skill.
	replaces bool
}

type edit func(*draft)

// draft is the founder's skill, after edits. It declares every real field.
func (s *site) draft(edits ...edit) *draft {
	d := &draft{terms: api.PublishRequest{Probe: map[string]string{"word": "rope"}}, Skill: skill.Skill{
		Format: skill.Format, Name: "find-goods", Description: intent, Site: s.Listener.Addr().String(),
		Inputs: []skill.Input{{Name: "word", Type: skill.TypeString, Required: true}},
		Steps: []skill.Step{
			{Method: http.MethodGet, Origin: s.URL, Path: "/goods", Query: []skill.Pair{{Name: "q", Value: "${input.word}"}}},
		},
		Outcome: skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON}, Fields: []skill.Field{
			{Path: "/at", Type: skill.TypeString}, {Path: "/items/*/maker", Type: skill.TypeString},
			{Path: "/items/*/name", Type: skill.TypeString},
			{Path: "/items/*/price", Type: skill.TypeNumber}, {Path: "/query/q", Type: skill.TypeString},
		}},
	}}
	for _, change := range edits {
		change(d)
	}
	d.ID = identity.Derive(&d.Skill)
	return d
}

func (d *draft) last() *skill.Step { return &d.Steps[len(d.Steps)-1] }

func asVersion(d *draft) { d.replaces = true }

func at(path string) edit { return func(d *draft) { d.last().Path = path } }

func constant(name, value string) edit {
	return func(d *draft) { d.last().Query = append(d.last().Query, skill.Pair{Name: name, Value: value}) }
}

// option adds an optional input that goes in the parameter of its name, with an example.
func option(name, example string) edit {
	return func(d *draft) {
		d.Inputs, d.terms.Probe[name] = append(d.Inputs, skill.Input{Name: name, Type: skill.TypeString}), example
		constant(name, "${input."+name+"}")(d)
	}
}

func required(name, example string) edit {
	return func(d *draft) {
		option(name, example)(d)
		d.Inputs[len(d.Inputs)-1].Required = true
	}
}

func field(path, kind string) edit {
	return func(d *draft) { d.Outcome.Fields = append(d.Outcome.Fields, skill.Field{Path: path, Type: kind}) }
}

func renamed(name string) edit {
	return func(d *draft) {
		d.Name, d.Description, d.Inputs[0].Name, d.Inputs[0].Description = "find-"+name, intent+", "+name, name, "The "+name
		d.last().Query[0].Value, d.terms.Probe = "${input."+name+"}", map[string]string{name: "rope"}
	}
}

// detour first fetches a value, and sends it in a parameter that the site ignores.
func detour(name string) edit {
	return func(d *draft) {
		constant(name, "${bind."+name+"}")(d)
		d.Steps = slices.Insert(d.Steps, 0, skill.Step{
			Method: http.MethodGet, Origin: d.last().Origin, Path: "/about",
			Bind: []skill.Binding{{Name: name, From: skill.Selector{In: skill.JSON, Path: "/shop"}}},
		})
	}
}
