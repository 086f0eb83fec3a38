package api

import (
	"errors"
	"net/http"
)

// The questions below tell a caller what kind of refusal an error holds, so that it need not know HTTP. They go by
// the status and not by the code, because a proxy in front of the market may answer with no code, or with its own.

// IsRefusal reports whether a request was answered with a clear no. It is false if the market failed or
// did not answer, since the request may then have taken effect.
func IsRefusal(err error) bool {
	problem, ok := errors.AsType[*Problem](err)
	return ok && problem.Status < http.StatusInternalServerError
}

// IsInvalid reports whether a request was refused as wrong in itself. Other requests may still succeed.
func IsInvalid(err error) bool { return hasStatus(err, http.StatusBadRequest) }

// IsForbidden reports whether this wallet may not do what it asked, now or later.
func IsForbidden(err error) bool { return hasStatus(err, http.StatusForbidden) }

// IsNotFound reports whether the market has no such thing, or does not show it to this wallet.
func IsNotFound(err error) bool { return hasStatus(err, http.StatusNotFound) }

// IsRateLimited reports whether the wallet must wait before it asks again.
func IsRateLimited(err error) bool { return hasStatus(err, http.StatusTooManyRequests) }

func hasStatus(err error, status int) bool {
	problem, ok := errors.AsType[*Problem](err)
	return ok && problem.Status == status
}

// CodeOf returns the code of the Problem in err, such as NotOwed. It is empty if there is none.
func CodeOf(err error) string {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem.Code
	}
	return ""
}
