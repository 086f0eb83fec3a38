package plan

import (
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/learn/answer"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/refusal"
)

// requestName names a call for a refusal. It leaves out the path and the query, which may hold private values.
func requestName(c *decode.Call) string {
	return fmt.Sprintf("page or data request %d (a %s to %s)", c.Index+1, c.Method, c.Origin)
}

// unanswered says why no request was found that gives the answer, and which recording would settle that.
func (t *task) unanswered() error {
	for i, example := range t.examples {
		closest := example.Calls[0]
		for _, c := range example.Calls {
			if t.Coverage(c) >= t.Coverage(closest) {
				closest = c
			}
		}
		if t.Coverage(closest) >= answer.MinCoverage {
			continue
		}
		if example.HasSocket {
			return refusal.New(refusal.CodeWebSocketAnswer, "in recording %d no HTTP response holds the answer, and the page's "+
				"WebSocket has no text messages that hold it and show where it ends: record until the page has shown the whole "+
				"answer, or do the task in Wayfare's browser, which can repeat it there", i+1)
		}
		next := "give as the answer only text that the site sent, without what the page works out or adds as labels"
		if !slices.ContainsFunc(example.Calls, func(c *decode.Call) bool { return len(c.Doc.Body) > 0 }) {
			next = "none of its responses has a body, so export the HAR with content"
		} else if len(t.examples) > 1 {
			next = "check that the examples are in the recordings' order, and " + next
		}
		return refusal.New(refusal.CodeAnswerNotFound, "in recording %d no response holds the answer. The closest, %s, has %.0f%% of it: %s",
			i+1, requestName(closest), 100*t.Coverage(closest), next)
	}
	return refusal.New(refusal.CodeAnswerNotFound, "each recording has a response that holds its answer, but no one request gives "+
		"it in all of them: record the task twice by the same steps, and end with the answer on the page")
}
