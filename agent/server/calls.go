package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/rows"
)

const (
	maxRunning = 64
	// maxKept bounds the calls that are remembered.
	maxKept = 256
)

var (
	errNoCall = errors.New("no such call is known: it is old, was dropped, or was made in another process. " +
		"If it was approved, its write may have been sent: look on the site before asking again")
	errBusy = fmt.Errorf("%d calls are running already: wait for one, or cancel it", maxRunning)
)

// A task is what a caller has asked for so far. It grows as a paused call is given more inputs.
type task struct {
	brief  bool
	intent resolve.Intent
	query  rows.Query
	// choices names the inputs that answered a choice.
	choices []string
	// cannotBrowse is set for a site's own server, which has no tools for an open page.
	cannotBrowse bool
}

// A call is one attempt at a task. Going on makes a new call, with a new id.
type call struct {
	task
	id       string
	approved bool
	stop     context.CancelFunc
	// headway is used only by a batch.
	headway headway
	// outcome and err are set once ended is closed.
	ended   chan struct{}
	outcome outcome
	err     error
}

func (c *call) running() bool {
	select {
	case <-c.ended:
		return false
	default:
		return true
	}
}

// calls holds those that a caller can still name. An id leads to the latest call of its task.
type calls struct {
	sync.Mutex
	byID map[string]*call
	// order has the ids, oldest first.
	order   []string
	running int
	closed  bool
	work    sync.WaitGroup
}

func newID() string { return strings.ToLower(rand.Text()[:12]) }

// start runs perform apart from any request. The new call takes the place of earlier, if there is one. It needs the lock.
func (cs *calls) start(c, earlier *call, perform func(context.Context) (outcome, error)) error {
	if cs.closed {
		return errors.New("the server is stopping")
	}
	if cs.running >= maxRunning {
		return errBusy
	}
	ctx, stop := context.WithCancel(context.Background())
	c.id, c.stop, c.ended = cmp.Or(c.id, newID()), stop, make(chan struct{})
	cs.replace(earlier, c)
	cs.running++
	cs.keep(c.id, c)
	cs.work.Go(func() {
		defer stop()
		c.outcome, c.err = perform(ctx)
		cs.Lock()
		defer cs.Unlock()
		cs.running--
		close(c.ended)
	})
	return nil
}

// replace needs the lock.
func (cs *calls) replace(earlier, c *call) {
	for id, known := range cs.byID {
		if known == earlier {
			cs.byID[id] = c
		}
	}
}

// keep needs the lock.
func (cs *calls) keep(id string, c *call) {
	cs.byID[id], cs.order = c, append(cs.order, id)
	if len(cs.order) > maxKept {
		// One running task can have many ids, so no id may belong to an ended call. The oldest is dropped then.
		oldest := max(slices.IndexFunc(cs.order, func(id string) bool { return !cs.byID[id].running() }), 0)
		cs.drop(cs.order[oldest])
	}
}

// drop needs the lock.
func (cs *calls) drop(id string) {
	delete(cs.byID, id)
	cs.order = slices.DeleteFunc(cs.order, func(other string) bool { return other == id })
}

// release forgets an ended call whose id was never given out.
func (cs *calls) release(c *call) {
	cs.Lock()
	defer cs.Unlock()
	cs.drop(c.id)
}

func (cs *calls) close() {
	cs.Lock()
	cs.closed = true
	for _, c := range cs.byID {
		if !c.approved {
			c.stop()
		}
	}
	cs.Unlock()
	cs.work.Wait()
}
