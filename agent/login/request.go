package login

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/vault"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
)

// The statuses of a request, besides vault.LoginNone, vault.LoginSaved and vault.LoginOwnerOnly.
const (
	Pending  = "pending"
	Declined = "declined"
)

const (
	// RequestLifetime is how long the person has to answer.
	RequestLifetime = 10 * time.Minute
	// MaxRequests keeps a model from burying the person in forms.
	MaxRequests = 5
	// maxOriginBytes has room for the longest host's name.
	maxOriginBytes = 270
)

// A State is all that the caller learns. It has no link: anybody who has the form's link can save a login,
// so the link goes straight to the person's browser.
type State struct {
	Origin string `json:"origin"`
	// Status is none, pending, declined, saved or owner-only.
	Status string `json:"status"`
	// FormOpened says that a form was opened in the person's own browser.
	FormOpened bool      `json:"form_opened"`
	ExpiresAt  time.Time `json:"expires_at,omitzero"`
}

// A Request is one login that the person is being asked for.
type Request struct {
	Origin string

	vault            Vault
	now              func() time.Time
	expires          time.Time
	opened, declined atomic.Bool
}

// Expired reports whether it is too late to answer.
func (r *Request) Expired() bool { return !r.now().Before(r.expires) }

// Decline records that the person said no.
func (r *Request) Decline() { r.declined.Store(true) }

// Save puts the person's answer in the vault.
func (r *Request) Save(username, password string) error {
	return r.vault.SaveFromForm(r.Origin, username, password)
}

// The origin is shown to a person and put in a command, so it may hold no lookalike or shell character.
var plainOrigin = regexp.MustCompile(`^https?://([a-z0-9._-]+|\[[0-9a-f:.]+\])(:\d+)?$`)

// Request asks the person for an origin's login by calling showForm, and returns without waiting.
// A login that is already saved is not asked for, nor is one twice in ten minutes.
func (s *Service) Request(
	ctx context.Context, rawOrigin string, showForm func(context.Context, *Request) error,
) (State, error) {
	state, err := s.Status(rawOrigin)
	if err != nil || state.Status != vault.LoginNone {
		return state, err
	}
	request := &Request{Origin: state.Origin, vault: s.vault, now: s.home.Now, expires: s.home.Now().Add(RequestLifetime)}
	first, err := s.add(request)
	if err != nil {
		return State{}, err
	}
	// If no form can be shown, the person can still save the login at a terminal.
	request.opened.Store(first && showForm(ctx, request) == nil)
	return s.Status(state.Origin)
}

func (s *Service) add(request *Request) (first bool, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.requests, func(_ string, r *Request) bool { return r.Expired() })
	if s.requests[request.Origin] != nil {
		return false, nil
	}
	if len(s.requests) >= MaxRequests {
		return false, advice.NewError("too many logins have been asked for", advice.WaitToAskForLogin)
	}
	s.requests[request.Origin] = request
	return true, nil
}

// Status says whether an origin has a login, and what has become of a request for one.
func (s *Service) Status(rawOrigin string) (State, error) {
	origin, err := skill.OriginOf(rawOrigin)
	if err != nil || len(origin) > maxOriginBytes || !plainOrigin.MatchString(origin) {
		return State{}, fmt.Errorf("%w: give an origin such as https://example.com, with its host in ASCII", home.ErrInvalid)
	}
	state := State{Origin: origin}
	if state.Status, err = s.vault.LoginStatus(origin); err != nil {
		return State{}, err
	}
	s.mu.Lock()
	request := s.requests[origin]
	s.mu.Unlock()
	switch {
	case state.Status != vault.LoginNone, request == nil || request.Expired():
	case request.declined.Load():
		state.Status = Declined
	default:
		state.Status, state.FormOpened, state.ExpiresAt = Pending, request.opened.Load(), request.expires
	}
	return state, nil
}
