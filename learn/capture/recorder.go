package capture

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"
)

// callTimeout keeps a hung page from holding up the recorder.
const callTimeout = 10 * time.Second

// A recorder sits between rod and the browser, and reads every event in order.
// It decodes into its own small structs, since rod panics on a field whose type
// has changed in a newer browser.
type recorder struct {
	*cdp.Client
	life      context.Context
	visible   bool
	forwarded chan *cdp.Event
	closed    chan struct{}
	shut      func()

	// mu guards the rest. Event handlers run under it, so they call the browser only through ask.
	mu              sync.Mutex
	asking          int
	pages           []attachment
	durableSessions map[string]string               // by the page's first session
	frames          map[string]proto.TargetTargetID // by their first session
	room            budget
	traffic         traffic
	storage         storage

	admit    func(context.Context, Request) error
	withheld error

	lastSocketSend time.Time
	seen           observed
}

// An attachment is a DevTools session on a page, frame or worker.
type attachment struct {
	SessionID  string
	TargetInfo struct {
		TargetID proto.TargetTargetID
		Type     string
	}
	ready bool
}

func newRecorder(life context.Context, client *cdp.Client, visible bool) *recorder {
	r := &recorder{
		Client: client, life: life, visible: visible,
		forwarded: make(chan *cdp.Event), closed: make(chan struct{}),
		durableSessions: map[string]string{}, frames: map[string]proto.TargetTargetID{},
		traffic: newTraffic(), storage: newStorage(), seen: observed{typed: map[string]string{}},
	}
	r.shut = sync.OnceFunc(func() { close(r.closed) })
	go func() {
		defer close(r.forwarded)
		defer r.shut()
		for event := range client.Event() {
			r.locked(func() { r.handle(event) })
			select {
			case r.forwarded <- event:
			case <-life.Done():
			}
		}
	}()
	return r
}

// Event gives rod the events that the recorder has read.
func (r *recorder) Event() <-chan *cdp.Event { return r.forwarded }

func (r *recorder) start() error {
	r.readCookies()
	go r.watchCookies()
	// Shared and service workers belong to no page, so only the browser reports them.
	return r.call("", autoAttach("page", "shared_worker", "service_worker"), nil)
}

func (r *recorder) handle(event *cdp.Event) {
	switch event.Method {
	case "Target.attachedToTarget":
		on(event, r.attached)
	case "Target.detachedFromTarget":
		on(event, r.detached)
	case "Page.javascriptDialogOpening":
		on(event, r.dialogOpened)
	case "Fetch.requestPaused":
		on(event, r.requestHeld)
	case "Runtime.bindingCalled":
		on(event, r.pageReported)
	default:
		r.handleNetwork(event)
		r.handleStorage(event)
	}
}

// on hands a decoded event to its handler, with the session that it came from.
func on[E any](event *cdp.Event, handler func(session string, e E)) {
	var e E
	if json.Unmarshal(event.Params, &e) == nil {
		handler(event.SessionID, e)
	}
}

func (r *recorder) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

// ask runs f, which calls the browser, outside the event loop. Finish waits for it. The caller holds mu.
func (r *recorder) ask(f func()) {
	r.asking++
	go func() {
		defer r.locked(func() { r.asking-- })
		f()
	}()
}

func (r *recorder) call(session string, request proto.Request, result any) error {
	ctx, cancel := context.WithTimeout(r.life, callTimeout)
	defer cancel()
	reply, err := r.Call(ctx, session, request.ProtoReq(), request)
	if err != nil || result == nil {
		return err
	}
	return json.Unmarshal(reply, result)
}

// send issues requests in order without waiting for their answers. A service
// worker that is held at its start answers nothing until the last one releases it.
func (r *recorder) send(session string, requests ...proto.Request) {
	cancelled, cancel := context.WithCancel(r.life)
	cancel()
	for _, request := range requests {
		// The client writes a request before it checks the context, so a cancelled one sends without waiting.
		_, _ = r.Call(cancelled, session, request.ProtoReq(), request)
	}
}

// autoAttach holds each new target of these types until it is being watched.
func autoAttach(types ...string) proto.Request {
	request := proto.TargetSetAutoAttach{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: true}
	for _, name := range types {
		request.Filter = append(request.Filter, &proto.TargetFilterEntry{Type: name})
	}
	return request
}

func (r *recorder) attached(_ string, a attachment) {
	kind := a.TargetInfo.Type
	// openDurableSession and rod each open another session on a page.
	if slices.ContainsFunc(r.pages, func(p attachment) bool { return p.TargetInfo == a.TargetInfo }) {
		return
	}
	if kind == "iframe" {
		if slices.Contains(slices.Collect(maps.Values(r.frames)), a.TargetInfo.TargetID) {
			return
		}
		r.frames[a.SessionID] = a.TargetInfo.TargetID
	}
	setup := []proto.Request{watchNetwork(), autoAttach("iframe", "worker", "worklet")}
	if kind == "page" || kind == "iframe" {
		setup = append(setup, proto.PageEnable{}, proto.DOMStorageEnable{})
		setup = append(setup, watchPage(r.visible)...)
	}
	if kind == "page" {
		r.pages = append(r.pages, a)
	}
	go func() {
		r.send(a.SessionID, setup...)
		if kind == "page" {
			r.openDurableSession(a)
			r.giveLocalStorage(a.SessionID)
		}
		// It fails only when the target has gone, and then there is nothing to record.
		_ = r.call(a.SessionID, proto.RuntimeRunIfWaitingForDebugger{}, nil)
		r.locked(func() {
			if i := r.pageIndex(a.SessionID); i >= 0 {
				r.pages[i].ready = true
			}
		})
	}()
}

func (r *recorder) detached(_ string, a attachment) {
	r.traffic.abandon(a.SessionID)
	delete(r.durableSessions, a.SessionID)
	delete(r.frames, a.SessionID)
	if i := r.pageIndex(a.SessionID); i >= 0 {
		if r.pages = slices.Delete(r.pages, i, i+1); len(r.pages) == 0 {
			r.shut()
		}
	}
}

func (r *recorder) pageIndex(session string) int {
	return slices.IndexFunc(r.pages, func(p attachment) bool { return p.SessionID == session })
}

func (r *recorder) newestPage() proto.TargetTargetID {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, page := range slices.Backward(r.pages) {
		if page.ready {
			return page.TargetInfo.TargetID
		}
	}
	return ""
}

// dialogOpened keeps a headless page from waiting for ever. It agrees to nothing but leaving the page.
func (r *recorder) dialogOpened(session string, e struct{ Type string }) {
	if !r.visible {
		go r.send(session, proto.PageHandleJavaScriptDialog{Accept: e.Type == "beforeunload"})
	}
}
