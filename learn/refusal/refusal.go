// Package refusal is how any stage of learning says that the recordings make no skill that can be trusted.
package refusal

import (
	"fmt"
)

// A Code is the reason for a refusal, for a program.
type Code string

// The codes of an Error.
const (
	CodeNoRequests      Code = "no_requests"
	CodeNoData          Code = "no_data_routes"
	CodeBadExamples     Code = "bad_examples"
	CodeAnswerNotFound  Code = "answer_not_found"
	CodeWebSocketAnswer Code = "websocket_answer"
	CodeInputUnused     Code = "typed_input_unused"
	CodeWhichPage       Code = "which_page"
	CodeUnsupported     Code = "unsupported"
)

// An Error says why recordings do not make a skill that can be trusted. Its reason names what could not be
// explained and, where another recording would settle that, which one. It quotes no recorded value.
type Error struct {
	Code   Code
	Reason string
	// MayHaveWritten means that doing the recorded task again could make its change twice.
	MayHaveWritten bool
}

func (r *Error) Error() string {
	text := r.Reason + " (" + string(r.Code) + ")"
	if r.MayHaveWritten {
		text += ". The recorded change may already be saved on the site, so do not repeat it: " +
			"record again only when another change is wanted"
	}
	return text
}

// New returns a refusal, whose reason is formatted as by fmt.Sprintf.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Reason: fmt.Sprintf(format, args...)}
}
