// Package fault is how a use case refuses a request. A refusal has a kind for programs and a message for the caller.
// Any other error is the market's own failure: it is logged, and the caller never sees its text.
//
// A refusal names no HTTP status and no command. marketplace/server/statuses maps kinds to statuses.
package fault

import (
	"errors"
	"fmt"
)

// A Kind says what the caller should do about a refusal.
type Kind string

// The kinds that any use case may return.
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
	// UpgradeRequired refuses a skill to a caller that has not said that it reads the skill's format.
	UpgradeRequired Kind = "upgrade_required"
)

// The kinds that refuse the way in which a request is signed or paid for.
const (
	InvalidKey  Kind = "invalid_key"
	CapExceeded Kind = "cap_exceeded"
	// SignatureExpired is final: nothing will be done under that signature, so the caller may sign anew.
	SignatureExpired Kind = "signature_expired"
	// SignatureExpiring is not final: another request with that signature may still be committing.
	SignatureExpiring Kind = "signature_expiring"
	// BalanceTooLow refuses a purchase from a wallet's funds. The caller can still pay by transfer.
	BalanceTooLow Kind = "balance_too_low"
	// AnswerExpired refuses the repeat of a purchase whose answer is no longer stored.
	AnswerExpired Kind = "answer_expired"
	// IdempotencyKeyReused refuses a key that an earlier, different request used.
	IdempotencyKeyReused Kind = "idempotency_key_reused"
)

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

// KindOf returns the kind of the refusal in err, or "" if err is not a refusal.
func KindOf(err error) Kind {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Kind
	}
	return ""
}

// WithAdvice appends advice to the message of the refusal in err. The API and the console use it to name the
// command that helps, which a use case does not know. Any other error is returned as it is.
func WithAdvice(err error, advice string) error {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return &Error{Kind: refusal.Kind, Message: refusal.Message + advice}
	}
	return err
}
