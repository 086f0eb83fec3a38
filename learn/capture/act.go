package capture

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-rod/rod"
)

// labelOf gives the text by which an element is found. That of a secret field is never one.
const labelOf = `(e) => e.innerText ||
	(e.type === 'password' || globalThis.wayfare?.secret.has(e) ? '' : String(e.value ?? '')) || e.ariaLabel || ''`

// findAll returns the visible matches that show the text, looking into open
// shadow roots too. If some show just that text, those that only hold it are left out.
const findAll = `(selector, text) => {
	const nth = /:nth-match\((\d+)\)$/.exec(selector);
	if (nth) selector = selector.slice(0, nth.index);
	const within = (root) => [...root.querySelectorAll(selector),
		...[...root.querySelectorAll('*')].flatMap((e) => e.shadowRoot ? within(e.shadowRoot) : [])];
	const tidy = (s) => s.replace(/\s+/g, ' ').trim().toLowerCase();
	const label = (e) => tidy((` + labelOf + `)(e));
	const shown = within(document).filter((e) => e.checkVisibility({visibilityProperty: true}));
	if (nth) return shown.slice(nth[1] - 1, nth[1]);
	if (!text) return shown;
	const exact = shown.filter((e) => label(e) === tidy(text));
	return exact.length ? exact : shown.filter((e) => label(e).includes(tidy(text)));
}`

const (
	findFirst = `(selector, text) => {
		const found = (` + findAll + `)(selector, text);
		return found.find((e) => !e.disabled) ?? found[0] ?? null;
	}`
	labelOfFirst = `(selector, text) => {
		const found = (` + findFirst + `)(selector, text);
		return found && (` + labelOf + `)(found);
	}`
	isDisabled = `() => this.matches(':disabled, [aria-disabled=true]') || !!this.control?.disabled`
)

// callerPatience is how long a step waits for an element to become usable when a caller is watching, who can do
// something about it. A script has no such help, and waits for as long as the step may take.
const callerPatience = 3 * time.Second

// A performance is one step being done.
type performance struct {
	session *Session
	// step has its inputs filled in. kept is the step as it is saved and shown, from which any secret is removed.
	step, kept Step
	began      time.Time
	// acted is set once the page has been given the step's input, after which the step is never tried again.
	acted bool
}

// Do performs a step, and waits for the page that it leads to. A step waits for its element to be visible, and acts
// once at most. It ends early if it opens a dialog, which a step that follows may answer. Its error is a *StepError.
func (s *Session) Do(ctx context.Context, step Step) error {
	concrete, err := step.Filled(s.options.Inputs)
	if err != nil {
		return &StepError{step, err}
	}
	p := &performance{session: s, step: concrete, kept: step, began: time.Now()}
	if s.stepBegan = p.began; s.firstStep.IsZero() {
		s.firstStep = p.began
	}
	bounded, cancel := context.WithTimeout(ctx, s.options.StepTimeout)
	defer cancel()
	if err = p.perform(bounded); err == nil {
		if s.done = append(s.done, p.kept); step.Action.movesOn() {
			s.movedOn = p.began
		}
		if err = s.awaitDocument(bounded); errors.Is(err, ErrDialogOpen) {
			err = nil
		}
	}
	if s.lastStep = time.Now(); err == nil {
		return nil
	}
	mayHaveWorked := p.acted && !step.Action.OpensURL() && errors.Is(err, context.DeadlineExceeded)
	if err = s.explain(ctx, err); mayHaveWorked {
		err = fmt.Errorf("%w, but the step was done: look before you repeat it, and if the page stays stuck, open it anew", err)
	}
	return &StepError{p.kept, err}
}

func (p *performance) perform(ctx context.Context) error {
	if p.step.Action.AnswersDialog() {
		return p.answerDialog(ctx)
	}
	p.session.recorder.locked(func() { p.session.recorder.prepareFor(p.step.Action) })
	return p.session.despiteDialogs(ctx, func() error {
		if err := p.act(ctx); !p.acted || !errors.Is(err, ErrDialogOpen) {
			return err
		}
		return nil
	})
}

func (p *performance) act(ctx context.Context) error {
	switch p.step.Action {
	case Goto:
		return p.navigate(ctx)
	case Back:
		return p.goBack(ctx)
	case NewTab:
		return p.openTab(ctx)
	case SwitchTab:
		return p.switchTab(ctx)
	case CloseTab:
		return p.closeTab(ctx)
	case Login:
		return p.login(ctx)
	case Press:
		return p.press(ctx)
	case Wait, WaitGone:
		return p.wait(ctx)
	case Upload:
		return p.upload(ctx)
	case Fill:
		return p.withElement(ctx, p.fill)
	case Type:
		return p.withElement(ctx, p.typeKeys)
	case Select, SelectMany:
		return p.withElement(ctx, p.choose)
	case Hover:
		return p.withElement(ctx, p.hover)
	case Drag:
		return p.withElement(ctx, p.drag)
	default:
		return p.withElement(ctx, p.click)
	}
}

// An obstacle is why an element cannot be used yet. It may pass, so the step tries again for a while.
type obstacle string

func (o obstacle) Error() string { return string(o) }

// withElement calls use with the step's element, and again with the one that then matches while use meets an obstacle.
func (p *performance) withElement(ctx context.Context, use func(context.Context, *element) error) error {
	text := ""
	if p.step.Action.FindsByText() {
		text = p.step.Value
	}
	var last error
	err := p.session.poll(ctx, func() (bool, error) {
		e, err := p.find(ctx, p.step.Selector, text)
		switch {
		case err != nil:
		case e == nil:
			err = errGone
		case p.step.Action != Hover && e.is(isDisabled):
			err = obstacle("the element is disabled: do first what the page needs to enable it")
		default:
			err = use(ctx, e)
		}
		_, mayPass := errors.AsType[obstacle](err)
		outOfPatience := p.session.attended && time.Since(p.began) > callerPatience
		if p.acted || outOfPatience || !mayPass && !errors.Is(err, errGone) {
			return true, err
		}
		if ctx.Err() == nil {
			last = err
		}
		return false, nil
	})
	if _, blocked := errors.AsType[obstacle](last); blocked && !p.acted && errors.Is(err, context.DeadlineExceeded) {
		return last
	}
	if p.acted {
		return err
	}
	return waitingFor("a visible element that matches", err)
}

// find returns nil if nothing matches now.
func (p *performance) find(ctx context.Context, selector, text string) (*element, error) {
	path, selector := splitFrames(selector)
	f, err := p.session.frameAt(ctx, path)
	if f == nil {
		return nil, err
	}
	return f.find(selector, text)
}

// WholePage is the selector of a wait for text anywhere in the tab, its frames and shadow roots included.
const WholePage = "body"

// textsWith returns those of a document and its shadow roots that hold a text.
const textsWith = `(text) => {
	const roots = (root) => [...root.querySelectorAll('*')].flatMap((e) => e.shadowRoot ? [e.shadowRoot, ...roots(e.shadowRoot)] : []);
	const shownIn = (root) => [...root.childNodes].map((n) => n.nodeType === Node.TEXT_NODE
		? root.host.checkVisibility() ? n.data : '' : n.checkVisibility?.() ? n.innerText : '').join(' ');
	const tidy = (s) => s.replace(/\s+/g, ' ').trim().toLowerCase();
	return [document.body?.innerText ?? '', ...roots(document).map(shownIn)].filter((shown) => tidy(shown).includes(tidy(text)));
}`

func (p *performance) wait(ctx context.Context) error {
	wanted, isText := p.step.Action == Wait, p.step.Selector == WholePage && p.step.Value != ""
	path, selector := splitFrames(p.step.Selector)
	err := p.session.poll(ctx, func() (bool, error) {
		f, err := p.session.frameAt(ctx, path)
		if f == nil {
			// An element has gone if its frame has.
			return !wanted && len(path) > 0 && p.session.interruption() == nil, err
		}
		if isText {
			shown, known := f.shows(p.session, p.step.Value)
			return known && shown == wanted, nil
		}
		label, err := f.evaluate(rod.Eval(labelOfFirst, selector, p.step.Value))
		return label != nil && (!label.Value.Nil() && p.session.showsUnmasked(label.Value.Str(), p.step.Value)) == wanted, err
	})
	switch {
	case isText && wanted:
		return waitingFor("the text to appear", err)
	case isText:
		return waitingFor("the text to go", err)
	case wanted:
		return waitingFor("a visible element that matches", err)
	}
	return waitingFor("the element to go", err)
}

// shows reports whether the frame, or one inside it, shows the text. That is not known while its document is changing.
func (f *frame) shows(s *Session, text string) (shown, known bool) {
	value, _ := f.evaluate(rod.Eval(textsWith, text))
	if value == nil {
		return false, false
	}
	for _, holder := range value.Value.Arr() {
		if s.showsUnmasked(holder.Str(), text) {
			return true, true
		}
	}
	for _, owner := range f.owners() {
		if inner := owner.content(); inner != nil {
			if shown, _ := inner.shows(s, text); shown {
				return true, true
			}
		}
	}
	return false, true
}

// awaitDocument lets a navigation that the step began get under way, and waits
// until the document's own scripts have run. The browser delays this package's scripts while it navigates.
func (s *Session) awaitDocument(ctx context.Context) error {
	for _, script := range []string{
		`() => new Promise((resolve) => setTimeout(resolve, 0, true))`,
		`() => document.readyState === 'complete' || performance.getEntriesByType('navigation')[0]?.domContentLoadedEventEnd > 0`,
	} {
		err := s.poll(ctx, func() (bool, error) {
			done, err := s.evaluateIn(ctx, nil, rod.Eval(script).ByPromise())
			return done != nil && done.Value.Bool(), err
		})
		if err != nil {
			return waitingFor("the page to load", err)
		}
	}
	return nil
}

// refuseIfReading notes a step that may change something, or refuses it in a task that only reads.
func (s *Session) refuseIfReading(label string) error {
	if s.readOnly {
		return fmt.Errorf("%.60q may change something, and this task only reads", label)
	}
	s.choseToWrite = true
	return nil
}
