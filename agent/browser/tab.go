package browser

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// A Tab is a recorded browser, which may have the user's logins. Whatever it shows must pass through Mask.
type Tab struct {
	Capture *capture.Session
	// From is the source whose address guard applies.
	From library.Source
	// Close ends the browser.
	Close func()

	logins  Logins
	inputs  map[string]string
	signIns *signInKeeper
	// mayOpen, if set, can refuse an address.
	mayOpen func(address string) error
	// actedAt is when the tab first did more than open a page.
	actedAt time.Time
	// endedAt is the address at which Redo's steps ended.
	endedAt string
	// home is the agent's folder, if the tab may keep its downloads there.
	home      string
	downloads []Download
}

// Do performs one step. Before it opens a page, it gives the browser what the vault keeps for that site.
func (t *Tab) Do(ctx context.Context, step capture.Step) error {
	if !step.Action.OpensURL() {
		if t.actedAt.IsZero() {
			t.actedAt = time.Now()
		}
	} else if filled, err := step.Filled(t.inputs); err == nil {
		if t.mayOpen != nil {
			if err := t.mayOpen(filled.Value); err != nil {
				return err
			}
		}
		if err := t.signIns.seed(filled.Value); err != nil {
			return err
		}
	}
	return t.Capture.Do(ctx, step)
}

// DoUnlessChallenged is Do, but refuses to act on a page that shows a challenge. Only the person may answer one.
func (t *Tab) DoUnlessChallenged(ctx context.Context, step capture.Step) error {
	if step.Action.TouchesPage() {
		// If the page cannot be read, the step below fails with a better error.
		if view, _ := t.Capture.ViewNow(ctx); WallOf(view) == replay.CodeChallenge {
			return ErrChallenge
		}
	}
	return t.Do(ctx, step)
}

// ErrChallenge means that the page asks for proof of a person, which Wayfare never gives.
var ErrChallenge = advice.NewError("the site shows a challenge, which is for a person to answer", advice.OpenForPerson)

// WallOf says what a page shows in place of its content, if anything.
func WallOf(view capture.View) replay.Code {
	code := replay.Obstacle(view.Title+" "+words.Squeeze(view.Prose), view.Captcha, view.Password)
	if code == "" && view.Status == http.StatusUnauthorized {
		return replay.CodeLoginRequired
	}
	return code
}

// GuestWallOf is WallOf for somebody who may not need to be signed in: a sign-in box beside the content is no wall.
func GuestWallOf(view capture.View) replay.Code {
	view.Password = view.Password && (!view.OnlyOffersSignIn || view.Status >= http.StatusBadRequest)
	return WallOf(view)
}

// TaskDone turns what the tab has done into steps that work for any inputs. It keeps only the start page if the task
// may have written, or if a step holds a secret.
func (t *Tab) TaskDone(recording trace.Recording, intent, answer string) library.Task {
	done := library.Task{Answer: answer}
	for _, step := range t.Capture.Steps() {
		done.Steps = append(done.Steps, step.Generalized(recording.Inputs))
	}
	if len(done.Steps) > 0 && !t.holdsSecret(done.Steps[0].Value) {
		done.Start = done.Steps[0].Value
	}
	if t.mayHaveWritten(recording, intent) || t.holdsSecret(done.Answer) ||
		slices.ContainsFunc(done.Steps, func(s capture.Step) bool { return t.holdsSecret(s.String()) }) {
		return library.Task{Start: done.Start}
	}
	return withMoreControl(done, recording.Clicks)
}

func (t *Tab) mayHaveWritten(recording trace.Recording, intent string) bool {
	since := t.actedAt
	if since.IsZero() {
		since = time.Now()
	}
	saidToRead := recording.Statement.Says == skill.SaysRead || effects.IntentEffect(intent) == effects.Reads
	// A WebSocket message may be a search or a line of chat, and nothing in it says which. So it counts as a write
	// unless the task is known to read.
	sentMessage := t.Capture.LastSocketSend().After(since) && !saidToRead
	return sentMessage || t.Capture.ChoseToWrite() || learn.MayWrite(recording, intent, since)
}
