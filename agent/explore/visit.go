package explore

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/guest"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

const maxRedirects = 5

// A visit is a page that was read.
type visit struct {
	// address is what was asked for. doc is where that ended and, for a page that needs its scripts, what they drew.
	address *url.URL
	doc     *extract.Doc
	// recording has the requests behind the page.
	recording trace.Recording
	drawn     bool
	// from is the page that led here, by a link with label, and depth counts the links from the first page.
	from     *visit
	label    string
	depth    int
	surveyed bool
	// lists are the page's runs of like elements, the fullest first.
	lists []rows
}

type opened struct {
	visit *visit
	err   error
}

// open reads a page once. It uses the browser only if the page shows nothing without its scripts.
func (x *expedition) open(ctx context.Context, address *url.URL) (*visit, error) {
	if known, ok := x.opened[address.RequestURI()]; ok {
		return known.visit, known.err
	}
	v, err := x.fetch(ctx, address)
	if err == nil && needsScripts(v) {
		v, err = x.draw(ctx, address, nil)
	}
	if err == nil && asksForLogin(v) {
		v, err = nil, skip(CodeLogin, "it asks for a login")
	}
	x.opened[address.RequestURI()] = opened{v, err}
	return v, err
}

func (x *expedition) fetch(ctx context.Context, address *url.URL) (*visit, error) {
	v, err := x.fetchAny(ctx, address)
	switch {
	case err != nil:
		return nil, err
	case v.doc.Status == http.StatusUnauthorized:
		return nil, skip(CodeLogin, "it asks for a login")
	case v.doc.Status != http.StatusOK:
		return nil, skip(CodeUnreadable, "the site answered %d", v.doc.Status)
	case v.doc.Format() != skill.HTML:
		return nil, skip(CodeNoData, "it is not a page")
	}
	return v, nil
}

// fetchAny returns the response whatever its status.
func (x *expedition) fetchAny(ctx context.Context, address *url.URL) (*visit, error) {
	v := &visit{address: address}
	record := func(request *http.Request, doc *extract.Doc) {
		v.recording.Exchanges = append(v.recording.Exchanges, trace.Exchange{
			Started: time.Now(), Kind: "document", Method: request.Method, URL: request.URL.String(),
			RequestHeader: http.Header{}, Status: doc.Status, ResponseHeader: doc.Header, ResponseBody: doc.Body,
		})
	}
	fetcher := guest.Fetcher{
		Transport: passage{gate: x.gate, saw: record}, UserAgent: replay.DefaultUserAgent,
		MaxBytes: maxBodyBytes, MaxRedirects: maxRedirects,
	}
	doc, err := fetcher.Fetch(ctx, address.String())
	if x.gate.stoppedBy(ctx) != "" {
		return nil, errStopped
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, failed.Err
	} else if err != nil {
		return nil, err
	}
	x.progress("read %s", address.RequestURI())
	v.doc, v.lists = doc, x.listsOf(doc)
	return v, nil
}

// needsScripts reports whether a page has scripts and next to nothing else.
func needsScripts(v *visit) bool {
	const shellBytes = 60
	content := contentOf(v.doc)
	return v.doc.HTML().Find("script:not([type*=json])").Length() > 0 && len(v.lists) == 0 &&
		content.Find("form, a[href]").Length() == 0 && len(extract.VisibleText(content)) < shellBytes
}

var signInWords = lexicon.Named("effects/sessions")

func asksForLogin(v *visit) bool {
	content := contentOf(v.doc)
	isTitledSo := signInWords.Has(lexicon.Prose(v.doc.HTML().Find("title").First().Text()))
	hasPassword := (len(v.lists) == 0 || isTitledSo) && content.Find("input[type=password]").Length() > 0 && !extract.OnlyOffersSignIn(v.doc)
	return replay.Obstacle(extract.VisibleText(content), false, hasPassword) == replay.CodeLoginRequired
}
