package learn

import "fmt"

// The codes of a Refusal.
const (
	CodeNoRequests      = "no_requests"
	CodeNoData          = "no_data_routes"
	CodeBadExamples     = "bad_examples"
	CodeAnswerNotFound  = "answer_not_found"
	CodeWebSocketAnswer = "websocket_answer"
	CodeInputUnused     = "typed_input_unused"
	CodeUnsupported     = "unsupported"
)

// A Refusal says why recordings do not make a skill that can be trusted. It quotes no recorded value.
type Refusal struct {
	Code, Reason string
}

func (r *Refusal) Error() string { return r.Reason + " (" + r.Code + ")" }

func refuse(code, format string, args ...any) *Refusal {
	return &Refusal{Code: code, Reason: fmt.Sprintf(format, args...)}
}
