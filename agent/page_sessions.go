package agent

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
	"time"

	"github.com/wayfare-market/wayfare/learn/capture"
)

const (
	// maxPages is small because each session is a whole browser.
	maxPages = 4
	pageIdle = 10 * time.Minute
)

var (
	// ErrNoPage means that no session is open under the id.
	ErrNoPage = errors.New("no such page is open: it was finished, closed or left idle, so open it again")
	// ErrTooManyPages means that a session must end before another can start.
	ErrTooManyPages = errors.New("too many pages are open")
)

// A pageSession is a tab that a calling agent works in.
type pageSession struct {
	*tab
	id      string
	request PageRequest
	// mends is the broken skill that the session was opened for, if any.
	mends    *installed
	view     capture.View
	finished bool
	// text is the latest snapshot, masked.
	text string

	// turn is held by the one call that is using the session.
	turn  chan struct{}
	ended chan struct{}
	idle  *time.Timer
}

// pageSessions are an agent's open sessions. The zero value has none.
type pageSessions struct {
	// idle, if set, takes the place of pageIdle.
	idle time.Duration
	mu   sync.Mutex
	open map[string]*pageSession
}

// start counts the session before begin launches its browser, so that calls at once cannot pass the limit.
func (s *pageSessions) start(p *pageSession, begin func() error) error {
	p.id, p.turn, p.ended = "page-"+strings.ToLower(rand.Text()[:16]), make(chan struct{}, 1), make(chan struct{})
	p.turn <- struct{}{}
	s.mu.Lock()
	if len(s.open) >= maxPages {
		defer s.mu.Unlock()
		return fmt.Errorf("%w: finish or close one of %s", ErrTooManyPages, strings.Join(slices.Sorted(maps.Keys(s.open)), ", "))
	}
	if s.open == nil {
		s.open = map[string]*pageSession{}
	}
	s.open[p.id], p.idle = p, time.AfterFunc(time.Hour, func() { _ = s.end(p.id) })
	s.mu.Unlock()

	err := begin()
	s.release(p)
	if err != nil {
		_ = s.end(p.id)
	}
	return err
}

// use runs f alone in the session, and masks its error.
func (s *pageSessions) use(ctx context.Context, id string, f func(*pageSession) error) error {
	s.mu.Lock()
	p := s.open[id]
	s.mu.Unlock()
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
	defer s.release(p)
	if !p.idle.Stop() || p.finished {
		return ErrNoPage
	}
	return p.maskError(f(p))
}

func (s *pageSessions) release(p *pageSession) {
	p.idle.Reset(cmp.Or(s.idle, pageIdle))
	<-p.turn
}

// end waits for a call that is under way, and keeps the turn so that none follows.
func (s *pageSessions) end(id string) error {
	s.mu.Lock()
	p := s.open[id]
	delete(s.open, id)
	s.mu.Unlock()
	if p == nil {
		return ErrNoPage
	}
	close(p.ended)
	p.turn <- struct{}{}
	if p.idle.Stop(); p.tab != nil {
		p.close()
	}
	return nil
}

func (s *pageSessions) endAll() {
	s.mu.Lock()
	ids := slices.Collect(maps.Keys(s.open))
	s.mu.Unlock()
	var ending sync.WaitGroup
	for _, id := range ids {
		ending.Go(func() { _ = s.end(id) })
	}
	ending.Wait()
}
