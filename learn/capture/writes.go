package capture

import (
	"time"

	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill/effects"
)

const describeControl = `() => ({
	label: String(this.innerText?.trim() || this.value || this.ariaLabel || this.title || '').slice(0, 200),
	value: String(this.getAttribute('value') ?? this.dataset?.value ?? '').slice(0, 200),
	link: /^[^#]/.test(this.closest('a[href]')?.getAttribute('href') ?? '') && /^http/.test(this.closest('a').href),
})`

const (
	clickable = `a, button, input[type=submit], input[type=button], [role=button], [role=link], [role=menuitem], ` +
		`[onclick]:not(input, textarea, :has(a, button, [onclick]))`
	maxClicks = 1000
)

// A shownControl is what describeControl returns.
type shownControl struct {
	Label, Value string
	Link         bool
}

// noteClick keeps a click of the person's or of a step's, so that learning can tell what a request was for.
func (o *observed) noteClick(control shownControl, unixMS int64) {
	if len(o.clicks) < maxClicks {
		o.clicks = append(o.clicks, trace.Click{
			At: time.UnixMilli(unixMS), Label: control.Label, Value: control.Value, MayBeName: control.Link,
		})
	}
}

// checkLabel notes, or refuses, a step whose control asks to change something. It reads the label from the page as it
// is now, since an input can decide which button a step finds.
func (p *performance) checkLabel(e *element) error {
	var shown shownControl
	if err := e.call(&shown, describeControl); err != nil {
		return err
	}
	// A box that is given a value is a choice, like an option of a list.
	if !effects.LabelWrites(shown.Label, shown.Link || p.step.Action == Fill) {
		return nil
	}
	return p.session.refuseIfReading(shown.Label)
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
