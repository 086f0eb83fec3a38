package capture

import (
	"context"
	_ "embed" // The script is a file of its own.
	"encoding/json"
	"errors"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"
)

var (
	//go:embed pointer.js
	pointerScript string

	aimAt        = "(block) => (\n" + pointerScript + ").aim(this, block)"
	throughFrame = "(point) => (\n" + pointerScript + ").through(this, point)"
	isHovered    = "() => (\n" + pointerScript + ").hovered(this)"
)

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// An aim is where the mouse reaches an element. If it does not, Cover may describe what is in the way.
type aim struct {
	point
	Found bool
	Cover string
}

// sight finds the element's point in its tab. block is where to scroll it to first, or empty to leave the page as it is.
func (e *element) sight(block string) (seen aim, err error) {
	err = e.call(&seen, aimAt, block)
	for f := e.frame; err == nil && seen.Found && f.owner != nil; f = f.owner.frame {
		err = f.owner.call(&seen, throughFrame, seen.point)
	}
	return seen, err
}

// reach returns a point at which the mouse reaches the element. It scrolls only if it must, and tries several
// positions, since a bar that sticks to the window's edge covers only some.
func (e *element) reach() (point, error) {
	cover := ""
	for _, block := range []string{"", "center", "end", "start"} {
		seen, err := e.sight(block)
		if err != nil || seen.Found {
			return seen.point, err
		}
		if cover == "" {
			cover = seen.Cover
		}
	}
	if cover != "" {
		return point{}, obstacle("the element is covered by " + cover + ": close or answer that first")
	}
	return point{}, obstacle("the element has no size or is out of sight: open the menu or the section that holds it")
}

// A mouse sends one tab's mouse events, which the browser routes to the frame under them.
type mouse struct{ tab *rod.Page }

func (m mouse) move(to point, held bool) error {
	event := proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMouseMoved, X: to.X, Y: to.Y}
	if held {
		event.Button, event.Buttons = proto.InputMouseButtonLeft, new(1)
	}
	return event.Call(m.tab)
}

func (m mouse) down(at point, count int) error {
	return proto.InputDispatchMouseEvent{
		Type: proto.InputDispatchMouseEventTypeMousePressed, X: at.X, Y: at.Y,
		Button: proto.InputMouseButtonLeft, Buttons: new(1), ClickCount: count,
	}.Call(m.tab)
}

func (m mouse) up(at point, count int) error {
	return proto.InputDispatchMouseEvent{
		Type: proto.InputDispatchMouseEventTypeMouseReleased, X: at.X, Y: at.Y,
		Button: proto.InputMouseButtonLeft, Buttons: new(0), ClickCount: count,
	}.Call(m.tab)
}

// pointAt moves the mouse onto the element, and returns where it is.
func (p *performance) pointAt(e *element) (point, error) {
	// An element that never stops moving is taken where it is after this long.
	const maxMotion = time.Second
	at, err := e.reach()
	if err == nil {
		err = mouse{e.frame.tab()}.move(at, false)
	}
	if err != nil {
		return at, err
	}
	// The move may itself have opened something over the element.
	now, err := e.sight("")
	if err != nil {
		return at, err
	}
	isStill := now.point == at || time.Since(p.began) > maxMotion
	// The browser routes the mouse to another site's frame by what it last drew, which lags behind a scroll.
	isRouted := e.frame.owner == nil || e.is(isHovered)
	if !now.Found || !isStill || !isRouted {
		return at, obstacle("the element keeps moving from under the mouse: wait, then try again")
	}
	return now.point, nil
}

func (p *performance) hover(_ context.Context, e *element) error {
	_, err := p.pointAt(e)
	return err
}

func (p *performance) click(_ context.Context, e *element) error {
	at, err := p.pointAt(e)
	if err == nil {
		err = p.checkLabel(e)
	}
	if err != nil {
		return err
	}
	clicks, m := 1, mouse{e.frame.tab()}
	if p.step.Action == DoubleClick {
		clicks = 2
	}
	p.acted = true
	for count := 1; count <= clicks && err == nil; count++ {
		if err = m.down(at, count); err == nil {
			err = m.up(at, count)
		}
	}
	return unlessTabClosed(err)
}

// unlessTabClosed drops the error of an input event that was not acknowledged because it closed its own tab.
func unlessTabClosed(err error) error {
	if errors.Is(err, errTabClosed) || isProtocolError(err) {
		return nil
	}
	return err
}

// dragEvent is proto.InputDispatchDragEvent, with the data passed on as the browser gave it.
type dragEvent struct {
	Type string `json:"type"`
	point
	Data json.RawMessage `json:"data"`
}

func (dragEvent) ProtoReq() string { return "Input.dispatchDragEvent" }

// drag moves the mouse with its button held. If the page begins an HTML5 drag, the browser hands that over in place
// of giving it to the desktop, and it is finished with drag events.
func (p *performance) drag(ctx context.Context, e *element) error {
	target, err := p.find(ctx, p.step.Onto, p.step.OntoText)
	if err != nil {
		return err
	}
	if target == nil {
		return obstacle("the place to drop on is not on the page: take a new snapshot")
	}
	if _, err := target.reach(); err != nil {
		return obstacle("the place to drop on cannot be reached: " + err.Error())
	}
	// Dragging a selection could move a part of a secret into a field, where it would not be masked.
	if err := e.call(nil, `() => getSelection().removeAllRanges()`); err != nil {
		return err
	}
	from, err := p.pointAt(e)
	if err != nil {
		return err
	}
	tab, r := e.frame.tab(), p.session.recorder
	r.locked(func() { r.dragged = nil })
	if err := (proto.InputSetInterceptDrags{Enabled: true}).Call(tab); err != nil {
		return err
	}
	defer r.send(string(tab.SessionID), proto.InputSetInterceptDrags{})
	p.acted = true
	to, err := carry(mouse{tab}, from, target)
	if err != nil {
		return err
	}
	var data json.RawMessage
	if r.locked(func() { data = r.dragged }); data != nil {
		for _, kind := range []string{"dragEnter", "dragOver", "drop"} {
			event := dragEvent{kind, to, data}
			if _, err := tab.Call(ctx, string(tab.SessionID), event.ProtoReq(), event); err != nil {
				return err
			}
		}
	}
	return mouse{tab}.up(to, 1)
}

// carry presses the button at from, and moves to the target in steps, as scripts that follow the mouse expect.
func carry(m mouse, from point, target *element) (to point, err error) {
	// A drag begins only once the mouse has moved a few pixels.
	const nudge, steps = 6, 8
	if err = m.down(from, 1); err == nil {
		err = m.move(point{from.X + nudge, from.Y + nudge}, true)
	}
	if err == nil {
		to, err = target.reach()
	}
	for step := 1.0; step <= steps && err == nil; step++ {
		err = m.move(point{from.X + (to.X-from.X)*step/steps, from.Y + (to.Y-from.Y)*step/steps}, true)
	}
	if err == nil {
		err = m.move(to, true)
	}
	if err != nil {
		_ = m.up(from, 1) // The first error is the one to report.
	}
	return to, err
}
