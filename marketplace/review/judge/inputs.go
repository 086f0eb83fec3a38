package judge

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
	"github.com/wayfare-market/wayfare/verify/readback"
)

// withNamesOf returns the submission under the id and the input names of current, which that skill's callers already
// use.
func withNamesOf(current *skill.Skill, next Submission) Submission {
	names := matchInputs(current, next.Skill)
	s := next.Skill.Clone()
	s.ID = current.ID
	s.Rename(names)
	names[readback.Key] = readback.Key
	renamed := func(probe map[string]string) map[string]string {
		inputs := map[string]string{}
		for name, value := range probe {
			inputs[names[name]] = value
		}
		return inputs
	}
	next.Skill, next.Probe, next.ErrorProbes = s, renamed(next.Probe), slices.Clone(next.ErrorProbes)
	for i, probe := range next.ErrorProbes {
		next.ErrorProbes[i] = renamed(probe)
	}
	return next
}

// matchInputs maps each of next's inputs to the name that it has in current. It pairs inputs that go in the same
// parameter first, then those with the same name, and then the required ones in order. An input with no partner gets a
// name that current does not use.
func matchInputs(current, next *skill.Skill) map[string]string {
	ours, theirs := placesOf(next), placesOf(current)
	names, taken := map[string]string{}, map[string]bool{}
	for _, matches := range []func(in, old skill.Input) bool{
		func(in, old skill.Input) bool {
			return ours[in.Name] != nil && slices.Equal(ours[in.Name], theirs[old.Name])
		},
		func(in, old skill.Input) bool { return overlap(ours[in.Name], theirs[old.Name]) },
		func(in, old skill.Input) bool { return in.Name == old.Name },
		func(in, old skill.Input) bool { return in.Required && old.Required },
	} {
		for _, in := range next.Inputs {
			at := slices.IndexFunc(current.Inputs, func(old skill.Input) bool { return !taken[old.Name] && matches(in, old) })
			if at >= 0 && names[in.Name] == "" {
				names[in.Name], taken[current.Inputs[at].Name] = current.Inputs[at].Name, true
			}
		}
	}
	for _, in := range next.Inputs {
		for name, n := in.Name, 2; names[in.Name] == ""; name, n = fmt.Sprintf("%.60s_%d", in.Name, n), n+1 {
			if !hasInput(current, name) && !taken[name] {
				names[in.Name], taken[name] = name, true
			}
		}
	}
	return names
}

// placesOf returns, for each input, the parameters that carry it, with its position among the inputs of each.
func placesOf(s *skill.Skill) map[string][]string {
	places := map[string][]string{}
	for _, step := range s.Steps {
		for place, pairs := range pairsOf(&step) {
			for _, pair := range *pairs {
				for i, name := range inputsIn(pair.Value) {
					places[name] = append(places[name], fmt.Sprint(place, " ", pair.Name, " ", i))
				}
			}
		}
	}
	return places
}

// sendAlike reports whether two skills send an input in one same place, or neither sends it. Further places count for
// nothing, since anybody can add a parameter that the site ignores.
func sendAlike(a, b *skill.Skill, input string) bool {
	carriers := func(s *skill.Skill) []string {
		places := placesOf(s)[input]
		for _, step := range s.Steps {
			if slices.Contains(inputsIn(step.Path), input) {
				places = append(places, "path")
			}
			if step.Body != nil && slices.Contains(inputsIn(step.Body.Text), input) {
				places = append(places, "text")
			}
		}
		return places
	}
	ours, theirs := carriers(a), carriers(b)
	return len(ours)+len(theirs) == 0 || overlap(ours, theirs)
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(place string) bool { return slices.Contains(b, place) })
}

func inputsIn(text string) (names []string) {
	for _, ref := range template.Refs(text) {
		if ref.Scope == template.Input {
			names = append(names, ref.Name)
		}
	}
	return names
}

func hasInput(s *skill.Skill, name string) bool {
	return slices.ContainsFunc(s.Inputs, func(in skill.Input) bool { return in.Name == name })
}

func required(s *skill.Skill) []skill.Input {
	return slices.DeleteFunc(slices.Clone(s.Inputs), func(in skill.Input) bool { return !in.Required })
}

// inputsFor returns those of the inputs that s declares, and any read-back.
func inputsFor(s *skill.Skill, inputs map[string]string) map[string]string {
	taken := map[string]string{}
	maps.Copy(taken, inputs)
	maps.DeleteFunc(taken, func(name, _ string) bool { return name != readback.Key && !hasInput(s, name) })
	return taken
}

var inputRef = regexp.MustCompile(`\$\{input\.[^|}]+`)

// usesOf describes every place where a skill uses an input, as a text that can be compared.
func usesOf(s *skill.Skill, input string) string {
	text, _ := json.Marshal(s) // Strings, numbers and lists always encode.
	uses := slices.DeleteFunc(inputRef.FindAllString(string(text), -1), func(ref string) bool { return ref != "${input."+input })
	for i := range s.Steps {
		for _, slot := range slotsOf(s, i) {
			if slices.Contains(slot.inputs, input) {
				uses = append(uses, slot.line+" "+slot.value)
			}
		}
	}
	slices.Sort(uses)
	return strings.Join(uses, "\n")
}
