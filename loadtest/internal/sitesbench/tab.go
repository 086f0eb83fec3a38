package sitesbench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"github.com/wayfare-market/wayfare/dev/apps"
	"github.com/wayfare-market/wayfare/internal/chromium"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/loadtest/internal/apptasks"
)

// pollEvery is short, since each wait adds to the browser's time.
const pollEvery = 5 * time.Millisecond

// A tab is the browser at its quickest: already open and signed in, with a warm cache, and with nothing recorded. It
// does not use package capture's sessions, whose recording and waits for a page to rest would slow it.
type tab struct {
	process *chromium.Process
	page    *rod.Page
	account apps.Data
}

// openTab launches a browser, and does the steps that are needed only once.
func openTab(ctx context.Context, account apps.Data, steps []string) (_ *tab, err error) {
	t := &tab{account: account}
	if t.process, err = chromium.Launch(chromium.Options{}); err != nil {
		return nil, err
	}
	browser := rod.New().ControlURL("").Client(cdp.New().Start(t.process)).NoDefaultDevice().Context(ctx)
	if err = browser.Connect(); err == nil {
		t.page, err = browser.Page(proto.TargetCreateTarget{})
	}
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, turnTimeout)
		defer cancel()
		err = t.doAll(ctx, steps, nil)
	}
	if err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (t *tab) close() { t.process.Stop() }

// perform returns the answer, and the time from asking for the first page until the page first showed it.
func (t *tab) perform(ctx context.Context, steps []string, where string, c apptasks.Case) (answer string, took time.Duration, _ error) {
	shows, err := filled("wait "+where, c.Inputs)
	if err != nil {
		return "", 0, err
	}
	began := time.Now()
	if err := t.doAll(ctx, steps, c.Inputs); err != nil {
		return "", 0, err
	}
	err = t.poll(ctx, rod.Eval(textOfAll, shows.Selector, shows.Value), func(text *proto.RuntimeRemoteObject) bool {
		answer = text.Value.Str()
		return c.Check(answer) == nil
	})
	took = time.Since(began)
	if err != nil {
		return "", 0, fmt.Errorf("wait for the browser's answer: %w", errors.Join(err, c.Check(answer)))
	}
	// A page that stayed open would go on calling the site while the others are timed.
	return answer, took, t.page.Context(ctx).Navigate("about:blank")
}

func filled(text string, inputs apptasks.Inputs) (capture.Step, error) {
	step, err := capture.ParseStep(text)
	if err != nil {
		return step, err
	}
	return step.Filled(inputs)
}

func (t *tab) doAll(ctx context.Context, steps []string, inputs apptasks.Inputs) error {
	for _, text := range steps {
		step, err := filled(text, inputs)
		if err == nil {
			err = t.do(ctx, step)
		}
		if err != nil {
			return fmt.Errorf("the browser's step %q: %w", text, err)
		}
	}
	return nil
}

// matches gives the visible elements that show the text.
const matches = `(selector, text) => [...document.querySelectorAll(selector)]
	.filter((e) => e.checkVisibility({visibilityProperty: true}) && (e.innerText ?? '').includes(text))`

const (
	textOfAll = `(selector, text) => (` + matches + `)(selector, text).map((e) => e.innerText).join('\n')`
	anyShown  = `(selector, text) => (` + matches + `)(selector, text).length > 0`
	noneLeft  = `(selector, text) => (` + matches + `)(selector, text).length === 0`
	// firstUsable waits for the page's own scripts, which would miss an earlier action, but not for its images.
	firstUsable = `(selector, text) => performance.getEntriesByType('navigation')[0]?.domContentLoadedEventEnd > 0 &&
		(` + matches + `)(selector, text).find((e) => !e.disabled) || null`
)

// These are the functions that actOn calls.
const (
	selectText   = `(e) => { e.focus(); e.select(); return true }`
	chooseOption = `(e, value) => { e.value = value; return e.dispatchEvent(new Event('change', {bubbles: true})) }`
	// centre gives null while something else covers the element.
	centre = `(e) => {
		e.scrollIntoViewIfNeeded();
		const box = e.getClientRects()[0], x = box.left + box.width / 2, y = box.top + box.height / 2;
		return e.contains(document.elementFromPoint(x, y)) ? {x, y} : null;
	}`
)

func (t *tab) do(ctx context.Context, step capture.Step) error {
	switch step.Action {
	case capture.Goto:
		return t.page.Context(ctx).Navigate(step.Value)
	case capture.Press:
		return t.press(step.Value)
	case capture.Login:
		return t.login(ctx)
	case capture.Fill:
		return t.fill(ctx, step.Selector, step.Value)
	case capture.Select:
		_, err := t.actOn(ctx, step.Selector, "", chooseOption, step.Value)
		return err
	case capture.Click:
		return t.click(ctx, step, 1)
	case capture.DoubleClick:
		return t.click(ctx, step, 2)
	case capture.WaitGone:
		return t.poll(ctx, rod.Eval(noneLeft, step.Selector, step.Value), isTrue)
	default:
		return t.poll(ctx, rod.Eval(anyShown, step.Selector, step.Value), isTrue)
	}
}

func isTrue(value *proto.RuntimeRemoteObject) bool { return value.Value.Bool() }

// poll repeats a script until its value is wanted. A script fails while the page is being replaced, and is then tried
// again too.
func (t *tab) poll(ctx context.Context, script *rod.EvalOptions, wanted func(*proto.RuntimeRemoteObject) bool) error {
	for {
		value, err := t.page.Context(ctx).Evaluate(script)
		if err == nil && wanted(value) {
			return nil
		}
		if ended := pause.For(ctx, pollEvery); ended != nil {
			return errors.Join(ended, err)
		}
	}
}

// actOn waits for an element, and calls a function of it and of value. It returns what that gives, which must not be null.
func (t *tab) actOn(ctx context.Context, selector, text, function, value string) (result *proto.RuntimeRemoteObject, _ error) {
	script := `(selector, text, value) => {
		const element = (` + firstUsable + `)(selector, text);
		return element && (` + function + `)(element, value);
	}`
	err := t.poll(ctx, rod.Eval(script, selector, text, value), func(got *proto.RuntimeRemoteObject) bool {
		result = got
		return !got.Value.Nil()
	})
	return result, err
}

func (t *tab) fill(ctx context.Context, selector, text string) error {
	if _, err := t.actOn(ctx, selector, "", selectText, ""); err != nil {
		return err
	}
	return t.page.Context(ctx).InsertText(text)
}

// click uses the mouse at once. Rod's own click first waits for the element to stop moving.
func (t *tab) click(ctx context.Context, step capture.Step, clicks int) error {
	at, err := t.actOn(ctx, step.Selector, step.Value, centre, "")
	if err != nil {
		return err
	}
	err = t.page.Mouse.MoveTo(proto.Point{X: at.Value.Get("x").Num(), Y: at.Value.Get("y").Num()})
	for count := 1; count <= clicks && err == nil; count++ {
		err = t.page.Mouse.Click(proto.InputMouseButtonLeft, count)
	}
	return err
}

func (t *tab) press(keys string) error {
	switch keys {
	case "Enter":
		return t.page.Keyboard.Type(input.Enter)
	case "Control+a":
		return t.page.KeyActions().Press(input.ControlLeft).Type(input.KeyA).Do()
	default:
		return errors.New("the timed browser presses only Enter and Control+a")
	}
}

func (t *tab) login(ctx context.Context) error {
	const password, username = "input[type=password]", "form:has(input[type=password]) input[type=text]"
	asksName, err := t.actOn(ctx, password, "", `(_, selector) => !!document.querySelector(selector)`, username)
	if err == nil && asksName.Value.Bool() {
		err = t.fill(ctx, username, t.account.Username)
	}
	if err != nil {
		return err
	}
	return t.fill(ctx, password, t.account.Password)
}
