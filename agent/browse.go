package agent

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
)

// A Visit is a task to perform in the browser.
type Visit struct {
	// URL is the first page. It may hold inputs, as {name}.
	URL string
	// Intent says what the task is for. Without one, as when signing in, nothing is saved or learned.
	Intent string
	// Statement is the teacher's word on whether the task reads or writes.
	Statement skill.Statement
	Inputs    map[string]string
	Steps     []capture.Step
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
	// Via is how the skill's runs get their answer: http, or rendered.
	Via string `json:"via,omitempty"`
	// Notes say what else happened, such as that the skill was shared.
	Notes []advice.Text `json:"notes,omitempty"`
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
	t, err := a.tabFor(ctx, visit)
	if err != nil {
		return Browsed{}, err
	}
	done := performance{site: site, intent: strings.TrimSpace(visit.Intent)}
	done.Result, err = t.perform(ctx, visit, steps)
	if visit.Person == nil && ctx.Err() == nil {
		// An answer that was named and found, on a page that was served, may merely have a challenge's words.
		view, _ := t.browser.Glance(ctx)
		if wallOf(view) == replay.CodeChallenge && (err != nil || visit.Answer == "" || view.Status >= http.StatusBadRequest) {
			err = errChallenge
		}
	}
	if t.close(); err != nil {
		return Browsed{}, t.maskError(err)
	}
	done.Recording.Statement = visit.Statement
	done.task = t.taskDone(done.Recording, done.intent, visit.Answer)
	var unkept error
	if visit.Person != nil {
		// What a person does is not kept as steps.
		done.task = task{Start: done.task.Start}
	}
	if visit.Person != nil && !t.guest {
		unkept = a.keepSignIn(site, done.Recording)
	}
	browsed, err := a.learnPerformed(ctx, done, lesson{})
	if unkept != nil {
		browsed.Notes = append(browsed.Notes, advice.Textf("The site's cookies were not saved in the vault: %v.", unkept))
	}
	return t.masked(browsed), t.maskError(err)
}

func (a *Agent) tabFor(ctx context.Context, visit Visit) (*tab, error) {
	options := capture.Options{Visible: visit.Person != nil, Inputs: visit.Inputs, StepTimeout: visit.StepTimeout}
	if options.Visible {
		options.Profile = a.profilePath()
	} else if visit.UseProfile {
		options.LoginsFrom = a.profilePath()
	}
	return a.launch(ctx, options, source{})
}

func (t *tab) perform(ctx context.Context, visit Visit, steps []capture.Step) (capture.Result, error) {
	defer context.AfterFunc(ctx, t.close)()
	for _, step := range steps {
		if err := t.do(ctx, step); err != nil {
			return capture.Result{}, err
		}
	}
	if visit.Person != nil {
		select {
		case <-visit.Person():
		case <-t.browser.Closed():
		case <-ctx.Done():
			return capture.Result{}, ctx.Err()
		}
	}
	return t.browser.Finish(ctx, visit.Answer)
}

func inMS(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
