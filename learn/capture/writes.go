package capture

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-rod/rod"

	"github.com/wayfare-market/wayfare/learn"
)

const elementLabel = `() => String(this.innerText?.trim() || this.value || this.ariaLabel || this.title || '').slice(0, 200)`

// heedLabel goes by what is on the page now, since an input can choose the button.
func (s *Session) heedLabel(element *rod.Element, step Step) error {
	label := step.Value
	if step.Action != Select {
		shown, err := element.Eval(elementLabel)
		if err != nil {
			return err
		}
		label = shown.Value.Str()
	}
	// Search forms are submitted too.
	if !learn.AsksToWrite(label) || strings.EqualFold(label, "submit") {
		return nil
	}
	if s.readOnly {
		return fmt.Errorf("%.60q may change something, and this task only reads", label)
	}
	s.choseToWrite = true
	return nil
}

// OnlyRead makes later steps refuse a control or an option whose label asks to change something.
func (s *Session) OnlyRead() { s.readOnly = true }

// ChoseToWrite reports whether a step has used such a control or option.
func (s *Session) ChoseToWrite() bool { return s.choseToWrite }

// LastSocketSend is when a page last sent a WebSocket message.
func (s *Session) LastSocketSend() (at time.Time) {
	s.recorder.locked(func() { at = s.recorder.lastSocketSend })
	return at
}
