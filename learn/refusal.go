package learn

import "fmt"

// A Code is the reason for a refusal, for a program.
type Code string

// The codes of a RefusalError.
const (
	CodeNoRequests      Code = "no_requests"
	CodeNoData          Code = "no_data_routes"
	CodeBadExamples     Code = "bad_examples"
	CodeAnswerNotFound  Code = "answer_not_found"
	CodeWebSocketAnswer Code = "websocket_answer"
	CodeInputUnused     Code = "typed_input_unused"
	CodeUnsupported     Code = "unsupported"
)

// A RefusalError says why recordings do not make a skill that can be trusted. It quotes no recorded value.
type RefusalError struct {
	Code   Code
	Reason string
}

func (r *RefusalError) Error() string { return r.Reason + " (" + string(r.Code) + ")" }

func refuse(code Code, format string, args ...any) *RefusalError {
	return &RefusalError{Code: code, Reason: fmt.Sprintf(format, args...)}
}
