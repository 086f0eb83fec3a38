// Package statuses is the one place where a use case's refusal gets its HTTP status. The API and the console share it.
package statuses

import (
	"cmp"
	"net/http"

	"github.com/wayfare-market/wayfare/marketplace/fault"
)

var byKind = map[fault.Kind]int{
	fault.Invalid:           http.StatusBadRequest,
	fault.Forbidden:         http.StatusForbidden,
	fault.NotFound:          http.StatusNotFound,
	fault.Conflict:          http.StatusConflict,
	fault.InsufficientFunds: http.StatusUnprocessableEntity,
	fault.RateLimited:       http.StatusTooManyRequests,
	fault.AlreadyPaid:       http.StatusConflict,
	fault.NotOwed:           http.StatusConflict,
	fault.TooLarge:          http.StatusRequestEntityTooLarge,
	fault.TimedOut:          http.StatusRequestTimeout,
	fault.UpgradeRequired:   http.StatusConflict,

	fault.InvalidKey:           http.StatusUnauthorized,
	fault.CapExceeded:          http.StatusForbidden,
	fault.SignatureExpired:     http.StatusPaymentRequired,
	fault.SignatureExpiring:    http.StatusServiceUnavailable,
	fault.BalanceTooLow:        http.StatusPaymentRequired,
	fault.AnswerExpired:        http.StatusGone,
	fault.IdempotencyKeyReused: http.StatusUnprocessableEntity,
}

// Of returns the status that answers a refusal of this kind. A kind that is missing from the table gives 500.
func Of(kind fault.Kind) int { return cmp.Or(byKind[kind], http.StatusInternalServerError) }
