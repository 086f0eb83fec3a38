package teach

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/learn/capture"
)

const (
	// pageIdle is how long an unused session stays open, and spareIdle how long a spare one does.
	pageIdle  = 10 * time.Minute
	spareIdle = 2 * time.Minute
)

var (
	// ErrNoPage means that no session is open under the id.
	ErrNoPage = errors.New("no such page is open: it was finished, closed or left idle, so open it again")
	// ErrTooManyPages means that a session must end before another can start.
	ErrTooManyPages = errors.New("too many pages are open")
)

// A Session is a tab that a calling agent works in.
type Session struct {
	*browser.Tab
	ID      string
	Request PageRequest
	// Repairs is the broken skill that the session was opened for, if any.
	Repairs *library.Entry
	// View is what the page showed when it was last read. It is not masked.
	View capture.View

	teacher  *Teacher
	finished bool
	examples examples
	// spare marks a session that was left open unasked. Its caller may never come back, so it gives way to a new one.
	spare atomic.Bool
	// text is the latest snapshot, masked.
	text string
	told told

	// turn is held by the one call that is using the session.
	turn  chan struct{}
	ended chan struct{}
	idle  *time.Timer
}

// Pages holds an agent's open sessions. The zero value has none.
type Pages struct {
	// idle, if set, takes the place of pageIdle.
	idle time.Duration
	mu   sync.Mutex
	open map[string]*Session
}

// start registers the session before begin launches its browser, so that concurrent calls cannot exceed the limit.
func (ps *Pages) start(p *Session, begin func() error) error {
	p.ID, p.turn, p.ended = "page-"+strings.ToLower(rand.Text()[:16]), make(chan struct{}, 1), make(chan struct{})
	p.turn <- struct{}{}
	if ps.Count() >= browser.MaxTabs {
		ps.closeEach(func(other *Session) bool { return other.spare.Load() })
	}
	ps.mu.Lock()
	if len(ps.open) >= browser.MaxTabs {
		defer ps.mu.Unlock()
		return fmt.Errorf("%w: finish or close one of %s", ErrTooManyPages, strings.Join(slices.Sorted(maps.Keys(ps.open)), ", "))
	}
	if ps.open == nil {
		ps.open = map[string]*Session{}
	}
	ps.open[p.ID], p.idle = p, time.AfterFunc(time.Hour, func() { _ = ps.Close(p.ID) })
	ps.mu.Unlock()

	err := begin()
	ps.release(p)
	if err != nil {
		_ = ps.Close(p.ID)
	}
	return err
}

// use runs f while no other call uses the session, and masks its error.
func (ps *Pages) use(ctx context.Context, id string, f func(*Session) error) error {
	ps.mu.Lock()
	p := ps.open[id]
	ps.mu.Unlock()
	if p == nil {
		return ErrNoPage
	}
	select {
	case p.turn <- struct{}{}:
	case <-p.ended:
		return ErrNoPage
	case <-ctx.Done():
		return ctx.Err()
	}
	defer ps.release(p)
	if !p.idle.Stop() || p.finished {
		return ErrNoPage
	}
	p.spare.Store(false)
	return p.MaskError(f(p))
}

// Count returns how many sessions are open.
func (ps *Pages) Count() int {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	return len(ps.open)
}

func (ps *Pages) release(p *Session) {
	idle := pageIdle
	if p.spare.Load() {
		idle = spareIdle
	}
	p.idle.Reset(cmp.Or(ps.idle, idle))
	<-p.turn
}

// Close ends a session, and learns nothing from it. It waits for a call that is under way, and never gives the
// session's turn back, so that no other call follows.
func (ps *Pages) Close(id string) error {
	ps.mu.Lock()
	p := ps.open[id]
	delete(ps.open, id)
	ps.mu.Unlock()
	if p == nil {
		return ErrNoPage
	}
	close(p.ended)
	p.turn <- struct{}{}
	if p.idle.Stop(); p.Tab != nil {
		p.Close()
	}
	return nil
}

// CloseAll ends every session.
func (ps *Pages) CloseAll() { ps.closeEach(func(*Session) bool { return true }) }

func (ps *Pages) closeEach(chosen func(*Session) bool) {
	ps.mu.Lock()
	open := slices.Collect(maps.Values(ps.open))
	ps.mu.Unlock()
	var ending sync.WaitGroup
	for _, p := range open {
		if chosen(p) {
			ending.Go(func() { _ = ps.Close(p.ID) })
		}
	}
	ending.Wait()
}
