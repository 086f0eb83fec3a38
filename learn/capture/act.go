package capture

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"
)

// findAll returns the visible matches that show the text, looking into open
// shadow roots too. If some show just that text, those that only hold it are left out.
const findAll = `(selector, text) => {
	const nth = /:nth-match\((\d+)\)$/.exec(selector);
	if (nth) selector = selector.slice(0, nth.index);
	const within = (root) => [...root.querySelectorAll(selector),
		...[...root.querySelectorAll('*')].flatMap((e) => e.shadowRoot ? within(e.shadowRoot) : [])];
	const tidy = (s) => s.replace(/\s+/g, ' ').trim().toLowerCase();
	const label = (e) => tidy(e.innerText || (e.type === 'password' ? '' : String(e.value ?? '')) || e.ariaLabel || '');
	const shown = within(document).filter((e) => e.checkVisibility({visibilityProperty: true}));
	if (nth) return shown.slice(nth[1] - 1, nth[1]);
	if (!text) return shown;
	const exact = shown.filter((e) => label(e) === tidy(text));
	return exact.length ? exact : shown.filter((e) => label(e).includes(tidy(text)));
}`

const findFirst = `(selector, text, usable) => (` + findAll + `)(selector, text).find((e) => !(usable && e.disabled)) ?? null`

// prepareField selects a field's text, for typing to replace. A date, colour or slider takes no typing, so it is set.
const prepareField = `(text) => {
	if (!this.isContentEditable && (!this.matches('textarea, input:read-write, [type=range], [type=color]') || this.readOnly)) {
		throw new Error('it is not a field that takes text');
	}
	this.focus();
	if (this.matches('[type=date], [type=time], [type=datetime-local], [type=month], [type=week], [type=range], [type=color]')) {
		Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value').set.call(this, text);
		if (this.value !== text) throw new Error('the text is not a valid ' + this.type);
		for (const type of ['input', 'change']) this.dispatchEvent(new Event(type, {bubbles: true, composed: true}));
		return false;
	}
	this.isContentEditable ? getSelection().selectAllChildren(this) : this.select();
	return true;
}`

const chooseOption = `(wanted) => {
	if (!this.matches('select')) throw new Error('it is not a select element');
	const options = [...this.options];
	const option = options.find((o) => o.value === wanted) ?? options.find((o) => o.label.trim() === wanted);
	if (!option) return false;
	this.focus();
	this.selectedIndex = option.index;
	for (const type of ['input', 'change']) this.dispatchEvent(new Event(type, {bubbles: true, composed: true}));
	return true;
}`

// Do performs a step, and waits for the page that it leads to. A step waits for
// its element to be visible, and acts once at most.
func (s *Session) Do(ctx context.Context, step Step) error {
	concrete, err := step.Filled(s.options.Inputs)
	if err == nil {
		s.stepBegan = time.Now()
		if s.firstStep.IsZero() {
			s.firstStep = s.stepBegan
		}
		bounded, cancel := context.WithTimeout(ctx, s.options.StepTimeout)
		defer cancel()
		if err = s.act(bounded, concrete, &step); err == nil {
			s.done = append(s.done, step)
			err = s.awaitDocument(bounded)
		}
		s.lastStep = time.Now()
	}
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		awaited := "the page to respond"
		if timeout, ok := errors.AsType[timeoutError](err); ok {
			awaited = string(timeout)
		}
		return fmt.Errorf("step %q: gave up after %s waiting for %s", step, s.options.StepTimeout, awaited)
	}
	if err != nil {
		return fmt.Errorf("step %q: %w", step, err)
	}
	return nil
}

// act performs a step. reported is the step as it is kept and shown, and act removes any secret from it.
func (s *Session) act(ctx context.Context, step Step, reported *Step) error {
	if step.Action == Login {
		return s.login(ctx, step.Selector)
	}
	if step.Selector == "" {
		page, err := s.page(ctx)
		if err != nil {
			return err
		}
		if step.Action == Press {
			return press(page, step.Value)
		}
		if err := page.Navigate(step.Value); err != nil {
			return err
		}
		// A new window leaves the keyboard in its address bar.
		return proto.PageBringToFront{}.Call(page)
	}
	if step.Action == WaitGone {
		return waitingFor("the element to go", s.poll(ctx, func() (bool, error) {
			_, found, err := s.search(ctx, rod.Eval(findFirst, step.Selector, step.Value, false).ByObject())
			return found != nil && found.ObjectID == "", err
		}))
	}
	element, err := s.find(ctx, step)
	if err != nil {
		return err
	}
	if step.Action == Click || step.Action == DoubleClick || step.Action == Select {
		if err := s.checkLabel(element, step); err != nil {
			return err
		}
	}
	switch step.Action {
	case Click:
		return element.Click(proto.InputMouseButtonLeft, 1)
	case DoubleClick:
		if err := element.Click(proto.InputMouseButtonLeft, 1); err != nil {
			return err
		}
		return element.Page().Mouse.Click(proto.InputMouseButtonLeft, 2)
	case Fill:
		secret, err := element.Eval(`(secret) => this.matches(secret)`, secretField)
		isSecret := err == nil && secret.Value.Bool()
		if isSecret {
			s.secrets = append(s.secrets, step.Value)
		}
		if login, err := element.Eval(inLoginForm); err == nil && login.Value.Bool() {
			*reported = Step{Action: Login, Selector: reported.Selector}
		} else if isSecret {
			reported.Value, s.unrepeatable = "[secret]", true
		}
		typable, err := element.Eval(prepareField, step.Value)
		if err != nil || !typable.Value.Bool() {
			return scriptError(err)
		}
		return element.Page().Context(ctx).InsertText(step.Value)
	case Select:
		// The options may still be on their way.
		return waitingFor("the option", s.poll(ctx, func() (bool, error) {
			chosen, err := element.Eval(chooseOption, step.Value)
			return err == nil && chosen.Value.Bool(), scriptError(err)
		}))
	default:
		return nil
	}
}

func press(page *rod.Page, chord string) error {
	keys, err := parseKeys(chord)
	if err != nil {
		return err
	}
	modifiers := 0
	for _, key := range keys {
		modifiers |= key.Modifier()
		if err := key.Encode(proto.InputDispatchKeyEventTypeKeyDown, modifiers).Call(page); err != nil {
			return err
		}
	}
	for _, key := range slices.Backward(keys) {
		modifiers &^= key.Modifier()
		if err := key.Encode(proto.InputDispatchKeyEventTypeKeyUp, modifiers).Call(page); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) find(ctx context.Context, step Step) (element *rod.Element, err error) {
	text := ""
	if !step.Action.entersValue() {
		text = step.Value
	}
	err = s.poll(ctx, func() (bool, error) {
		page, found, err := s.search(ctx, rod.Eval(findFirst, step.Selector, text, step.Action != Wait).ByObject())
		if err != nil || found == nil || found.ObjectID == "" {
			return false, err
		}
		element, err = page.ElementFromObject(found)
		return err == nil, nil // It fails when the page has just been left.
	})
	return element, waitingFor("a visible element that matches", err)
}

// awaitDocument lets a navigation that the step began get under way, and waits
// until the document's own scripts have run. The browser delays this package's scripts while it navigates.
func (s *Session) awaitDocument(ctx context.Context) error {
	for _, script := range []string{
		`() => new Promise((resolve) => setTimeout(resolve, 0, true))`,
		`() => document.readyState === 'complete' || performance.getEntriesByType('navigation')[0]?.domContentLoadedEventEnd > 0`,
	} {
		err := s.poll(ctx, func() (bool, error) {
			_, done, err := s.evaluate(ctx, rod.Eval(script).ByPromise())
			return done != nil && done.Value.Bool(), err
		})
		if err != nil {
			return waitingFor("the page to load", err)
		}
	}
	return nil
}

// evaluate runs a script in the newest tab. Its value is nil when the document
// went away meanwhile, in which case the caller tries again.
func (s *Session) evaluate(ctx context.Context, script *rod.EvalOptions) (*rod.Page, *proto.RuntimeRemoteObject, error) {
	var value *proto.RuntimeRemoteObject
	page, err := s.page(ctx)
	if err == nil {
		value, err = page.Evaluate(script)
	}
	if errors.Is(err, &rod.EvalError{}) {
		return nil, nil, scriptError(err)
	}
	return page, value, nil
}

// scriptError keeps an exception's message and drops its stack.
func scriptError(err error) error {
	if thrown, ok := errors.AsType[*rod.EvalError](err); ok && thrown.Exception != nil {
		message, _, _ := strings.Cut(thrown.Exception.Description, "\n")
		return errors.New(strings.TrimPrefix(message, "Error: "))
	}
	return err
}

// A timeoutError names what did not come in time.
type timeoutError string

func (e timeoutError) Error() string { return "timed out waiting for " + string(e) }
func (timeoutError) Unwrap() error   { return context.DeadlineExceeded }

func waitingFor(what string, err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return timeoutError(what)
	}
	return err
}
