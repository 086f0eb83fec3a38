package replay

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// Inputs returns a call's inputs together with those of its resume token. If they are not valid, it returns the
// result that a run would end with.
func (p *Prepared) Inputs(call Call) (map[string]string, *Result) {
	x := &run{Runner: &Runner{}, Prepared: p, call: call, session: newSession()}
	if err := x.checkInputs(); err != nil {
		x.end(asFailure(err))
		return nil, &x.result
	}
	return x.given, nil
}

// checkInputs validates the inputs. Afterwards x.call.Inputs has a value for every input, and each choice that was made.
func (x *run) checkInputs() error {
	if x.call.Pages < 0 || x.call.Pages > MaxPages {
		return fail(CodeInvalidInput, "pages must be from 1 to %d", MaxPages)
	}
	if err := x.resume(); err != nil {
		return err
	}
	x.call.Inputs = make(map[string]string, len(x.skill.Inputs))
	var absent []string
	var missing []skill.Input
	for _, in := range x.skill.Inputs {
		value, ok := x.given[in.Name]
		switch {
		case ok:
			if err := in.Check(value); err != nil {
				return fail(CodeInvalidInput, "%v", err)
			}
		case in.Required:
			missing, absent = append(missing, in), append(absent, in.Name)
		default:
			value = in.Default
		}
		x.call.Inputs[in.Name] = value
	}
	for _, name := range slices.Sorted(maps.Keys(x.given)) {
		if _, isInput := x.call.Inputs[name]; !isInput && (!x.sources[name].choosable || x.sources[name].each) {
			return fail(CodeInvalidInput, "the skill has no input %q; it takes: %s", name, x.inputNames())
		}
		x.call.Inputs[name] = x.given[name]
	}
	for _, in := range x.skill.Inputs {
		if value, ok := x.given[in.Name]; ok && in.Type == skill.TypeArray {
			x.given[in.Name] = skill.List(template.Items(value)...)
		}
	}
	if len(missing) > 0 {
		return &failure{code: CodeMissingInput, reason: "missing input: " + strings.Join(absent, ", "), missing: missing}
	}
	return nil
}

func (x *run) inputNames() string {
	var names []string
	for _, in := range x.skill.Inputs {
		names = append(names, in.Name)
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// A pausedRun is what a resume token holds. It needs no signature: a caller could send the same as inputs.
type pausedRun struct {
	Version string            `json:"version"`
	Given   map[string]string `json:"given"`
}

func (x *run) version() string { return x.skill.Digest()[:16] }

func (x *run) resumeToken() string {
	data, _ := json.Marshal(pausedRun{Version: x.version(), Given: x.given}) // Strings always encode.
	return base64.RawURLEncoding.EncodeToString(data)
}

// resume merges the call's inputs into those of its resume token. A choice is dropped if an input that it depends on
// has changed: a row that was chosen among the results for "rope" is no answer for "tar".
func (x *run) resume() error {
	x.given = maps.Clone(x.call.Inputs)
	if x.call.Resume == "" {
		return nil
	}
	var earlier pausedRun
	data, err := base64.RawURLEncoding.DecodeString(x.call.Resume)
	if err != nil || json.Unmarshal(data, &earlier) != nil || earlier.Version != x.version() {
		f := fail(CodeInvalidInput, "the resume token is not from this version of the skill")
		f.next = advice.Plain("Call again with all the inputs, and no resume token.")
		return f
	}
	x.given = map[string]string{}
	maps.Copy(x.given, earlier.Given)
	maps.Copy(x.given, x.call.Inputs)
	changed := map[string]bool{}
	for name, value := range x.call.Inputs {
		before, was := earlier.Given[name]
		_, isChoice := x.sources[name]
		changed[name] = before != value && (was || !isChoice)
	}
	// A binding depends only on earlier ones, so one pass in order finds every binding that a change affects.
	for _, step := range x.main {
		for _, binding := range step.Bind {
			if slices.ContainsFunc(x.sources[binding.Name].needs, func(name string) bool { return changed[name] }) {
				changed[binding.Name] = true
				delete(x.given, binding.Name)
			}
		}
	}
	return nil
}
