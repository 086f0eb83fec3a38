package teach

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/learn/capture"
)

// A PageRequest opens a page for the calling agent to work in.
type PageRequest struct {
	// URL may hold inputs, as {name}.
	URL    string            `json:"url"`
	Intent string            `json:"intent,omitempty"`
	Inputs map[string]string `json:"inputs,omitempty"`
	// OwnChrome asks for a tab of the person's own Chrome, which only they can allow.
	OwnChrome bool `json:"-"`
	// Fixed says that Intent and Inputs are the task, whatever the caller says when it finishes.
	Fixed bool `json:"-"`
}

// OpenPage starts a recorded session on a page. Pages.Finish or Pages.Close ends it, and so does being left idle.
func (t *Teacher) OpenPage(ctx context.Context, request PageRequest) (Page, error) {
	p, err := t.OpenSession(ctx, request, library.Source{})
	if err != nil {
		return Page{}, err
	}
	return p.Page(0), nil
}

// OpenSession is OpenPage for a caller that works with the session itself. from chooses its address guard.
func (t *Teacher) OpenSession(ctx context.Context, request PageRequest, from library.Source) (*Session, error) {
	request.Intent, request.Inputs = strings.TrimSpace(request.Intent), maps.Clone(request.Inputs)
	first, err := stepOf(Action{Kind: string(capture.Goto), Value: request.URL}, request.Inputs)
	if err == nil && len(request.Intent) > MaxIntentBytes {
		err = fmt.Errorf("an intent has at most %d bytes", MaxIntentBytes)
	}
	if err = errors.Join(err, checkInputNames(request.Inputs)); err != nil {
		return nil, fmt.Errorf("%w: %w", home.ErrInvalid, err)
	}
	p := &Session{Request: request, teacher: t}
	err = t.pages.start(p, func() (err error) {
		if request.OwnChrome {
			filled, _ := first.Filled(request.Inputs) // stepOf has checked its inputs.
			p.Tab, err = t.browser.OpenInChrome(ctx, filled.Value, request.Inputs)
		} else {
			p.Tab, err = t.browser.Open(ctx, request.Inputs, from)
		}
		if err != nil {
			return err
		}
		p.Capture.Attend()
		t.browser.AllowFiles(p.Tab, false)
		if err = withoutStep(p.Do(ctx, first)); err == nil {
			err = p.lookUnlessAsked(ctx)
		}
		return p.MaskError(err)
	})
	return p, err
}

// Snapshot reads the page again if offset is 0, and otherwise returns the next part of the latest snapshot.
func (ps *Pages) Snapshot(ctx context.Context, session string, offset int) (page Page, err error) {
	err = ps.use(ctx, session, func(p *Session) error {
		if offset < 0 || offset > len(p.text) {
			return fmt.Errorf("%w: the offset is from 0 to %d", home.ErrInvalid, len(p.text))
		}
		if offset == 0 {
			if err := p.lookUnlessAsked(ctx); err != nil {
				return err
			}
		}
		page = p.Page(offset)
		return nil
	})
	return page, err
}

// Errors returns the console errors, exceptions and failed requests of a session's pages, from the one at offset.
func (ps *Pages) Errors(ctx context.Context, session string, offset int) (page Page, err error) {
	err = ps.use(ctx, session, func(p *Session) error {
		all, total := p.Capture.Errors(0)
		p.told.errors = total
		page = p.news(false)
		page.Errors, page.NextOffset = p.listed(page, all, max(0, offset))
		return nil
	})
	return page, err
}

// Requests returns a session's requests for pages and data, and any other that failed, from the one at offset.
func (ps *Pages) Requests(ctx context.Context, session string, offset int) (page Page, err error) {
	err = ps.use(ctx, session, func(p *Session) error {
		var all []string
		for _, request := range p.Capture.Requests() {
			all = append(all, request.String())
		}
		page = p.news(false)
		page.Requests, page.NextOffset = p.listed(page, all, max(0, offset))
		return nil
	})
	return page, err
}

// Screenshot returns a picture of the active tab, in which whatever a snapshot would mask is painted over.
// While a dialog is open there is no picture, and the page has the dialog.
func (ps *Pages) Screenshot(ctx context.Context, session string) (page Page, err error) {
	err = ps.use(ctx, session, func(p *Session) error {
		// The view tells which fields are secret, and brings the tokens up to date.
		view, err := p.Capture.View(ctx)
		var picture []byte
		if mask := p.Masking(); err == nil {
			picture, err = p.Capture.Screenshot(ctx, func(text string) bool { return mask(text) != text })
		}
		if err != nil && !errors.Is(err, capture.ErrDialogOpen) {
			return err
		}
		// The next action's changes are still relative to the latest snapshot.
		if view.Document == p.View.Document {
			p.View = view
		} else if err == nil {
			p.View, p.text = view, ""
		}
		page = p.news(false)
		page.Screenshot = picture
		return nil
	})
	return page, err
}

// Act does one thing in a page, and returns what that changed. It returns the snapshot instead if the tab shows another
// document, or if the snapshot is shorter.
func (ps *Pages) Act(ctx context.Context, session string, action Action) (page Page, err error) {
	err = ps.use(ctx, session, func(p *Session) error {
		document, text := p.View.Document, p.text
		undone, err := p.perform(ctx, action)
		if err != nil {
			return err
		}
		if err := p.lookUnlessAsked(ctx); err != nil {
			return fmt.Errorf("the action was done, but %w", err)
		}
		page = p.news(false)
		if _, asks := p.Capture.Dialog(); asks {
			// What has changed is told once the dialog is answered.
			p.View.Document, p.text, page.Changes = document, text, undone
			return nil
		}
		whole := p.withSnapshot(page, 0)
		if p.View.Document != document {
			page = whole
			return nil
		}
		page.Changes = changesBetween(text, p.text)
		if text != p.text && bytesInJSON(page.Changes) >= bytesInJSON(whole.Snapshot) {
			page = whole
		}
		return nil
	})
	return page, err
}

// look masks the whole snapshot before it is cut, since half a secret would not be recognised.
func (p *Session) look(ctx context.Context) error {
	view, err := p.Capture.View(ctx)
	if p.KeepDownloads(); err == nil {
		p.View, p.text = view, p.Masking()(strings.Join(view.Lines, "\n"))
	}
	return err
}

// lookUnlessAsked is look for a caller that is shown any dialog, behind which the page cannot be read.
func (p *Session) lookUnlessAsked(ctx context.Context) error {
	err := p.look(ctx)
	if errors.Is(err, capture.ErrDialogOpen) {
		return nil
	}
	if tabs := p.Capture.Tabs(); err != nil && len(tabs) > 1 {
		return fmt.Errorf("%w (%d tabs are open, and you can turn to another)", err, len(tabs))
	}
	return err
}
