// Package fault is how a use case refuses. Its messages are written for the
// caller; any other error is the market's own and is shown to nobody.
package fault

import (
	"fmt"
	"net/http"
)

// A Kind says what the caller should do about a refusal.
type Kind string

// The kinds.
const (
	Invalid           Kind = "invalid"
	Forbidden         Kind = "forbidden"
	NotFound          Kind = "not_found"
	Conflict          Kind = "conflict"
	InsufficientFunds Kind = "insufficient_funds"
	RateLimited       Kind = "rate_limited"
	AlreadyPaid       Kind = "already_paid"
	NotOwed           Kind = "not_owed"
	TooLarge          Kind = "too_large"
	TimedOut          Kind = "timed_out"
)

var statuses = map[Kind]int{
	Invalid:           http.StatusBadRequest,
	Forbidden:         http.StatusForbidden,
	NotFound:          http.StatusNotFound,
	Conflict:          http.StatusConflict,
	InsufficientFunds: http.StatusUnprocessableEntity,
	RateLimited:       http.StatusTooManyRequests,
	AlreadyPaid:       http.StatusConflict,
	NotOwed:           http.StatusConflict,
	TooLarge:          http.StatusRequestEntityTooLarge,
	TimedOut:          http.StatusRequestTimeout,
}

// Status is how the API and the console answer it.
func (k Kind) Status() int { return statuses[k] }

// An Error is a refusal.
type Error struct {
	Kind    Kind
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns a refusal of this kind.
func (k Kind) Errorf(format string, args ...any) error {
	return &Error{Kind: k, Message: fmt.Sprintf(format, args...)}
}
