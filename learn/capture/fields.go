package capture

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"

	"github.com/wayfare-market/wayfare/skill/effects"
)

// kindOfField says how a field takes a value. A label stands for its checkbox, which the page may have hidden.
const kindOfField = `() => {
	const e = this.control ?? this;
	if (e.matches('select')) return 'list';
	if (e.matches('[type=radio], [role=radio]')) return 'radio';
	return e.matches('[type=checkbox], [role=checkbox], [role=switch], [role=menuitemcheckbox]') ? 'box' : 'text';
}`

// prepareField selects a field's text for typing to replace, or puts the caret at its end.
// A date, colour or slider takes no typing, so it is set.
const prepareField = `(text, appends) => {
	if (this.readOnly) throw new Error('the field is read-only');
	if (this.matches('[type=file]')) throw new Error('the field takes a file: use upload');
	if (!this.isContentEditable && !this.matches('textarea, input:read-write, [type=range], [type=color]')) {
		throw new Error('it is not a field that takes text');
	}
	this.focus();
	if (this.matches('[type=date], [type=time], [type=datetime-local], [type=month], [type=week], [type=range], [type=color]')) {
		const before = this.value;
		this.value = text;
		if (this.value !== text) {
			this.value = before;
			throw new Error('the text is not a valid ' + this.type + (this.type === 'date' ? ', such as 2031-12-24' : ''));
		}
		for (const type of ['input', 'change']) this.dispatchEvent(new Event(type, {bubbles: true, composed: true}));
		return false;
	}
	if (appends && globalThis.wayfare?.whole?.has(this)) throw new Error('the field holds a secret, so it can only be filled anew');
	this.isContentEditable ? getSelection().selectAllChildren(this) : this.select();
	if (appends) getSelection().modify('move', 'forward', 'documentboundary');
	return true;
}`

// chooseOptions returns the first of the wanted options that the list lacks, or else null.
const chooseOptions = `(wanted) => {
	if (!this.matches('select')) throw new Error('it is not a select element: click it, then click an option');
	if (wanted.length !== 1 && !this.multiple) throw new Error('the list takes one option');
	const options = [...this.options], tidy = (s) => s.replace(/\s+/g, ' ').trim();
	const chosen = wanted.map((w) => options.find((o) => o.value === w) ?? options.find((o) => tidy(o.label) === tidy(w)) ??
		options.find((o) => tidy(o.label).toLowerCase() === tidy(w).toLowerCase()));
	if (chosen.includes(undefined)) return wanted[chosen.indexOf(undefined)];
	if (chosen.some((o) => o.matches(':disabled'))) throw new Error('the option is disabled');
	this.focus();
	if (this.multiple) for (const o of options) o.selected = chosen.includes(o);
	else this.selectedIndex = chosen[0].index;
	for (const type of ['input', 'change']) this.dispatchEvent(new Event(type, {bubbles: true, composed: true}));
	return null;
}`

const isChecked = `() => !!(this.control ?? this).checked || this.ariaChecked === 'true'`

// radioNamed finds the button of a radio button's group that has the value or the label.
const radioNamed = `(member, wanted) => {
	member = member.control ?? member;
	const tidy = (s) => String(s ?? '').replace(/\s+/g, ' ').trim().toLowerCase();
	const group = [...(member.closest('[role=radiogroup]') ?? member.getRootNode()).querySelectorAll('[type=radio], [role=radio]')]
		.filter((e) => e.name === member.name && e.form === member.form);
	return group.find((e) => e.value === wanted) ??
		group.find((e) => [e.labels?.[0]?.innerText, e.ariaLabel, e.innerText].some((label) => label && tidy(label) === tidy(wanted))) ?? null;
}`

// fill gives any kind of field a value: text, an option, or a checkbox's state.
func (p *performance) fill(ctx context.Context, e *element) error {
	var kind string
	if err := e.call(&kind, kindOfField); err != nil {
		return err
	}
	switch kind {
	case "list":
		return p.choose(ctx, e)
	case "box", "radio":
		return p.tick(ctx, e, kind == "radio")
	}
	if typable, err := p.focus(e, false); !typable {
		return err
	}
	p.acted = true
	return proto.InputInsertText{Text: p.step.Value}.Call(e.frame.tab())
}

// typeKeys adds text at a field's end, with the key events that a person's typing would cause.
func (p *performance) typeKeys(_ context.Context, e *element) error {
	if typable, err := p.focus(e, true); !typable {
		return err
	}
	p.acted = true
	for _, character := range strings.ReplaceAll(p.step.Value, "\r\n", "\n") {
		if err := typeCharacter(e.frame.tab(), character); err != nil {
			return unlessTabClosed(err)
		}
	}
	return nil
}

// focus readies a field for the step's text, and keeps that text out of the saved step if it is a secret.
// It reports false if the field was set in place of being readied.
func (p *performance) focus(e *element, appends bool) (typable bool, err error) {
	s, isSecret := p.session, e.is(`(secret) => this.matches(secret)`, secretField)
	if isSecret {
		s.secrets = append(s.secrets, p.step.Value)
	}
	if e.is(inLoginForm) {
		p.kept = Step{Action: Login, Selector: p.kept.Selector}
	} else if isSecret {
		p.kept.Value, s.unrepeatable = "[secret]", true
	}
	err = e.call(&typable, prepareField, p.step.Value, appends)
	// A field that was set may have opened a dialog.
	p.acted = errors.Is(err, ErrDialogOpen)
	return typable && err == nil, err
}

func (p *performance) choose(_ context.Context, e *element) error {
	wanted := p.step.Values
	if p.step.Action != SelectMany {
		wanted = []string{p.step.Value}
	}
	for _, label := range wanted {
		if effects.LabelWrites(label, true) {
			if err := p.session.refuseIfReading(label); err != nil {
				return err
			}
		}
	}
	var missing *string
	err := e.call(&missing, chooseOptions, append([]string{}, wanted...))
	if err == nil && missing != nil {
		// The options may still be on their way.
		return obstacle(fmt.Sprintf("the list has no option %q: give one's label or value", *missing))
	}
	p.acted = err == nil || errors.Is(err, ErrDialogOpen)
	return err
}

// tick clicks a checkbox or a radio button unless it is already as wanted.
func (p *performance) tick(ctx context.Context, e *element, isRadio bool) error {
	word := strings.ToLower(strings.TrimSpace(p.step.Value))
	on := slices.Contains([]string{"true", "on", "yes", "checked", "1"}, word)
	off := slices.Contains([]string{"false", "off", "no", "unchecked", "0", ""}, word)
	if isRadio && word != "true" {
		named, err := e.frame.element(rod.Eval(radioNamed, e.object, p.step.Value))
		switch {
		case err != nil:
			return err
		case named != nil:
			e, on = named, true
		case off && !e.is(isChecked):
			return nil
		case !on:
			return errors.New("a radio button takes true, or the label of one in its group")
		}
	}
	if !on && !off {
		return errors.New("a checkbox takes true or false")
	}
	if e.is(isChecked) == on {
		return nil
	}
	return p.click(ctx, e)
}
