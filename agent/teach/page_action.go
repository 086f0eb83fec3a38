package teach

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/learn/capture"
)

const (
	maxValueBytes = 100_000
	maxListItems  = 100
)

// ActionKinds are the kinds of an Action.
var ActionKinds = strings.Fields("click doubleclick hover drag fill type select form press goto back wait wait_gone " +
	"accept dismiss tab new_tab close_tab upload login")

// An Action is one thing to do in a page. In its values, {name} stands for an input.
type Action struct {
	// Kind is one of ActionKinds.
	Kind string `json:"kind"`
	// Ref names the element to act on. For login it may name the form or one of its fields.
	Ref string `json:"ref,omitempty"`
	// Value is the text to fill or wait for, the option, the key, the URL, a prompt's answer or a tab's number.
	Value string `json:"value,omitempty"`
	// Values are the options to select, or the paths to upload.
	Values []string `json:"values,omitempty"`
	// To is the ref of the element on which a drag ends.
	To string `json:"to,omitempty"`
	// Fields are what a form action fills, in order.
	Fields []FieldValue `json:"fields,omitempty"`
}

// A FieldValue is a field's text, its option, or true or false for a checkbox or a radio button.
type FieldValue struct {
	Ref   string `json:"ref"`
	Value string `json:"value"`
}

// perform does an action. If a dialog opens before all of it is done, undone says what is left.
func (p *Session) perform(ctx context.Context, action Action) (undone string, _ error) {
	action.Kind = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(action.Kind)), "-", "_")
	if d, asks := p.Capture.Dialog(); asks && !capture.Action(action.Kind).AnswersDialog() {
		return "", fmt.Errorf("%w: %w (%s %q)", home.ErrInvalid, capture.ErrDialogOpen, d.Type, abridge(p.Mask(d.Message), 200))
	}
	if action.Kind == "form" {
		return p.fillForm(ctx, action.Fields)
	}
	step, err := p.stepFor(ctx, action)
	if step.Action == capture.WaitGone && errors.Is(err, capture.ErrNoRef) {
		return "", nil
	}
	if err == nil {
		err = p.doStep(ctx, step)
	}
	if errors.Is(err, capture.ErrDialogOpen) {
		return "A dialog opened first, so the action was not done.", nil
	}
	if err != nil && action.Ref != "" && !errors.Is(err, home.ErrInvalid) {
		err = fmt.Errorf("%s %.20s: %w", action.Kind, action.Ref, err)
	}
	return "", err
}

func (p *Session) doStep(ctx context.Context, step capture.Step) error {
	err := withoutStep(p.DoUnlessChallenged(ctx, step))
	if errors.Is(err, browser.ErrChallenge) {
		return fmt.Errorf("%w: %w", home.ErrInvalid, err)
	}
	return err
}

// withoutStep leaves a step's selector out of its error, since the caller knows the element by its ref.
func withoutStep(err error) error {
	if failed, ok := errors.AsType[*capture.StepError](err); ok {
		return failed.Reason
	}
	return err
}

// fillForm finds every field before it fills any, so that a wrong ref changes nothing.
func (p *Session) fillForm(ctx context.Context, fields []FieldValue) (undone string, err error) {
	if len(fields) == 0 || len(fields) > maxListItems {
		return "", fmt.Errorf("%w: form takes 1 to %d fields, each with a ref and a value", home.ErrInvalid, maxListItems)
	}
	stepOfField := func(field FieldValue) (capture.Step, error) {
		return p.stepFor(ctx, Action{Kind: string(capture.Fill), Ref: field.Ref, Value: field.Value})
	}
	steps := make([]capture.Step, len(fields))
	for i, field := range fields {
		if steps[i], err = stepOfField(field); err != nil {
			return "", err
		}
	}
	for i, field := range fields {
		// Filling a field may move the next, whose ref then finds it best, or draw it anew, when only its selector does.
		if moved, err := stepOfField(field); err == nil {
			steps[i] = moved
		}
		if err := p.doStep(ctx, steps[i]); errors.Is(err, capture.ErrDialogOpen) {
			return "A dialog opened, so the fields from " + field.Ref + " on were not filled.", nil
		} else if err != nil {
			return "", fmt.Errorf("%d of %d fields were filled, and %s was not: %w", i, len(fields), field.Ref, err)
		}
	}
	return "", nil
}

func (p *Session) stepFor(ctx context.Context, action Action) (step capture.Step, err error) {
	if action.Kind == "goto" || action.Kind == "new_tab" {
		action.Value = p.absolute(action.Value)
	}
	if step, err = stepOf(action, p.Request.Inputs); err == nil && step.Selector == byRef {
		var target capture.Target
		target, err = p.Capture.Locate(ctx, action.Ref, step.Action)
		// A wait may name the text that the element is to show or to lose.
		waitsForText := !step.Action.TouchesPage() && step.Value != ""
		if step.Selector = target.Selector; step.Action.FindsByText() && !waitsForText {
			step.Value = target.Text
		}
	}
	if err == nil && step.Onto == byRef {
		var target capture.Target
		target, err = p.Capture.Locate(ctx, action.To, step.Action)
		step.Onto, step.OntoText = target.Selector, target.Text
	}
	if err != nil {
		err = fmt.Errorf("%w: %w", home.ErrInvalid, err)
	}
	return step, err
}

// absolute resolves an address that is relative to the page, as a snapshot's are.
func (p *Session) absolute(address string) string {
	base, err := url.Parse(p.View.WebURL)
	relative, unreadable := url.Parse(address)
	if err != nil || unreadable != nil || relative.IsAbs() || address == "" || isPartial(address) {
		return address
	}
	address = base.ResolveReference(relative).String()
	for name := range p.Request.Inputs {
		address = strings.ReplaceAll(address, url.PathEscape("{"+name+"}"), "{"+name+"}")
	}
	return address
}

// isPartial reports whether an address was cut short or masked for a snapshot, and so would lead somewhere else.
func isPartial(address string) bool {
	return strings.HasSuffix(address, "…") || strings.Contains(address, mask.Mark) || strings.Contains(address, mask.TypedMark)
}

// byRef stands for a selector until its element has been located.
const byRef = "ref"

// Pasting is refused, since it could move a password into a field whose text the snapshot shows in another form.
var paste = regexp.MustCompile(`(?i)^(.*\+)?((control|ctrl|meta)\+(.*\+)?v|shift\+(.*\+)?insert)(\+.*)?$`)

func stepOf(action Action, inputs map[string]string) (capture.Step, error) {
	if err := action.check(); err != nil {
		return capture.Step{}, err
	}
	step := capture.Step{Action: capture.Action(strings.ReplaceAll(action.Kind, "_", "-")), Value: withInputs(action.Value, inputs)}
	for _, value := range action.Values {
		step.Values = append(step.Values, withInputs(value, inputs))
	}
	if action.Ref != "" {
		step.Selector = byRef
	}
	switch step.Action {
	case capture.Drag:
		step.Onto = byRef
	case capture.Select:
		if action.Values != nil {
			step.Action, step.Value = capture.SelectMany, ""
		}
	case capture.Upload:
		if len(step.Values) == 0 && step.Value != "" {
			step.Values = []string{step.Value}
		}
		step.Value = ""
	case capture.Wait, capture.WaitGone:
		step.Selector = cmp.Or(step.Selector, capture.WholePage)
	case capture.Goto, capture.NewTab:
		step.Selector, step.Value = "", action.Value
	case capture.Login:
		step.Value = ""
	case capture.Back, capture.Dismiss:
		step.Selector, step.Value = "", ""
	case capture.Accept, capture.SwitchTab, capture.CloseTab:
		step.Selector = ""
	}
	return step, errors.Unwrap(step.Check(inputs))
}

func (a Action) check() error {
	isKind := func(kinds string) bool { return slices.Contains(strings.Fields(kinds), a.Kind) }
	address, _ := url.Parse(a.Value)
	switch {
	case !slices.Contains(ActionKinds, a.Kind):
		return errors.New("an action's kind is one of " + strings.Join(ActionKinds, ", "))
	case len(a.Value)+len(strings.Join(a.Values, "")) > maxValueBytes || len(a.Values) > maxListItems:
		return fmt.Errorf("a value has at most %d bytes, and a list %d items", maxValueBytes, maxListItems)
	case a.Ref == "" && isKind("click doubleclick hover drag fill type select"):
		return fmt.Errorf("%s needs the ref of an element", a.Kind)
	case len(a.Values) > 0 && !isKind("select upload"):
		return fmt.Errorf("%s takes one value, and no values", a.Kind)
	case len(a.Fields) > 0:
		return errors.New("only form takes fields")
	case a.Kind == "drag" && a.To == "":
		return errors.New("drag needs to, the ref of the element to drop on")
	case a.Kind == "wait_gone" && a.Ref == "" && a.Value == "":
		return errors.New("wait_gone needs the text that is to go, or a ref")
	case a.Kind == "press" && paste.MatchString(a.Value):
		return errors.New("nothing can be pasted: fill the field")
	case isKind("goto new_tab") && isPartial(a.Value):
		return errors.New("the snapshot shows only a part of this address: click its link")
	case isKind("goto new_tab") && address != nil && address.User != nil:
		return errors.New("a URL cannot hold a login")
	}
	return nil
}

// withInputs writes a value so that only the session's own inputs are taken for placeholders.
func withInputs(value string, inputs map[string]string) string {
	value = capture.Literal(value)
	for name := range inputs {
		value = strings.ReplaceAll(value, "{{"+name+"}}", "{"+name+"}")
	}
	return value
}

func checkInputNames(inputs map[string]string) error {
	for name := range inputs {
		if place := "{" + name + "}"; len(name) > 64 || capture.Literal(place) != "{"+place+"}" {
			return fmt.Errorf("%.70q is not a name of up to 64 bytes of letters, digits, spaces, _ and -", name)
		}
	}
	return nil
}
