package capture

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/require"
)

// A listeningBrowser notes the calls that reach it, and answers each as if it had made a tab.
type listeningBrowser struct {
	events chan *cdp.Event
	calls  []string
}

func (b *listeningBrowser) Event() <-chan *cdp.Event { return b.events }

func (b *listeningBrowser) Call(_ context.Context, session, method string, params any) ([]byte, error) {
	text, err := json.Marshal(params)
	b.calls = append(b.calls, session+" "+method+" "+string(text))
	return []byte(`{"targetId":"ours","sessionId":"tab"}`), err
}

func TestABorrowedTabReachesNothingElseInTheBrowser(t *testing.T) {
	t.Parallel()
	browser := &listeningBrowser{events: make(chan *cdp.Event, 5)}
	tab := newBorrowedTab(browser, "https://shop.example/orders?item=kale")
	call := func(request proto.Request) error {
		_, err := tab.Call(t.Context(), "", request.ProtoReq(), request)
		return err
	}
	require.NoError(t, call(autoAttach("page")))
	browser.calls = nil
	for _, request := range []proto.Request{
		proto.BrowserClose{}, proto.TargetGetTargets{}, proto.TargetCreateTarget{}, proto.StorageSetCookies{},
		proto.TargetCloseTarget{TargetID: "ours"}, proto.TargetAttachToTarget{TargetID: "theirs"},
	} {
		require.ErrorIs(t, call(request), errOneTab, request.ProtoReq())
	}
	require.NoError(t, call(proto.TargetSetDiscoverTargets{Discover: true}))
	require.NoError(t, call(proto.StorageGetCookies{}))
	require.Equal(t, []string{`tab Network.getCookies {"urls":["https://shop.example/orders"]}`}, browser.calls)

	for _, frame := range []string{"theirs", "ours"} {
		browser.events <- &cdp.Event{Method: "Browser.downloadWillBegin", Params: []byte(`{"frameId":"` + frame + `","guid":"` + frame + `"}`)}
		browser.events <- &cdp.Event{Method: "Browser.downloadProgress", Params: []byte(`{"guid":"` + frame + `"}`)}
	}
	close(browser.events)
	passed := 0
	for event := range tab.Event() {
		require.NotContains(t, string(event.Params), "theirs")
		passed++
	}
	require.Equal(t, 2, passed)
}
