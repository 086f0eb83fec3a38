package capture

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/go-rod/rod"

	"github.com/wayfare-market/wayfare/learn"
)

const describeControl = `() => ({
	label: String(this.innerText?.trim() || this.value || this.ariaLabel || this.title || '').slice(0, 200),
	link: /^[^#]/.test(this.closest('a[href]')?.getAttribute('href') ?? '') && /^http/.test(this.closest('a').href),
})`

// startsName is true of "New York" and "Order by price", which options and links show, and not of "Mark as read".
var (
	startsName  = regexp.MustCompile(`(?i)^(new|mark|post|book|order|set|clear|close|like|change|reserve|transfer)\W+\w`)
	staysAction = regexp.MustCompile(`(?i)^\w+\s+(as|all|now|this)\b`)
)

func asksToWrite(label string, mayBeName bool) bool {
	if mayBeName && startsName.MatchString(label) && !staysAction.MatchString(label) {
		return false
	}
	// Search forms are submitted too.
	return learn.AsksToWrite(label) && !strings.EqualFold(label, "submit")
}

// heedLabel goes by what is on the page now, since an input can choose the button.
func (s *Session) heedLabel(element *rod.Element, step Step) error {
	label, mayBeName := step.Value, true
	if step.Action != Select {
		shown, err := element.Eval(describeControl)
		if err != nil {
			return err
		}
		label, mayBeName = shown.Value.Get("label").Str(), shown.Value.Get("link").Bool()
	}
	if !asksToWrite(label, mayBeName) {
		return nil
	}
	if s.readOnly {
		return fmt.Errorf("%.60q may change something, and this task only reads", label)
	}
	s.choseToWrite = true
	return nil
}

// RefuseWrites makes later steps refuse a control or an option whose label asks to change something.
func (s *Session) RefuseWrites() { s.readOnly = true }

// ChoseToWrite reports whether a step has used such a control or option.
func (s *Session) ChoseToWrite() bool { return s.choseToWrite }

// LastSocketSend is when a page last sent a WebSocket message.
func (s *Session) LastSocketSend() (at time.Time) {
	s.recorder.locked(func() { at = s.recorder.lastSocketSend })
	return at
}
