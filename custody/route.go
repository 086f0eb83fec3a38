package custody

import (
	"errors"
	"fmt"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// A Route is the path of one call to the signer. Each is a POST of a Request in JSON, which gets an Answer or a RefusalError.
type Route[Request, Answer any] string

// MaxMessageBytes bounds a request to the signer, and its answer.
const MaxMessageBytes = 1 << 20

// None is the request or the answer of a route that needs none.
type None struct{}

// StatementRoute returns the present statement, signed in StatementDomain.
const StatementRoute Route[None, Signed] = "/v1/statement"

// CatchUpRoute shows the signer a statement of its own. It takes that one if its state is older, as after its folder
// was restored from a backup, and returns its present statement.
const CatchUpRoute Route[Signed, Signed] = "/v1/statement/catch-up"

// The files in a signer's folder by which a program on the same machine reaches it.
const (
	// TokenFile holds the bearer token that every call needs.
	TokenFile = "token"
	// URLFile says where the signer listens, while it does.
	URLFile = "url"
)

// A Code is the reason for a RefusalError, in a form that a program can branch on.
type Code string

// The reasons that any route may give.
const (
	Invalid      Code = "invalid"
	Unauthorized Code = "unauthorized"
	// Busy means that the same request may succeed shortly.
	Busy Code = "busy"
	// Failed means that the signer could not reach its disk, its key or its network.
	Failed Code = "failed"
)

// A RefusalError is the signer's answer when it does not do what it was asked.
type RefusalError struct {
	Code    Code   `json:"code"`
	Message string `json:"detail"`
	// Limit is the limit that the request would pass, if that is the reason. Left is the most that it allows now.
	Limit usdc.Amount `json:"limit,omitempty"`
	Left  usdc.Amount `json:"left,omitempty"`
}

func (r *RefusalError) Error() string { return r.Message }

// Refuse returns a *RefusalError.
func Refuse(code Code, format string, args ...any) error {
	return &RefusalError{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Refused reports whether err is a refusal for that reason.
func Refused(err error, code Code) bool {
	refusal, refused := errors.AsType[*RefusalError](err)
	return refused && refusal.Code == code
}
