package capture

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/wayfare-market/wayfare/internal/chromium"
)

// Borrow opens one new tab in a browser that the person is running, and records that tab alone. dataFolder is the
// browser's, and firstURL the address that the tab will open first. Close leaves the browser and the tab open.
// The options that describe a browser to launch are ignored.
func Borrow(ctx context.Context, dataFolder, firstURL string, options Options) (*Session, error) {
	began := time.Now()
	asking, cancel := context.WithTimeout(ctx, launchTimeout)
	defer cancel()
	running, err := chromium.Connect(asking, dataFolder)
	if err != nil {
		return nil, err
	}
	options.Visible, options.LoginsFrom = true, ""
	return record(ctx, options, running, newBorrowedTab(cdp.New().Start(running), firstURL), began)
}

var errOneTab = errors.New("in the person's own Chrome there is one tab to work in: use goto")

// maxCookieURLs bounds the addresses whose cookies are read again and again.
const maxCookieURLs = 200

// A borrowedTab is a connection on which somebody's browser seems to have one tab. Each call to the whole browser is
// turned into one for that tab, or is refused, so nothing that uses the connection can reach the person's other tabs
// or the cookies of their other sites.
type borrowedTab struct {
	browser rod.CDPClient
	events  chan *cdp.Event

	opening sync.Mutex
	session string

	mu sync.Mutex
	// targets are the tab and its frames.
	targets map[string]bool
	// downloads are those that the tab began.
	downloads map[string]bool
	// addresses are where the tab has sent requests, oldest first.
	addresses []string
}

func newBorrowedTab(browser rod.CDPClient, firstURL string) *borrowedTab {
	b := &borrowedTab{browser: browser, events: make(chan *cdp.Event), targets: map[string]bool{}, downloads: map[string]bool{}}
	b.noteAddress(firstURL)
	go func() {
		defer close(b.events)
		for event := range browser.Event() {
			if b.isOwn(event) {
				b.events <- event
			}
		}
	}()
	return b
}

func (b *borrowedTab) Event() <-chan *cdp.Event { return b.events }

func (b *borrowedTab) Call(ctx context.Context, session, method string, params any) ([]byte, error) {
	// The only sessions are those on the tab, its frames and its workers.
	if session != "" {
		return b.browser.Call(ctx, session, method, params)
	}
	tab, err := b.open(ctx)
	if err != nil {
		return nil, err
	}
	switch method {
	case "Target.setDiscoverTargets", "Target.setAutoAttach":
		return []byte("{}"), nil
	case "Fetch.enable":
		return b.browser.Call(ctx, tab, method, params)
	case "Storage.getCookies":
		b.mu.Lock()
		own := proto.NetworkGetCookies{Urls: slices.Clone(b.addresses)}
		b.mu.Unlock()
		return b.browser.Call(ctx, tab, own.ProtoReq(), own)
	case "Target.attachToTarget", "Target.getTargetInfo", "Target.activateTarget":
		if b.namesOwnTarget(params) {
			return b.browser.Call(ctx, "", method, params)
		}
	case "Browser.setDownloadBehavior":
		// This only asks to be told of downloads. The browser saves them as the person has set it to.
		return b.browser.Call(ctx, "", method, proto.BrowserSetDownloadBehavior{
			Behavior: proto.BrowserSetDownloadBehaviorBehaviorDefault, EventsEnabled: true,
		})
	}
	return nil, errOneTab
}

// open makes the tab the first time, and returns its session.
func (b *borrowedTab) open(ctx context.Context) (session string, _ error) {
	b.opening.Lock()
	defer b.opening.Unlock()
	if b.session != "" {
		return b.session, nil
	}
	var reply struct{ TargetID, SessionID string }
	call := func(session string, request proto.Request) error {
		data, err := b.browser.Call(ctx, session, request.ProtoReq(), request)
		if err != nil {
			return fmt.Errorf("open a tab: %w", err)
		}
		return json.Unmarshal(data, &reply)
	}
	if err := call("", proto.TargetCreateTarget{URL: "about:blank"}); err != nil {
		return "", err
	}
	b.mu.Lock()
	b.targets[reply.TargetID] = true
	b.mu.Unlock()
	if err := call("", proto.TargetAttachToTarget{TargetID: proto.TargetTargetID(reply.TargetID), Flatten: true}); err != nil {
		return "", err
	}
	// The cache and service workers are shared with the other tabs, and would hide this one's requests.
	for _, request := range []proto.Request{
		proto.NetworkSetCacheDisabled{CacheDisabled: true}, proto.NetworkSetBypassServiceWorker{Bypass: true},
		proto.PageSetPrerenderingAllowed{IsAllowed: false},
	} {
		if err := call(reply.SessionID, request); err != nil {
			return "", err
		}
	}
	b.session = reply.SessionID
	return b.session, nil
}

func (b *borrowedTab) namesOwnTarget(params any) bool {
	var named struct{ TargetID string }
	data, err := json.Marshal(params)
	b.mu.Lock()
	defer b.mu.Unlock()
	return err == nil && json.Unmarshal(data, &named) == nil && b.targets[named.TargetID]
}

// isOwn reports whether an event is the tab's, and notes the frames, downloads and addresses that it tells of.
func (b *borrowedTab) isOwn(event *cdp.Event) (own bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	own = event.SessionID != ""
	switch event.Method {
	case "Page.frameAttached":
		on(event, func(_ string, e struct{ FrameID string }) { b.targets[e.FrameID] = true })
	case "Fetch.requestPaused":
		on(event, func(_ string, e heldRequest) {
			if slices.Contains([]string{"Document", "XHR", "Fetch"}, e.ResourceType) {
				b.noteAddress(e.Request.URL)
			}
		})
	case "Target.attachedToTarget":
		on(event, func(_ string, a attachment) {
			target := string(a.TargetInfo.TargetID)
			if own = own || b.targets[target]; own {
				b.targets[target] = true
			}
		})
	case "Target.detachedFromTarget":
		own = true // Only a session of this connection can end.
	case "Browser.downloadWillBegin", "Browser.downloadProgress":
		on(event, func(_ string, e struct{ FrameID, GUID string }) {
			if own = b.targets[e.FrameID] || b.downloads[e.GUID]; own {
				b.downloads[e.GUID] = true
			}
		})
	}
	return own
}

func (b *borrowedTab) noteAddress(address string) {
	u, err := url.Parse(address)
	if err != nil || !isWeb(address) || len(b.addresses) >= maxCookieURLs {
		return
	}
	if u.RawQuery, u.Fragment = "", ""; !slices.Contains(b.addresses, u.String()) {
		b.addresses = append(b.addresses, u.String())
	}
}
