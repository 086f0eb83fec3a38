package readback

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
	"github.com/wayfare-market/wayfare/skill/travel"
)

// PageReader returns a skill that signs in as s does and gives the text of one page below home, with its inputs.
func PageReader(
	s *skill.Skill, home travel.Base, page string, probe map[string]string, values *Values,
) (*skill.Skill, map[string]string, error) {
	path, query, _ := strings.Cut(page, "?")
	parts := map[string]string{"?": path}
	for name, list := range urlValues(query) {
		parts["="+name] = list[0]
	}
	parts, err := values.Fill(parts)
	if err != nil {
		return nil, nil, err
	}
	step := skill.Step{
		Method: http.MethodGet, Origin: home.Origin, Headers: loginHeaders(s),
		Path: template.Literal(home.Prefix + (&url.URL{Path: template.Unescape(parts["?"])}).EscapedPath()),
	}
	for _, key := range slices.Sorted(maps.Keys(parts)) {
		if name, inQuery := strings.CutPrefix(key, "="); inQuery {
			step.Query = append(step.Query, skill.Pair{Name: template.Literal(name), Value: template.Literal(parts[key])})
		}
	}
	reader := &skill.Skill{
		Format: s.Format, ID: s.ID, Name: "read-back", Description: "Show a page", Site: s.Site,
		Visit: s.Visit, SignIn: s.SignIn, Steps: []skill.Step{step},
		Outcome: skill.Outcome{As: skill.AsPage, From: skill.Selector{In: skill.HTML}},
	}
	inputs := map[string]string{}
	for _, in := range s.Inputs {
		if slices.ContainsFunc(reader.Requests(), func(step skill.Step) bool { return slices.Contains(step.Uses(template.Input), in.Name) }) {
			reader.Inputs = append(reader.Inputs, in)
			if value, given := probe[in.Name]; given {
				inputs[in.Name] = value
			}
		}
	}
	inputs, err = values.Fill(inputs)
	return reader, inputs, err
}

func urlValues(query string) url.Values {
	values, _ := url.ParseQuery(query) // A malformed pair is left out, as a server would.
	return values
}

// loginHeaders returns the headers by which the steps of s show who is signed in, such as a bearer token.
func loginHeaders(s *skill.Skill) (headers []skill.Pair) {
	var bound []string
	for _, step := range slices.Concat(s.Visit, s.SignIn) {
		for _, binding := range step.Bind {
			bound = append(bound, binding.Name)
		}
	}
	fromLogin := func(ref template.Ref) bool {
		return ref.Scope == template.Vault || ref.Scope == template.Bind && slices.Contains(bound, ref.Name)
	}
	for _, header := range s.Steps[len(s.Steps)-1].Headers {
		refs := template.Refs(header.Name + header.Value)
		if len(refs) > 0 && !slices.ContainsFunc(refs, func(ref template.Ref) bool { return !fromLogin(ref) }) {
			headers = append(headers, header)
		}
	}
	return headers
}
