package capture

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-rod/rod/lib/proto"

	"github.com/wayfare-market/wayfare/internal/pause"
)

// maxTabs bounds the tabs that steps may open.
const maxTabs = 20

// A Tab is one of the browser's tabs or popups. Its URL and title come from the site.
type Tab struct {
	URL, Title string
	Active     bool
}

// Tabs lists the open tabs, oldest first. It works while a dialog is open.
func (s *Session) Tabs() (tabs []Tab) {
	active := s.activeTarget()
	for _, target := range s.recorder.tabTargets() {
		var reply struct{ TargetInfo struct{ URL, Title string } }
		// A tab that is closing is listed without its address, so that the numbers of the others stay right.
		_ = s.recorder.call("", proto.TargetGetTargetInfo{TargetID: target}, &reply)
		tabs = append(tabs, Tab{URL: reply.TargetInfo.URL, Title: reply.TargetInfo.Title, Active: target == active})
	}
	return tabs
}

func (r *recorder) tabTargets() (targets []proto.TargetTargetID) {
	r.locked(func() {
		for _, page := range r.pages {
			targets = append(targets, page.TargetInfo.TargetID)
		}
	})
	return targets
}

// activeTarget is empty if no tab is open.
func (s *Session) activeTarget() (target proto.TargetTargetID) {
	s.recorder.locked(func() {
		if tab := s.recorder.activeTab(); tab != nil {
			target = tab.TargetInfo.TargetID
		}
	})
	return target
}

// navigation is proto.PageNavigateResult, with a field that rod's lacks.
type navigation struct {
	ErrorText  string
	IsDownload bool
}

func (p *performance) navigate(ctx context.Context) error {
	page, err := p.session.page(ctx)
	if err != nil {
		return err
	}
	// A new window leaves the keyboard in its address bar.
	if err := (proto.PageBringToFront{}).Call(page); err != nil {
		return err
	}
	p.acted, p.session.webURL = true, p.step.Value
	request := proto.PageNavigate{URL: p.step.Value}
	reply, err := page.Call(ctx, string(page.SessionID), request.ProtoReq(), request)
	var went navigation
	if err == nil {
		err = json.Unmarshal(reply, &went)
	}
	switch {
	case isProtocolError(err):
		return errors.New("the browser does not take this for an address: check its spelling")
	case err != nil:
		return waitingFor("the site to answer", err)
	case went.ErrorText != "" && !went.IsDownload:
		return &LoadError{went.ErrorText}
	}
	return nil
}

func (p *performance) goBack(ctx context.Context) error {
	page, err := p.session.page(ctx)
	if err != nil {
		return err
	}
	var history *proto.PageGetNavigationHistoryResult
	err = p.session.poll(ctx, func() (done bool, err error) {
		// The browser gives no history while it puts one document in the place of another, as after a failed load.
		if history, err = (proto.PageGetNavigationHistory{}).Call(page); isProtocolError(err) {
			return false, nil
		}
		return true, err
	})
	if err != nil {
		return err
	}
	if history.CurrentIndex < 1 || !isWeb(history.Entries[history.CurrentIndex-1].URL) {
		return errors.New("this tab has no earlier page")
	}
	p.acted = true
	return proto.PageNavigateToHistoryEntry{EntryID: history.Entries[history.CurrentIndex-1].ID}.Call(page)
}

func (p *performance) openTab(ctx context.Context) error {
	s := p.session
	if len(s.recorder.tabTargets()) >= maxTabs {
		return fmt.Errorf("%d tabs are open: close one first", maxTabs)
	}
	var created proto.TargetCreateTargetResult
	if err := s.recorder.call("", proto.TargetCreateTarget{URL: "about:blank"}, &created); err != nil {
		return err
	}
	if err := s.poll(ctx, func() (bool, error) { return s.activeTarget() == created.TargetID, nil }); err != nil {
		return waitingFor("the new tab", err)
	}
	return p.navigate(ctx)
}

// numberedTab returns the tab that the step names, or the active one. A script waits for a popup that has yet to open.
func (p *performance) numberedTab(ctx context.Context) (target proto.TargetTargetID, err error) {
	s := p.session
	if p.step.Value == "" {
		return s.activeTarget(), nil
	}
	number, _ := strconv.Atoi(p.step.Value) // The step has been checked.
	err = s.poll(ctx, func() (bool, error) {
		targets := s.recorder.tabTargets()
		if number <= len(targets) {
			target = targets[number-1]
		} else if s.attended {
			return false, fmt.Errorf("there is no tab %d: the last is %d", number, len(targets))
		}
		return target != "", nil
	})
	return target, waitingFor("the tab to open", err)
}

func (p *performance) switchTab(ctx context.Context) error {
	target, err := p.numberedTab(ctx)
	if err != nil {
		return err
	}
	r := p.session.recorder
	r.locked(func() {
		r.turns++
		for i := range r.pages {
			if r.pages[i].TargetInfo.TargetID == target {
				r.pages[i].turn = r.turns
			}
		}
	})
	return r.call("", proto.TargetActivateTarget{TargetID: target}, nil)
}

func (p *performance) closeTab(ctx context.Context) error {
	s, r := p.session, p.session.recorder
	target, err := p.numberedTab(ctx)
	if err != nil {
		return err
	}
	if len(r.tabTargets()) == 1 {
		return errors.New("this is the last tab: finish or close the session")
	}
	var tab attachment
	r.locked(func() {
		if at := slices.IndexFunc(r.pages, func(a attachment) bool { return a.TargetInfo.TargetID == target }); at >= 0 {
			tab = r.pages[at]
		}
	})
	if p.acted = true; tab.crashed {
		err = r.call("", proto.TargetCloseTarget{TargetID: target}, nil)
	} else {
		// Unlike closing its target, this lets the page ask before it is left.
		r.send(tab.SessionID, proto.PageClose{})
	}
	for err == nil && slices.Contains(r.tabTargets(), target) {
		if _, asks := s.Dialog(); asks {
			return nil
		}
		err = waitingFor("the tab to close", pause.For(ctx, pollInterval))
	}
	if err != nil {
		return err
	}
	return r.call("", proto.TargetActivateTarget{TargetID: s.activeTarget()}, nil)
}
