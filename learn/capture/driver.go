package capture

import (
	"context"
	"errors"
)

// errTabClosed means that a tab closed before it answered a call.
var errTabClosed = errors.New("the tab closed: take a new snapshot")

// A driver is rod's connection. A page never answers while it shows a dialog, hangs, or after it has crashed or
// closed, so the driver ends each call to a page when one of those happens.
type driver struct {
	*recorder
	session *Session
}

func (d driver) Call(ctx context.Context, session, method string, params any) ([]byte, error) {
	if session == "" {
		return d.recorder.Call(ctx, session, method, params)
	}
	var changed <-chan struct{}
	var tab string
	d.locked(func() {
		if changed = d.changed; d.activeTab() != nil {
			tab = d.activeTab().SessionID
		}
	})
	// A call that was sent now would be carried out when the dialog closes, long after its step has ended.
	if err := d.session.interruption(); err != nil {
		return nil, err
	}
	// rod makes some calls without the step's context.
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, d.session.options.StepTimeout)
		defer cancel()
	}
	ctx, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)
	go d.watch(ctx, tab, changed, interrupt)
	reply, err := d.recorder.Call(ctx, session, method, params)
	if errors.Is(err, context.Canceled) {
		err = context.Cause(ctx)
	}
	return reply, err
}

func (d driver) watch(ctx context.Context, tab string, changed <-chan struct{}, interrupt context.CancelCauseFunc) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-changed:
		}
		isOpen := false
		d.locked(func() { changed, isOpen = d.changed, tab == "" || d.pageIndex(tab) >= 0 })
		if err := d.session.interruption(); err != nil {
			interrupt(err)
		} else if !isOpen {
			interrupt(errTabClosed)
		}
	}
}

// interruption says why the active tab cannot answer now, if it cannot.
func (s *Session) interruption() (err error) {
	r := s.recorder
	r.locked(func() {
		if len(r.dialogs.open) > 0 {
			err = ErrDialogOpen
		} else if tab := r.activeTab(); tab != nil && tab.crashed {
			err = errCrashed
		}
	})
	return err
}
