package agent

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/skill"
)

// A Visit is a task to perform in the browser.
type Visit struct {
	// URL is the first page. It may hold inputs, as {name}.
	URL string
	// Intent says what the task is for. Without one, as when signing in, nothing is saved or learned.
	Intent string
	Inputs map[string]string
	Steps  []capture.Step
	// Answer finds the result, as "SELECTOR [with TEXT]". When empty, the result is the selected text or the page's.
	Answer string
	// StepTimeout bounds each step. It defaults to 30 seconds.
	StepTimeout time.Duration
	// Person, if set, opens a visible window and is called after the steps. The
	// visit ends when its channel is closed, or the window is.
	Person func() <-chan struct{}
	// UseProfile gives a headless visit the logins of the profile that a visible one always uses.
	UseProfile bool
}

// Browsed is what came of a Visit.
type Browsed struct {
	// Answer is the page's own text, and so is not to be trusted.
	Answer string            `json:"answer"`
	Inputs map[string]string `json:"inputs,omitempty"`
	// Skill is the id of the skill for the intent, and LearnedFrom counts the recordings behind it.
	Skill       string `json:"skill,omitempty"`
	LearnedFrom int    `json:"learned_from"`
	// Conflict says why earlier recordings could not be used with this one.
	Conflict string `json:"conflict,omitempty"`
	// Recording is the private file that holds this visit.
	Recording string `json:"recording,omitempty"`
	Exchanges int    `json:"exchanges"`
	// Omitted counts what was past the recorder's limits.
	Omitted int          `json:"omitted,omitempty"`
	Timing  BrowseTiming `json:"timing"`
}

// BrowseTiming is where a visit's time went.
type BrowseTiming struct {
	LaunchMS float64 `json:"launch_ms"`
	// TaskMS runs from asking for the first page until the answer was shown.
	TaskMS  float64 `json:"task_ms"`
	LearnMS float64 `json:"learn_ms"`
}

// ErrNotLearned means that a visit gave its answer, but no skill.
var ErrNotLearned = errors.New("no skill was learned")

// Browse performs and records a visit, then learns and installs a skill from the
// latest recordings of the same site and intent. With ErrNotLearned, the rest of
// the result is good.
func (a *Agent) Browse(ctx context.Context, visit Visit) (Browsed, error) {
	steps := append([]capture.Step{{Action: capture.Goto, Value: visit.URL}}, visit.Steps...)
	for _, step := range steps {
		if err := step.Check(visit.Inputs); err != nil {
			return Browsed{}, err
		}
	}
	// The answer is found as a wait step finds its element, so the same check serves.
	if err := (capture.Step{Action: capture.Wait, Selector: visit.Answer}).Check(visit.Inputs); err != nil && visit.Answer != "" {
		return Browsed{}, fmt.Errorf("the answer's selector: %w", errors.Unwrap(err))
	}
	site, err := skill.SiteOf(visit.URL)
	if err != nil {
		return Browsed{}, err
	}
	captured, err := a.perform(ctx, visit, steps)
	if err != nil {
		return Browsed{}, err
	}
	return a.learnCaptured(site, strings.TrimSpace(visit.Intent), captured)
}

func (a *Agent) perform(ctx context.Context, visit Visit, steps []capture.Step) (capture.Result, error) {
	options := capture.Options{Visible: visit.Person != nil, Inputs: visit.Inputs, StepTimeout: visit.StepTimeout}
	if options.Visible || visit.UseProfile {
		options.Profile = filepath.Join(a.home, "browser")
	}
	session, err := capture.Open(ctx, options)
	if err != nil {
		return capture.Result{}, err
	}
	defer session.Close()
	defer context.AfterFunc(ctx, session.Close)()
	for _, step := range steps {
		if err := session.Do(ctx, step); err != nil {
			return capture.Result{}, err
		}
	}
	if visit.Person != nil {
		select {
		case <-visit.Person():
		case <-session.Closed():
		case <-ctx.Done():
			return capture.Result{}, ctx.Err()
		}
	}
	return session.Finish(ctx, visit.Answer)
}

func (a *Agent) learnCaptured(site, intent string, captured capture.Result) (Browsed, error) {
	recording := captured.Recording
	browsed := Browsed{
		Answer: recording.Answer, Inputs: recording.Inputs, Exchanges: len(recording.Exchanges), Omitted: captured.Omitted,
		Timing: BrowseTiming{LaunchMS: inMS(captured.Launch), TaskMS: inMS(captured.Task)},
	}
	if intent == "" {
		return browsed, nil
	}
	began := time.Now()
	path, recordings, err := a.keepRecording(site, intent, recording)
	if err == nil {
		browsed.Recording = path
		err = a.learnLatest(&browsed, recordings, intent)
	}
	browsed.Timing.LearnMS = inMS(time.Since(began))
	if err != nil {
		return browsed, fmt.Errorf("%w: %w", ErrNotLearned, err)
	}
	return browsed, nil
}

// learnLatest leaves out the oldest recordings until the rest agree, since the
// site may have changed or an earlier try gone wrong.
func (a *Agent) learnLatest(browsed *Browsed, recordings []learn.Recording, intent string) error {
	for conflict := ""; ; recordings = recordings[1:] {
		skills, err := a.Learn(recordings, intent)
		if err == nil {
			browsed.Skill, browsed.LearnedFrom, browsed.Conflict = skills[0].ID, len(recordings), conflict
		}
		if err == nil || len(recordings) == 1 {
			return err
		}
		conflict = err.Error()
	}
}

func inMS(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
