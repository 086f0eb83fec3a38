package export

import "github.com/wayfare-market/wayfare/skill"

// waiting returns a sentence for a route that is more than one request and one response, which OpenAPI cannot express.
func waiting(step skill.Step) string {
	switch {
	case step.Poll != nil:
		return " It is sent again until its job is done."
	case step.UsesSocket():
		return " It is a WebSocket: any body is one message, and the response is made from the messages that answer it."
	case step.Receive != nil:
		return " It answers with a stream, and the response is made from that stream's messages."
	default:
		return ""
	}
}
