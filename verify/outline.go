package verify

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// An outline is what is known of a request before its run starts.
type outline struct {
	skill.Step
	// params are its query, and its form's fields or its JSON body's members.
	params []param
	// opaque is set if it has a part that no page can offer: an input in a header or a name, a body of another kind, or a socket.
	opaque bool
	// key is equal for two requests that send the same values, even in different skills.
	key string
}

type param struct {
	name string
	// value has the inputs filled in.
	value string
	// varies says that it holds a placeholder, and fromInput that one of those is an input.
	varies, fromInput bool
}

// outlines describes each request of a run. A value from an earlier response is not known yet, so it is represented by
// the request and the selector that will give it. An id that is found with other inputs then gives another key.
func outlines(s *skill.Skill, inputs map[string]string) []outline {
	f := filler{inputs: map[string]string{}, bound: map[string]string{}}
	for _, in := range s.Inputs {
		f.inputs[in.Name] = in.Default
		if value, given := inputs[in.Name]; given {
			f.inputs[in.Name] = value
		}
		if !in.Required && f.inputs[in.Name] == "" {
			f.unset = append(f.unset, template.Ref{Scope: template.Input, Name: in.Name}.String())
		}
	}
	var all []outline
	for _, step := range s.Requests() {
		o := f.outline(step)
		for _, binding := range step.Bind {
			selector, _ := json.Marshal(binding.From) // Strings and lists always encode.
			f.bound[binding.Name] = digest(o.key, f.fill(string(selector)), inputs[binding.Name])
		}
		all = append(all, o)
	}
	return all
}

type filler struct {
	inputs, bound map[string]string
	// unset are the placeholders of optional inputs with no value. A query's parameter that is one of them is not sent.
	unset []string
}

func (f filler) fill(text string) string {
	return template.Rewrite(text, func(ref template.Ref) string {
		switch ref.Scope {
		case template.Input:
			return strings.Join(append([]string{f.inputs[ref.Name]}, ref.Filters...), "|")
		case template.Bind:
			return f.bound[ref.Name]
		default:
			return ref.String()
		}
	})
}

func (f filler) outline(step skill.Step) outline {
	o := outline{Step: step}
	pairs := slices.DeleteFunc(slices.Clone(step.Query), func(pair skill.Pair) bool { return slices.Contains(f.unset, pair.Value) })
	var unnamed []string
	if step.Body != nil {
		members, named := membersOf(*step.Body)
		pairs, o.opaque = slices.Concat(pairs, step.Body.Fields, members), !named
		if !named {
			unnamed = append(unnamed, f.fill(step.Body.Text))
		}
	}
	if step.UsesSocket() {
		// A form at the same address says nothing of what a socket there does with a message.
		o.opaque, unnamed = true, append(unnamed, fmt.Sprintf("socket %q %q", step.Receive.Subprotocol, step.Receive.Namespace))
	}
	for _, header := range step.Headers {
		if !skill.IsNonsense(header.Name) {
			o.opaque = o.opaque || takesInput(header.Name+header.Value)
			unnamed = append(unnamed, strings.ToLower(header.Name)+": "+f.fill(header.Value))
		}
	}
	var named []string
	for _, pair := range pairs {
		// No site reads a parameter of a random name, so it changes nothing.
		if !skill.IsNonsense(pair.Name) {
			p := param{f.fill(pair.Name), f.fill(pair.Value), len(template.Refs(pair.Value)) > 0, takesInput(pair.Value)}
			o.params, o.opaque = append(o.params, p), o.opaque || takesInput(pair.Name)
			named = append(named, digest(p.name, p.value))
		}
	}
	slices.Sort(named)
	slices.Sort(unnamed)
	o.key = digest(step.Method, step.Origin, f.fill(step.Path), digest(named...), digest(unnamed...))
	return o
}

// membersOf returns the members of a body that is a JSON object. It reports false for any other body with a text.
func membersOf(body skill.Body) (pairs []skill.Pair, named bool) {
	if body.Text == "" {
		return nil, true
	}
	// A placeholder may stand where JSON wants a number, so it is quoted for the parser.
	quoted := template.Rewrite(body.Text, func(ref template.Ref) string {
		if ref.Has("bare") {
			return `"` + ref.String() + `"`
		}
		return ref.String()
	})
	var members map[string]json.RawMessage
	if body.Kind != skill.JSON || json.Unmarshal([]byte(quoted), &members) != nil {
		return nil, false
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		pairs = append(pairs, skill.Pair{Name: name, Value: string(members[name])})
	}
	return pairs, true
}

func takesInput(text string) bool { return template.Uses(text, template.Input) }

func digest(parts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// runKey names a whole run.
func runKey(requests []outline) string {
	var keys []string
	for _, o := range requests {
		keys = append(keys, o.key)
	}
	return digest(keys...)
}
