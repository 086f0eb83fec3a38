package agent

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"time"

	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
)

// The states of a request, besides those of a login.
const (
	LoginPending  = "pending"
	LoginDeclined = "declined"
)

const (
	loginRequestLifetime = 10 * time.Minute
	// maxLoginRequests keeps a model from burying the person in forms.
	maxLoginRequests = 5
	// maxOriginBytes has room for the longest host's name.
	maxOriginBytes = 270
)

// A LoginRequest is all that the caller learns. It has no link: whoever has
// the form's link can save a login, so that goes straight to the person's browser.
type LoginRequest struct {
	Origin string `json:"origin"`
	// Status is none, pending, declined, saved or owner-only.
	Status string `json:"status"`
	// FormOpened says that a form was opened in the person's own browser.
	FormOpened bool      `json:"form_opened"`
	ExpiresAt  time.Time `json:"expires_at,omitzero"`
	Next       string    `json:"next"`
}

// The origin is shown to a person and put in a command, so it may hold no lookalike or shell character.
var plainOrigin = regexp.MustCompile(`^https?://([a-z0-9._-]+|\[[0-9a-f:.]+\])(:\d+)?$`)

// RequestLogin asks the person for an origin's login, and returns without waiting.
// A login that is already saved is not asked for, nor is one twice in ten minutes.
func (a *Agent) RequestLogin(ctx context.Context, rawOrigin string) (LoginRequest, error) {
	request, err := a.LoginStatus(rawOrigin)
	if err != nil || request.Status != LoginNone {
		return request, err
	}
	form := &loginForm{agent: a, origin: request.Origin, expires: a.now().Add(loginRequestLifetime)}
	first, err := a.noteRequest(form)
	if err != nil {
		return LoginRequest{}, err
	}
	// Without a form there is still the terminal.
	form.opened.Store(first && form.show(ctx) == nil)
	return a.LoginStatus(request.Origin)
}

func (a *Agent) noteRequest(form *loginForm) (first bool, _ error) {
	a.memory.mu.Lock()
	defer a.memory.mu.Unlock()
	if a.memory.requests == nil {
		a.memory.requests = map[string]*loginForm{}
	}
	maps.DeleteFunc(a.memory.requests, func(_ string, f *loginForm) bool { return f.over() })
	if a.memory.requests[form.origin] != nil {
		return false, nil
	}
	if len(a.memory.requests) >= maxLoginRequests {
		return false, advice.NewError("too many logins have been asked for", advice.WaitToAskForLogin)
	}
	a.memory.requests[form.origin] = form
	return true, nil
}

// LoginStatus says whether an origin has a login, and what has become of a request for one.
func (a *Agent) LoginStatus(rawOrigin string) (LoginRequest, error) {
	origin, err := skill.OriginOf(rawOrigin)
	if err != nil || len(origin) > maxOriginBytes || !plainOrigin.MatchString(origin) {
		return LoginRequest{}, fmt.Errorf("%w: give an origin such as https://example.com, with its host in ASCII", ErrInvalid)
	}
	contents, err := vault{a}.contents()
	if err != nil {
		return LoginRequest{}, err
	}
	entry := contents.Entries[origin]
	_, saved := entry.Secrets["password"]
	form, asked := recall(&a.memory.mu, &a.memory.requests, origin)
	command := fmt.Sprintf("run `wayfare vault set %s --username NAME` in their own terminal", origin)
	r := LoginRequest{Origin: origin}
	switch {
	case entry.Sealed != nil:
		r.Status, r.Next = LoginOwnerOnly, "Only the person can use this login, with `wayfare run` in their own terminal."
	case saved:
		r.Status, r.Next = LoginSaved, "Go on with the task. If the site refuses the login, have the person "+command+"."
	case !asked || form.over():
		r.Status, r.Next = LoginNone, "Request the login, or have the person "+command+"."
	case form.declined.Load():
		r.Status, r.Next = LoginDeclined, "The person declined. Go on without this login."
	default:
		if r.FormOpened = form.opened.Load(); r.FormOpened {
			command = "fill in the form that has opened in their browser, or " + command
		}
		r.Status, r.ExpiresAt = LoginPending, form.expires
		r.Next = "Have the person " + command + ", then check the status. Never ask for the password in the conversation."
	}
	return r, nil
}
