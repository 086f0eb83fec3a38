package teach

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/correct"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
)

// A Demonstration is a task that a person or a script performs in the browser, to teach it.
type Demonstration struct {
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
	// Person, if set, opens a visible window and is called after the steps. The task ends when its channel or the
	// window is closed.
	Person func() <-chan struct{}
	// UseProfile gives a headless browser the logins of the profile that a visible window always uses.
	UseProfile bool
}

// Browsed is the outcome of a task that was done in the browser.
type Browsed struct {
	// Answer is the page's own text, and so is not to be trusted.
	Answer string       `json:"answer"`
	Inputs skill.Values `json:"inputs,omitempty"`
	// Downloads are the files that the task's pages saved.
	Downloads []browser.Download `json:"downloads,omitempty"`
	// Skill is the id of the skill for the intent, and LearnedFrom counts the recordings behind it.
	Skill       string `json:"skill,omitempty"`
	LearnedFrom int    `json:"learned_from"`
	// Via is how the skill's runs get their answer: http, or rendered.
	Via string `json:"via,omitempty"`
	// Proof is what the site showed when a read was tried with other values.
	Proof skill.ReadProof `json:"proof,omitzero"`
	// SecondExample is set if one would settle what the proof left open.
	SecondExample *SecondExample `json:"second_example,omitempty"`
	// Outline is that of the skill, and Session is set if the page is still open. Only a page session gives them.
	Outline correct.Outline `json:"-"`
	Session string          `json:"-"`
	// Notes say what else happened, such as that the skill was shared.
	Notes []advice.Text `json:"notes,omitempty"`
	// Conflict says why earlier recordings could not be used with this one.
	Conflict string `json:"conflict,omitempty"`
	// Recording is the private file that holds this task's recording.
	Recording string `json:"recording,omitempty"`
	Exchanges int    `json:"exchanges"`
	// Omitted counts what was past the recorder's limits.
	Omitted int          `json:"omitted,omitempty"`
	Timing  BrowseTiming `json:"timing"`
}

// BrowseTiming says how long each part of a task took.
type BrowseTiming struct {
	LaunchMS float64 `json:"launch_ms"`
	// TaskMS runs from asking for the first page until the answer was shown.
	TaskMS  float64 `json:"task_ms"`
	LearnMS float64 `json:"learn_ms"`
}

// Browse performs and records a task, then learns and installs a skill from the latest recordings of the same site and
// intent. With ErrNotLearned, the rest of the result is still valid.
func (t *Teacher) Browse(ctx context.Context, demo Demonstration) (Browsed, error) {
	steps := append([]capture.Step{{Action: capture.Goto, Value: demo.URL}}, demo.Steps...)
	for _, step := range steps {
		if err := step.Check(demo.Inputs); err != nil {
			return Browsed{}, err
		}
	}
	// The answer is found as a wait step finds its element, so the same check serves.
	if err := (capture.Step{Action: capture.Wait, Selector: demo.Answer}).Check(demo.Inputs); err != nil && demo.Answer != "" {
		return Browsed{}, fmt.Errorf("the answer's selector: %w", errors.Unwrap(err))
	}
	site, err := skill.SiteOf(demo.URL)
	if err != nil {
		return Browsed{}, err
	}
	page, err := t.browser.OpenFor(ctx, browser.Options{
		Inputs: demo.Inputs, StepTimeout: demo.StepTimeout, Visible: demo.Person != nil, UseProfile: demo.UseProfile,
	})
	if err != nil {
		return Browsed{}, err
	}
	t.browser.AllowFiles(page, true)
	done := recordedTask{site: site, intent: strings.TrimSpace(demo.Intent)}
	done.Result, err = perform(ctx, page, demo, steps)
	var endedAt string
	if demo.Person == nil && ctx.Err() == nil {
		// A normal page may merely mention the words of a challenge. So it counts as one only if the task also failed,
		// named no answer, or got an error status.
		view, _ := page.Capture.ViewNow(ctx)
		endedAt = page.Mask(view.URL)
		foundAnswer := err == nil && demo.Answer != "" && view.Status < http.StatusBadRequest
		if browser.WallOf(view) == replay.CodeChallenge && !foundAnswer {
			err = browser.ErrChallenge
		}
	}
	unkept := page.KeepSignIns()
	if page.Close(); err != nil {
		return Browsed{}, page.MaskError(err)
	}
	done.Recording.Statement = demo.Statement
	page.NoteSignIn(&done.Recording, done.site)
	done.steps = page.TaskDone(done.Recording, done.intent, demo.Answer)
	done.steps.Ending = done.steps.EndingAt(endedAt, done.Recording.Answer, done.Recording.Inputs)
	if demo.Person != nil {
		// What a person does is not kept as steps.
		done.steps = library.Task{Start: done.steps.Start}
	}
	browsed, err := t.learnRecorded(ctx, done, learnOptions{})
	if unkept != nil {
		browsed.Notes = append(browsed.Notes, advice.Textf("The sign-in was not saved in the vault: %v.", unkept))
	}
	return masked(page, browsed), page.MaskError(err)
}

func perform(ctx context.Context, page *browser.Tab, demo Demonstration, steps []capture.Step) (capture.Result, error) {
	defer context.AfterFunc(ctx, page.Close)()
	for _, step := range steps {
		if err := page.Do(ctx, step); err != nil {
			return capture.Result{}, err
		}
	}
	if demo.Person != nil {
		select {
		case <-demo.Person():
		case <-page.Capture.Closed():
		case <-ctx.Done():
			return capture.Result{}, ctx.Err()
		}
	}
	defer page.KeepDownloads()
	return page.Capture.Finish(ctx, demo.Answer)
}
