package capture

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/wayfare-market/wayfare/internal/pause"
)

// callTimeout keeps a hung page from holding up the recorder.
const callTimeout = 10 * time.Second

// A recorder sits between rod and the browser, and reads every event in order.
// It decodes into its own small structs, since rod panics on a field whose type
// has changed in a newer browser.
type recorder struct {
	rod.CDPClient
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
	dialogs        dialogs
	downloads      downloads
	errors         errorLog
	// chooser is the file chooser that the latest step opened, and dragged the data of the drag that it began.
	chooser *chooser
	dragged json.RawMessage
	// turns counts the times that a tab became the active one.
	turns int
	// changed is closed, and replaced, when something happens that may keep a page from answering a call.
	changed chan struct{}
}

// An attachment is a DevTools session on a page, frame or worker.
type attachment struct {
	SessionID  string
	TargetInfo struct {
		TargetID proto.TargetTargetID
		Type     string
	}
	ready, crashed bool
	// turn is the recorder's count of turns when this tab last became the active one.
	turn int
}

func newRecorder(life context.Context, client rod.CDPClient, visible bool) *recorder {
	r := &recorder{
		CDPClient: client, life: life, visible: visible,
		forwarded: make(chan *cdp.Event), closed: make(chan struct{}), changed: make(chan struct{}),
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
	case "Fetch.requestPaused":
		on(event, r.requestHeld)
	case "Runtime.bindingCalled":
		on(event, r.pageReported)
	default:
		r.handlePage(event)
		r.downloads.handle(r, event)
		r.errors.handle(event)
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
	ctx, cancel := context.WithCancel(r.life)
	defer cancel()
	go func() {
		// A page answers nothing while it shows a dialog, so that time does not count.
		for held := true; held && pause.For(ctx, callTimeout) == nil; {
			r.locked(func() { held = session != "" && r.dialogs.shownWithin(callTimeout) })
		}
		cancel()
	}()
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
		if !r.visible {
			setup = append(setup, proto.PageSetInterceptFileChooserDialog{Enabled: true})
		}
	}
	if kind == "page" {
		r.turns++
		a.turn = r.turns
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
	r.dialogs.drop(a.SessionID)
	r.signal()
	if i := r.pageIndex(a.SessionID); i >= 0 {
		if r.pages = slices.Delete(r.pages, i, i+1); len(r.pages) == 0 {
			r.shut()
		}
	}
}

func (r *recorder) pageIndex(session string) int {
	return slices.IndexFunc(r.pages, func(p attachment) bool { return p.SessionID == session })
}

// handlePage reads the events that say what a tab is waiting for, or why it cannot answer.
func (r *recorder) handlePage(event *cdp.Event) {
	switch event.Method {
	case "Page.fileChooserOpened":
		on(event, func(session string, c chooser) {
			c.session = session
			r.chooser = &c
		})
	case "Page.windowOpen":
		if _, borrowed := r.CDPClient.(*borrowedTab); borrowed {
			on(event, func(_ string, e struct{ URL string }) {
				r.errors.add("the page opened another tab, which is not followed in the person's Chrome: use goto " + e.URL)
			})
		}
	case "Input.dragIntercepted":
		on(event, func(_ string, e struct{ Data json.RawMessage }) { r.dragged = e.Data })
	case "Page.javascriptDialogOpening", "Page.javascriptDialogClosed", "Inspector.targetCrashed":
		// Each session on a tab reports these, and only the recorder's own counts.
		if i := r.pageIndex(event.SessionID); i >= 0 {
			r.pages[i].crashed = event.Method == "Inspector.targetCrashed"
			r.dialogs.handle(event, &r.seen)
			r.signal()
		}
	}
}

func (r *recorder) signal() {
	close(r.changed)
	r.changed = make(chan struct{})
}

// prepareFor forgets what a new step leaves behind: a file chooser that it does not answer, and a crash that it mends.
func (r *recorder) prepareFor(action Action) {
	if action != Upload {
		r.chooser = nil
	}
	if tab := r.activeTab(); tab != nil && action == Goto {
		tab.crashed = false
	}
}

// activeTab is the tab that opened or was turned to last, so that a task follows a link into a new one.
// The caller holds mu.
func (r *recorder) activeTab() (active *attachment) {
	for i, page := range r.pages {
		if page.ready && (active == nil || page.turn > active.turn) {
			active = &r.pages[i]
		}
	}
	return active
}
