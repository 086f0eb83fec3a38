package capture

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

// ErrDialogOpen means that the page waits for the answer to a dialog, and can do nothing else until then.
var ErrDialogOpen = errors.New("a dialog is open: accept or dismiss it first")

// A Dialog is a question of the page's. Its words come from the site.
type Dialog struct {
	// Type is alert, confirm, prompt or beforeunload.
	Type, Message string
	// DefaultPrompt is the text that a prompt offers.
	DefaultPrompt string

	session string
	opened  time.Time
}

const (
	promptDialog  = "prompt"
	leavingDialog = "beforeunload"
)

// dialogs are those that the tabs are showing, oldest first.
type dialogs struct {
	open       []Dialog
	lastClosed time.Time
}

func (all *dialogs) handle(event *cdp.Event, seen *observed) {
	switch event.Method {
	case "Page.javascriptDialogOpening":
		on(event, func(session string, d Dialog) {
			d.session, d.opened = session, time.Now()
			all.open = append(all.open, d)
		})
	case "Page.javascriptDialogClosed":
		on(event, func(session string, e struct {
			Result    bool
			UserInput string
		},
		) {
			if at := slices.IndexFunc(all.open, func(d Dialog) bool { return d.session == session }); at >= 0 && e.Result {
				seen.noteAccepted(all.open[at], e.UserInput)
			}
		})
		all.drop(event.SessionID)
	default:
		all.drop(event.SessionID)
	}
}

func (all *dialogs) drop(session string) {
	before := len(all.open)
	if all.open = slices.DeleteFunc(all.open, func(d Dialog) bool { return d.session == session }); len(all.open) < before {
		all.lastClosed = time.Now()
	}
}

func (all *dialogs) shownWithin(period time.Duration) bool {
	return len(all.open) > 0 || time.Since(all.lastClosed) < period
}

// noteAccepted keeps the answer to a dialog as a click, since the requests that follow are its doing. The control
// that opened the dialog is their cause as well, however long the answer took, so the click has its label.
func (o *observed) noteAccepted(d Dialog, text string) {
	const opensWithin, maxWords = 2 * time.Second, 1000
	click := trace.Click{Label: "OK"}
	if last := len(o.clicks) - 1; last >= 0 && d.opened.Sub(o.clicks[last].At) < opensWithin {
		click = o.clicks[last]
	}
	click.At, click.Label = time.Now(), cmp.Or(click.Label, "OK")
	if words := click.Dialog + "\n" + d.Message; len(o.clicks) < maxClicks {
		click.Dialog = words[max(0, len(words)-maxWords):]
		o.clicks = append(o.clicks, click)
	}
	if d.Type != promptDialog || text == "" {
		return
	}
	asksForSecret := d.asksForSecret()
	o.noteTyped(trace.Typed{Value: text, Label: d.Message[:min(len(d.Message), 200)], Password: asksForSecret})
	if !asksForSecret && len(o.typed) < maxTypedFields {
		o.typed["text"] = text
	}
}

func (d Dialog) asksForSecret() bool { return sensitive.IsPasswordName(d.Message) }

// Attend says that a caller sees each step's outcome. A dialog then stays open until a step answers it, and a step
// whose element cannot be used fails soon. Otherwise a dialog that the next step does not answer is declined, except
// that a page may always be left.
func (s *Session) Attend() { s.attended = true }

// Dialog returns the dialog that waits for an answer, if there is one.
func (s *Session) Dialog() (d Dialog, isOpen bool) {
	s.recorder.locked(func() {
		if isOpen = len(s.recorder.dialogs.open) > 0; isOpen {
			d = s.recorder.dialogs.open[0]
		}
	})
	return d, isOpen
}

// despiteDialogs runs work. If nobody attends to dialogs, it gives each its default answer and runs work again.
func (s *Session) despiteDialogs(ctx context.Context, work func() error) error {
	for ctx.Err() == nil {
		d, isOpen := s.Dialog()
		if !isOpen {
			if err := work(); s.attended || !errors.Is(err, ErrDialogOpen) {
				return err
			}
			continue
		}
		if s.attended {
			return ErrDialogOpen
		}
		err := d.answer(ctx, s, d.Type == leavingDialog, "")
		if err == nil {
			err = s.awaitDocument(ctx)
		}
		if err != nil && !errors.Is(err, ErrDialogOpen) {
			return err
		}
	}
	return waitingFor("the page to stop opening dialogs", ctx.Err())
}

// answer closes the dialog, and waits until the recorder has seen that.
func (d Dialog) answer(ctx context.Context, s *Session, accept bool, text string) error {
	err := s.recorder.call(d.session, proto.PageHandleJavaScriptDialog{Accept: accept, PromptText: text}, nil)
	// The protocol refuses the answer if the dialog has just closed by itself.
	if err != nil && !isProtocolError(err) {
		return err
	}
	for {
		if now, _ := s.Dialog(); now != d {
			return nil
		}
		if err := pause.For(ctx, pollInterval); err != nil {
			return waitingFor("the dialog to close", err)
		}
	}
}

func (p *performance) answerDialog(ctx context.Context) error {
	s := p.session
	var d Dialog
	var isOpen bool
	err := s.poll(ctx, func() (bool, error) {
		d, isOpen = s.Dialog()
		switch {
		case isOpen, p.step.Action == Dismiss && s.ChoosingFile():
			return true, nil
		case s.ChoosingFile():
			return false, errors.New("a file chooser is open: upload a file, or dismiss it")
		case s.attended:
			return false, errors.New("no dialog is open: one that the page draws itself has buttons to click")
		}
		return false, nil
	})
	if errors.Is(err, ErrDialogOpen) {
		// It opened between the two looks.
		return p.answerDialog(ctx)
	}
	if err != nil {
		return waitingFor("a dialog", err)
	}
	if !isOpen {
		s.recorder.locked(func() { s.recorder.chooser = nil })
		return nil
	}
	accept := p.step.Action == Accept
	// An alert has one answer, which agrees to nothing.
	if accept && d.Type != "alert" && effects.DialogFinding(d.Message).Weight != 0 {
		if err := s.refuseIfReading(d.Message); err != nil {
			return err
		}
	}
	if d.Type == promptDialog && p.step.Value != "" && d.asksForSecret() {
		s.secrets = append(s.secrets, p.step.Value)
		p.kept.Value, s.unrepeatable = "[secret]", true
	}
	p.acted = true
	return d.answer(ctx, s, accept, cmp.Or(p.step.Value, d.DefaultPrompt))
}
