package learn

import "fmt"

// The codes of a RefusalError.
const (
	CodeNoRequests      = "no_requests"
	CodeNoData          = "no_data_routes"
	CodeBadExamples     = "bad_examples"
	CodeAnswerNotFound  = "answer_not_found"
	CodeWebSocketAnswer = "websocket_answer"
	CodeInputUnused     = "typed_input_unused"
	CodeUnsupported     = "unsupported"
)

// A RefusalError says why recordings do not make a skill that can be trusted. It quotes no recorded value.
type RefusalError struct {
	Code, Reason string
}

func (r *RefusalError) Error() string { return r.Reason + " (" + r.Code + ")" }

func refuse(code, format string, args ...any) *RefusalError {
	return &RefusalError{Code: code, Reason: fmt.Sprintf(format, args...)}
}
