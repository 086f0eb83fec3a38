package agent

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// A task is how a skill's answer was got in the browser. It holds no input's value and no secret, and is never published.
type task struct {
	// Start is the first page, which may hold inputs.
	Start string `json:"start,omitempty"`
	// Steps begin by going there. A task that cannot safely be done again has none.
	Steps []capture.Step `json:"steps,omitempty"`
	// Answer finds the result, as in a Visit.
	Answer string `json:"answer,omitempty"`
	// Recordings name the folders that the skill was learned from, one for each wording of its intent.
	Recordings []string `json:"recordings,omitempty"`
}

func (a *Agent) taskPath(id string) string { return filepath.Join(a.home, "tasks", id+".json") }

// taskOf gives an empty task if none can be read.
func (a *Agent) taskOf(id string) (t task) {
	if readJSON(a.taskPath(id), &t) != nil {
		return task{}
	}
	return t
}

func (a *Agent) keepTask(id string, t task) error {
	data, err := json.Marshal(t)
	if err == nil {
		err = writePrivate(a.taskPath(id), data)
	}
	if err != nil {
		return fmt.Errorf("save the task's steps: %w", err)
	}
	return nil
}

// takes reports whether doing the steps would heed every one of these inputs, and need no other.
func (t task) takes(inputs map[string]string) bool {
	steps := append(slices.Clone(t.Steps), capture.Step{Action: capture.Wait, Selector: "body", Value: t.Answer})
	for name := range maps.Keys(inputs) {
		if !slices.ContainsFunc(steps, func(s capture.Step) bool { return s.Uses(name) }) {
			return false
		}
	}
	return len(t.Steps) > 0 && !slices.ContainsFunc(steps, func(s capture.Step) bool { return s.Check(inputs) != nil })
}

// A performance is a task that has just been done.
type performance struct {
	capture.Result
	site, intent string
	task         task
}

// taskDone turns what the tab has done into a task for any inputs.
func (t *tab) taskDone(recording learn.Recording, intent, answer string) task {
	done := task{Answer: answer}
	for _, step := range t.browser.Steps() {
		done.Steps = append(done.Steps, step.Generalized(recording.Inputs))
	}
	if len(done.Steps) > 0 && !t.holdsSecret(done.Steps[0].Value) {
		done.Start = done.Steps[0].Value
	}
	if t.mayHaveWritten(recording, intent) || t.holdsSecret(done.Answer) ||
		slices.ContainsFunc(done.Steps, func(s capture.Step) bool { return t.holdsSecret(s.String()) }) {
		return task{Start: done.Start}
	}
	return done
}

func (t *tab) mayHaveWritten(recording learn.Recording, intent string) bool {
	since := t.actedAt
	if since.IsZero() {
		since = time.Now()
	}
	saidToRead := recording.Statement.Says == skill.SaysRead || effects.IntentEffect(intent) == effects.Reads
	// Nothing in a WebSocket message tells a search from a line of chat.
	sentMessage := t.browser.LastSocketSend().After(since) && !saidToRead
	return sentMessage || t.browser.ChoseToWrite() || learn.MayWrite(recording, intent, since)
}
