package explore

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/skill/extract"
)

const (
	maxBrowsed  = 40
	stepTimeout = 20 * time.Second
)

// draw opens a page in a new browser, does steps there, and returns what the page then shows.
func (x *expedition) draw(ctx context.Context, address *url.URL, steps []capture.Step) (*visit, error) {
	if x.browsed++; x.browsed > maxBrowsed {
		return nil, skip(CodeStopped, "it needs the browser, which opens at most %d pages", maxBrowsed)
	}
	launcher := browser.NewGuestAt(x.gate.origin, x.gate.admitFromBrowser)
	tab, err := launcher.OpenFor(ctx, browser.Options{StepTimeout: stepTimeout + x.gate.slowness()})
	if err != nil {
		return nil, skip(CodeUnreadable, "it needs the browser: %v", err)
	}
	defer tab.Close()
	defer context.AfterFunc(ctx, tab.Close)()
	tab.Capture.RefuseWrites()

	v, err := x.perform(ctx, tab, address, steps)
	if x.gate.stoppedBy(ctx) != "" {
		return nil, errStopped
	}
	if err == nil {
		x.progress("read %s in the browser", address.RequestURI())
	}
	return v, err
}

func (x *expedition) perform(ctx context.Context, tab *browser.Tab, address *url.URL, steps []capture.Step) (*visit, error) {
	var markup string
	var view capture.View
	for _, step := range slices.Concat([]capture.Step{{Action: capture.Goto, Value: capture.Literal(address.String())}}, steps) {
		err := tab.DoUnlessChallenged(ctx, step)
		if err == nil {
			view, err = tab.Capture.View(ctx)
		}
		for _, e := range tab.Capture.Holdings().Exchanges {
			if from, _ := url.Parse(e.URL); from != nil && originOf(from) == x.gate.origin && e.Status >= http.StatusBadRequest {
				x.gate.heed(extract.NewDoc(from, e.Status, e.ResponseHeader, e.ResponseBody))
			}
		}
		if err != nil {
			return nil, tab.MaskError(err)
		}
	}
	done, err := tab.Capture.Finish(ctx, "")
	if err == nil {
		markup, err = tab.Capture.Markup(ctx)
	}
	shown, malformed := url.Parse(view.URL)
	if err = errors.Join(err, malformed); err != nil {
		return nil, err
	}
	doc := extract.NewDoc(shown, http.StatusOK, http.Header{"Content-Type": {"text/html; charset=utf-8"}}, []byte(markup))
	x.gate.heed(doc)
	v := &visit{address: address, doc: doc, recording: done.Recording, drawn: true, lists: x.listsOf(doc)}
	if refused := tab.Capture.Withheld(); refused != nil && needsScripts(v) {
		return nil, refused
	}
	return v, nil
}

// admitFromBrowser lets a page load its scripts and styles, which may be on another host and cost no budget.
func (g *gate) admitFromBrowser(ctx context.Context, r capture.Request) error {
	address, err := url.Parse(r.URL)
	switch isCode := r.Method == http.MethodGet && (r.Kind == "script" || r.Kind == "stylesheet"); {
	case err != nil:
		return err
	case isCode && originOf(address) != g.origin:
		return nil
	case isCode:
		return g.checkRobots(ctx, address)
	case r.Kind == "document" || r.Kind == "xhr" || r.Kind == "fetch":
		return g.admit(ctx, r.Method, address, r.Kind == "document")
	}
	return errors.New("exploring loads only pages, data, scripts and styles")
}

// slowness is how much longer a few requests take at a site that asks for a delay between them.
func (g *gate) slowness() time.Duration {
	const requests = 10
	return requests * min(g.prober.Robots.CrawlDelay(g.origin), time.Hour)
}
