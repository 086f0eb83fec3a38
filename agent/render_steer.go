package agent

import (
	"net/http"
	"strings"

	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/template"
)

// opensWrite says why going to one of a task's addresses with these inputs would be a write. It is empty if none would.
// The browser itself refuses a control whose label asks for one.
func (t task) opensWrite(inputs map[string]string) string {
	for _, step := range append([]capture.Step{{Action: capture.Goto, Value: t.Start}}, t.Steps...) {
		if step.Action != capture.Goto || step.Value == "" {
			continue
		}
		request := requestFor(step.Value, inputs)
		if verdict := effects.OfStep(request); verdict.Effect == effects.Writes {
			return verdict.Evidence[0]
		}
		if how := effects.SteeredToWrite(request, func(_, name string) string { return inputs[name] }); how != "" {
			return how
		}
	}
	return ""
}

// requestFor turns an address with {name} for each input into a skill's step.
func requestFor(address string, inputs map[string]string) skill.Step {
	address, _, _ = strings.Cut(template.Literal(address), "#")
	for name := range inputs {
		address = strings.ReplaceAll(address, "{"+name+"}", template.Ref{Scope: template.Input, Name: name}.String())
	}
	address, query, _ := strings.Cut(address, "?")
	_, hostAndPath, _ := strings.Cut(address, "://")
	_, path, _ := strings.Cut(hostAndPath, "/")
	step := skill.Step{Method: http.MethodGet, Path: "/" + path}
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); name != "" {
			step.Query = append(step.Query, skill.Pair{Name: name, Value: value})
		}
	}
	return step
}
