package sharing

import (
	"strings"

	"github.com/wayfare-market/wayfare/skill"
)

// eachAwaited passes the recorded names and states that a step waits for through change, in place.
func eachAwaited(step *skill.Step, change func(name string) string) {
	for _, condition := range step.Conditions() {
		condition.Path = namesInMessage(condition.Path, change)
		condition.Equals = namesInTemplate(condition.Equals, change)
	}
	if poll := step.Poll; poll != nil {
		poll.Element = namesInPath(skill.HTML, poll.Element, change)
	}
	if r := step.Receive; r != nil {
		r.Join, r.Namespace = namesInMessage(r.Join, change), namesInPath(skill.JSON, r.Namespace, change)
		r.Subprotocol = change(r.Subprotocol)
	}
}

// namesInMessage leaves out the first step of a pointer into a message, which is the format's own.
func namesInMessage(path string, change func(name string) string) string {
	for _, own := range []string{"/event", "/data"} {
		if rest, found := strings.CutPrefix(path, own); found && (rest == "" || rest[0] == '/') {
			return own + namesInPath(skill.JSON, rest, change)
		}
	}
	return namesInPath(skill.JSON, path, change)
}
