package library

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/recordings"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A Task is how a skill's answer was got in the browser. It holds no input's value and no secret, and is never published.
type Task struct {
	// Start is the first page, which may hold inputs.
	Start string `json:"start,omitempty"`
	// Steps begin by opening Start. A task that cannot safely be done again has no steps.
	Steps []capture.Step `json:"steps,omitempty"`
	// Answer finds the result, as "SELECTOR [with TEXT]".
	Answer string `json:"answer,omitempty"`
	// More, if set, adds rows to the answer. It follows the steps, for as long as the page offers it.
	More *MoreControl `json:"more,omitempty"`
	// Ending is the kind of page that showed the answer.
	Ending Ending `json:"ending,omitzero"`
	// Recordings name the folders that the skill was learned from, one for each wording of its intent.
	Recordings []string `json:"recordings,omitempty"`
	// Explored is set for a skill that exploring found, and names what it is a skill for.
	Explored string `json:"explored,omitempty"`
	// Probe holds inputs that had an answer while exploring. They are from a guest's pages, so they may be published.
	Probe map[string]string `json:"probe,omitempty"`
}

// A MoreControl is a button such as "Load more".
type MoreControl struct {
	Click capture.Step `json:"click"`
	Label string       `json:"label"`
}

func (lib *Library) taskPath(id string) string { return lib.home.Path("tasks", id+".json") }

// Task gives an empty task if none can be read.
func (lib *Library) Task(id string) (t Task) {
	if home.ReadJSON(lib.taskPath(id), &t) != nil {
		return Task{}
	}
	return t
}

// SaveTask stores how a skill's answer was got in the browser.
func (lib *Library) SaveTask(id string, t Task) error {
	data, err := json.Marshal(t)
	if err == nil {
		err = home.WritePrivate(lib.taskPath(id), data)
	}
	if err != nil {
		return fmt.Errorf("save the task's steps: %w", err)
	}
	return nil
}

// Accepts reports whether the steps use every one of these inputs, and need no other.
func (t Task) Accepts(inputs map[string]string) bool {
	steps := append(slices.Clone(t.Steps), capture.Step{Action: capture.Wait, Selector: "body", Value: t.Answer})
	for name := range maps.Keys(inputs) {
		if !slices.ContainsFunc(steps, func(s capture.Step) bool { return s.Uses(name) }) {
			return false
		}
	}
	return len(t.Steps) > 0 && !slices.ContainsFunc(steps, func(s capture.Step) bool { return s.Check(inputs) != nil })
}

// RemoveRecordings removes the recordings that a skill was learned from.
func (lib *Library) RemoveRecordings(id string) error {
	return recordings.Remove(lib.home, lib.Task(id).Recordings)
}

// OpensWrite says why opening one of the task's addresses with these inputs would be a write. It is empty if none would
// be. Clicks are not judged here: the browser refuses a control whose label names a write.
func (t Task) OpensWrite(inputs map[string]string) string {
	for _, step := range append([]capture.Step{{Action: capture.Goto, Value: t.Start}}, t.Steps...) {
		if !step.Action.OpensURL() || step.Value == "" {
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
