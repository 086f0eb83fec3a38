package api

import (
	"errors"
	"net/http"
	"slices"
)

// The codes of problems that a client acts on.
const (
	// NotFound means that the market has no such thing, or does not show it to this wallet.
	NotFound = "not_found"
	// Forbidden means that this wallet may not do it, now or later.
	Forbidden = "forbidden"
	// RateLimited means that the wallet must wait before it asks again.
	RateLimited = "rate_limited"
)

// invalidCodes say that the request itself is wrong.
var invalidCodes = []string{"invalid", "malformed", "unsupported_version", "unknown_quote", "bad_request"}

// CodeOf returns the code of the Problem in err. It is empty if there is none.
func CodeOf(err error) string {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem.Code
	}
	return ""
}

// IsInvalid reports whether the market refused a request as wrong in itself. Other requests may still succeed.
func IsInvalid(err error) bool { return slices.Contains(invalidCodes, CodeOf(err)) }

// IsRefusal reports whether a request was answered with a clear no. It is false if the market failed or
// did not answer, since the request may then have taken effect.
func IsRefusal(err error) bool {
	problem, ok := errors.AsType[*Problem](err)
	// No list of codes would do: a proxy in front of the market may answer with none, or with its own.
	return ok && problem.Status < http.StatusInternalServerError
}
