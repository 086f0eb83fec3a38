package teach

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/wayfare-market/wayfare/learn/capture"
)

func (p *Session) stepFor(ctx context.Context, action Action) (capture.Step, error) {
	step, err := stepOf(action, p.Request.Inputs)
	if err != nil || step.Selector != byRef {
		return step, err
	}
	target, err := p.Capture.Locate(ctx, action.Ref, step.Action)
	if step.Selector = target.Selector; step.Action == capture.Click || step.Action == capture.DoubleClick {
		step.Value = target.Text
	}
	return step, err
}

// byRef stands for a selector until its element has been located.
const byRef = "ref"

// Pasting is refused, since it could move a password into a field whose text the snapshot shows in another form.
var paste = regexp.MustCompile(`(?i)^(.*\+)?((control|ctrl|meta)\+(.*\+)?v|shift\+(.*\+)?insert)(\+.*)?$`)

func stepOf(action Action, inputs map[string]string) (capture.Step, error) {
	step := capture.Step{Action: capture.Action(strings.ToLower(action.Kind)), Value: capture.Literal(action.Value)}
	for name := range inputs {
		step.Value = strings.ReplaceAll(step.Value, "{{"+name+"}}", "{"+name+"}")
	}
	if len(action.Value) > maxValueBytes {
		return step, fmt.Errorf("a value has at most %d bytes", maxValueBytes)
	}
	switch step.Action {
	case capture.Click, capture.DoubleClick, capture.Fill, capture.Select:
		if step.Selector = byRef; action.Ref == "" {
			return step, fmt.Errorf("%s needs the ref of an element", step.Action)
		}
	case capture.Login:
		if step.Value = ""; action.Ref != "" {
			step.Selector = byRef
		}
	case capture.Wait:
		step.Selector = "body"
	case capture.Press:
		if paste.MatchString(action.Value) {
			return step, errors.New("nothing can be pasted: fill the field")
		}
	case capture.Goto:
		if u, err := url.Parse(action.Value); err == nil && u.User != nil {
			return step, errors.New("a URL cannot hold a login")
		}
		step.Value = action.Value
	default:
		return step, errors.New("an action is click, doubleclick, fill, select, press, goto, wait or login")
	}
	return step, errors.Unwrap(step.Check(inputs))
}

func checkInputNames(inputs map[string]string) error {
	for name := range inputs {
		if place := "{" + name + "}"; len(name) > 64 || capture.Literal(place) != "{"+place+"}" {
			return fmt.Errorf("%.70q is not a name of up to 64 bytes of letters, digits, spaces, _ and -", name)
		}
	}
	return nil
}
