package purge

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A value is text that a skill's author put in it, and that could be private.
type value struct {
	// place says where the text is in the skill, without quoting it.
	place, text string
	// prose is set for text that describes the skill, and is not sent to the site.
	prose bool
}

// minDistinctiveBytes is the length from which the same text in two different places is unlikely to be a coincidence.
const minDistinctiveBytes = 4

// key is equal for two values that count as the same. A short text, such as 1 or en, must also be in the same place.
func (v value) key() string {
	if len(v.text) < minDistinctiveBytes {
		return v.place + "=" + v.text
	}
	return v.text
}

// routineHeaders have the same values in most skills.
var routineHeaders = []string{"accept", "accept-language", "content-type", "origin", "user-agent", "x-requested-with"}

type values []value

func valuesOf(s *skill.Skill, probes []map[string]string) values {
	all := values{{place: "the description", text: s.Description, prose: true}}
	for _, in := range s.Inputs {
		all.add("the default of "+in.Name, template.Literal(in.Default))
		all = append(all, value{place: "the description of " + in.Name, text: in.Description, prose: true})
	}
	for _, step := range s.Requests() {
		all.addStep(step)
	}
	if s.Product != nil {
		for _, text := range append([]string{s.Product.Name}, s.Product.Marks...) {
			all = append(all, value{place: "the fingerprint", text: text, prose: true})
		}
	}
	all.addMatches(s.Outcome.From)
	for _, part := range s.Outcome.Parts {
		all.add("the label of "+part.Name, template.Literal(part.Label))
	}
	// A merge carries these into later versions.
	for _, marker := range s.Outcome.Like.Markers {
		all.add("the marker "+marker.Path, template.Literal(marker.Equals))
	}
	for _, key := range s.Outcome.Like.Keys {
		all.add("the label of the key "+key.Input, template.Literal(key.Label))
	}
	if endsAt := s.Outcome.Like.EndsAt; endsAt != skill.AskedAddress {
		all.add("the address that it ends at", template.Literal(endsAt))
	}
	for _, probe := range probes {
		for _, text := range probe {
			all.add("the probe", template.Literal(text))
		}
	}
	return slices.DeleteFunc(all, func(v value) bool { return !strings.ContainsFunc(v.text, words.IsPart) })
}

// add adds the pieces of text between a template's placeholders.
func (all *values) add(place, text string) {
	parts, _ := template.Parse(text) // A stored skill's templates are valid.
	for _, part := range parts {
		*all = append(*all, value{place: place, text: part.Text})
	}
}

func (all *values) addStep(step skill.Step) {
	*all = append(*all, value{place: "a step's description", text: step.Description, prose: true})
	all.add("the path", step.Path)
	for _, pair := range step.Query {
		all.add("the parameter "+pair.Name, pair.Value)
	}
	for _, pair := range step.Headers {
		if !slices.Contains(routineHeaders, strings.ToLower(pair.Name)) {
			all.add("the header "+pair.Name, pair.Value)
		}
	}
	for _, guard := range step.Guards {
		all.add("a guard", template.Literal(guard.Equals))
		all.addMatches(guard.Selector)
	}
	for _, condition := range step.Conditions() {
		all.add("a condition", condition.Equals)
	}
	if step.Receive != nil {
		all.add("the namespace", step.Receive.Namespace)
	}
	for _, binding := range step.Bind {
		all.addMatches(binding.From)
	}
	if step.Body == nil {
		return
	}
	for _, pair := range step.Body.Fields {
		all.add("the field "+pair.Name, pair.Value)
	}
	// Replace each placeholder with null, which keeps the JSON valid both inside a string and in place of a value.
	body := template.Rewrite(step.Body.Text, func(template.Ref) string { return "null" })
	decoder := json.NewDecoder(strings.NewReader(body))
	decoder.UseNumber()
	var tree any
	if step.Body.Kind == skill.JSON && decoder.Decode(&tree) == nil {
		all.addLeaves("the body", tree)
	} else {
		all.add("the body", step.Body.Text)
	}
}

func (all *values) addMatches(from skill.Selector) {
	for _, match := range from.Where {
		all.add("a filter", match.Value)
	}
}

func (all *values) addLeaves(place string, node any) {
	switch node := node.(type) {
	case map[string]any:
		for key, member := range node {
			all.addLeaves("the field "+key, member)
		}
	case []any:
		for _, item := range node {
			all.addLeaves(place, item)
		}
	case string, json.Number:
		if text := fmt.Sprint(node); text != "null" {
			*all = append(*all, value{place: place, text: text})
		}
	}
}
