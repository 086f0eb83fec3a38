package capture

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/wayfare-market/wayfare/learn/trace"
)

// A Request is one that a page is about to send.
type Request struct {
	Method, URL string
	// Kind is as in trace.Exchange.
	Kind string
	// TopLevel says that it would put another page in a tab.
	TopLevel bool
}

// holdRequests makes every request of the browser wait for admit, if that is set, and each hop of a redirect too.
// It also asks to see the responses that may be downloads, some of which no page reports.
func (r *recorder) holdRequests(admit func(context.Context, Request) error) error {
	r.locked(func() { r.admit = admit })
	return r.holdResponses(false)
}

// holdResponses says which responses wait until the recorder has seen them. ofScripts adds those to fetch and XHR.
func (r *recorder) holdResponses(ofScripts bool) error {
	kinds := []proto.NetworkResourceType{proto.NetworkResourceTypeDocument, proto.NetworkResourceTypeOther}
	if ofScripts {
		kinds = append(kinds, proto.NetworkResourceTypeXHR, proto.NetworkResourceTypeFetch)
	}
	var patterns []*proto.FetchRequestPattern
	for _, kind := range kinds {
		patterns = append(patterns, &proto.FetchRequestPattern{ResourceType: kind, RequestStage: proto.FetchRequestStageResponse})
	}
	r.locked(func() {
		if r.admit != nil {
			patterns = append(patterns, &proto.FetchRequestPattern{URLPattern: "*"})
		}
	})
	return r.call("", proto.FetchEnable{Patterns: patterns}, nil)
}

// A heldRequest waits to be sent, or if it has a status or an error, for its response to be passed on.
type heldRequest struct {
	RequestID proto.FetchRequestID
	NetworkID proto.NetworkRequestID
	FrameID   proto.TargetTargetID
	Request   struct {
		Method, URL     string
		Headers         wireHeader
		PostDataEntries bodyPieces
	}
	ResourceType        string
	ResponseStatusCode  int
	ResponseErrorReason string
	ResponseHeaders     []struct{ Name, Value string }
}

func (r *recorder) requestHeld(session string, e heldRequest) {
	if e.ResponseStatusCode != 0 || e.ResponseErrorReason != "" {
		r.responseHeld(session, e)
		return
	}
	admit, request := r.admit, Request{Method: e.Request.Method, URL: e.Request.URL, Kind: strings.ToLower(e.ResourceType)}
	// A tab's main frame has the tab's id.
	request.TopLevel = request.Kind == "document" &&
		slices.ContainsFunc(r.pages, func(p attachment) bool { return p.TargetInfo.TargetID == e.FrameID })
	go func() {
		err := admit(r.life, request)
		if err == nil {
			r.send(session, proto.FetchContinueRequest{RequestID: e.RequestID})
			return
		}
		if changesPage(request.Kind) {
			r.locked(func() { r.withheld = err })
		}
		r.send(session, proto.FetchFailRequest{RequestID: e.RequestID, ErrorReason: proto.NetworkErrorReasonBlockedByClient})
	}()
}

// responseHeld records what no page reports: the body of a form with a file, and a request that the browser made for a
// page, as it does for a link with a download attribute.
func (r *recorder) responseHeld(session string, e heldRequest) {
	go r.send(session, proto.FetchContinueRequest{RequestID: e.RequestID})
	r.traffic.keepHeldBody(e, &r.room)
	isScripts := e.ResourceType == "XHR" || e.ResourceType == "Fetch"
	if e.NetworkID != "" || isScripts || e.ResponseStatusCode == 0 || !isWeb(e.Request.URL) {
		return
	}
	exchange := trace.Exchange{
		Started: time.Now(), Kind: "document", Method: e.Request.Method, URL: e.Request.URL,
		RequestHeader: e.Request.Headers.header(), Status: e.ResponseStatusCode, ResponseHeader: http.Header{},
	}
	for _, header := range e.ResponseHeaders {
		exchange.ResponseHeader.Add(header.Name, header.Value)
	}
	if q := r.begin(session, proto.NetworkRequestID(e.RequestID), exchange); q != nil {
		if q.current.ended = true; exchange.Status >= http.StatusBadRequest {
			r.errors.addRequest(q.current)
		}
	}
}

// Withheld is why Options.Admit last refused a page or a call for data, or nil.
func (s *Session) Withheld() (err error) {
	s.recorder.locked(func() { err = s.recorder.withheld })
	return err
}
