package capture

import (
	"encoding/base64"
	"net/http"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/wayfare-market/wayfare/learn/trace"
)

// networkEvent has the fields that the recorder reads from any Network event.
type networkEvent struct {
	RequestID proto.NetworkRequestID
	Type      string
	WallTime  proto.TimeSinceEpoch
	URL       string
	Request   struct {
		URL, Method     string
		Headers         wireHeader
		HasPostData     bool
		PostDataEntries bodyPieces
	}
	Response             wireResponse
	HasExtraInfo         bool
	RedirectResponse     *wireResponse
	RedirectHasExtraInfo bool
	ErrorText            string
	Canceled             bool
	CorsErrorStatus      *struct{}

	// These come from the network process, which alone sees cookies.
	Headers           wireHeader
	StatusCode        int
	AssociatedCookies []struct{ Cookie cookie }
}

type wireResponse struct {
	Status                  int
	Headers, RequestHeaders wireHeader
	MimeType                string
	FromServiceWorker       bool
	// A WebSocket message also comes as a response.
	Opcode      int
	PayloadData string
}

// wireHeader joins the values of a repeated name with newlines.
type wireHeader map[string]string

func (w wireHeader) header() http.Header {
	header := http.Header{}
	for name, values := range w {
		if strings.HasPrefix(name, ":") {
			continue // HTTP/2's pseudo-headers repeat the method and the URL.
		}
		if strings.EqualFold(name, "Proxy-Authorization") {
			continue // It is for the browser's proxy, and the site never sees it.
		}
		for value := range strings.SplitSeq(values, "\n") {
			header.Add(name, value)
		}
	}
	return header
}

func (w wireHeader) size() (bytes int) {
	for name, value := range w {
		bytes += len(name) + len(value)
	}
	return bytes
}

func (r *recorder) handleNetwork(event *cdp.Event) {
	switch event.Method {
	case "Network.requestWillBeSent":
		on(event, r.requestStarted)
	case "Network.requestWillBeSentExtraInfo":
		r.onRequest(event, r.headersSent)
	case "Network.responseReceivedExtraInfo":
		r.onRequest(event, r.headersReceived)
	case "Network.responseReceived":
		r.onHop(event, r.responded)
	case "Network.dataReceived":
		on(event, r.dataReceived)
	case "Network.eventSourceMessageReceived":
		on(event, r.eventReceived)
	case "Network.loadingFinished":
		r.onHop(event, r.loaded)
	case "Network.loadingFailed":
		r.onHop(event, r.failed)
	case "Network.webSocketCreated":
		on(event, r.socketCreated)
	case "Network.webSocketWillSendHandshakeRequest":
		r.onHop(event, func(_ *request, h *hop, e networkEvent) { h.RequestHeader = e.Request.Headers.header() })
	case "Network.webSocketHandshakeResponseReceived":
		r.onHop(event, socketOpened)
	case "Network.webSocketFrameSent", "Network.webSocketFrameReceived":
		r.onHop(event, func(_ *request, h *hop, e networkEvent) {
			r.socketMessage(h, e.Response, event.Method == "Network.webSocketFrameSent")
		})
	}
}

// onRequest is for events that may come before the request's own first event.
func (r *recorder) onRequest(event *cdp.Event, handler func(*request, networkEvent)) {
	on(event, func(_ string, e networkEvent) {
		if q := r.traffic.request(e.RequestID); q != nil && r.room.reserve(e.Headers.size()) {
			handler(q, e)
		}
	})
}

// onHop is for events about the latest hop of a request that is being recorded.
func (r *recorder) onHop(event *cdp.Event, handler func(*request, *hop, networkEvent)) {
	on(event, func(session string, e networkEvent) {
		if q := r.traffic.requests[e.RequestID]; q != nil && q.current != nil {
			// A frame's document and a worker's script start in the parent's session and end in their own.
			q.session = session
			handler(q, q.current, e)
		}
	})
}

func (r *recorder) requestStarted(session string, e networkEvent) {
	if q := r.traffic.requests[e.RequestID]; q != nil && q.current != nil {
		if e.RedirectResponse != nil {
			q.current.respond(*e.RedirectResponse, e.RedirectHasExtraInfo)
		}
		q.current = nil
	}
	if !strings.HasPrefix(e.Request.URL, "http:") && !strings.HasPrefix(e.Request.URL, "https:") {
		return // data:, blob: and the browser's own pages reach no server.
	}
	q := r.begin(session, e.RequestID, trace.Exchange{
		Started: e.WallTime.Time(), Kind: strings.ToLower(e.Type),
		Method: e.Request.Method, URL: e.Request.URL, RequestHeader: e.Request.Headers.header(),
	})
	if q != nil && e.Request.HasPostData {
		r.keepRequestBody(q, e)
	}
}

// begin adds a hop to a request. It returns nil when the recording is full.
func (r *recorder) begin(session string, id proto.NetworkRequestID, exchange trace.Exchange) *request {
	q := r.traffic.request(id)
	if q == nil || len(r.traffic.hops) >= maxExchanges {
		r.room.omitted++
		return nil
	}
	if !r.room.reserve(len(exchange.URL)) {
		return nil
	}
	q.session = session
	r.traffic.add(q, exchange)
	return q
}

func (r *recorder) headersSent(q *request, e networkEvent) {
	q.sent = append(q.sent, e.Headers.header())
	at := time.Now()
	if q.current != nil && len(q.sent) == len(q.hops) {
		at = q.current.Started
	}
	for _, associated := range e.AssociatedCookies {
		r.noteCookie(associated.Cookie, at)
	}
}

func (r *recorder) headersReceived(q *request, e networkEvent) {
	if e.StatusCode >= http.StatusOK {
		q.received = append(q.received, rawResponse{status: e.StatusCode, header: e.Headers.header()})
	}
}

func (r *recorder) responded(q *request, h *hop, e networkEvent) {
	h.respond(e.Response, e.HasExtraInfo)
	h.Kind = strings.ToLower(e.Type)
	if r.traffic.touch(h); h.Status >= http.StatusBadRequest {
		r.errors.addRequest(h)
	}
	if h.wantsBody = carriesData(h.Kind, e.Response.MimeType); h.wantsBody {
		r.streamBody(q, h)
	}
}

func (r *recorder) loaded(q *request, h *hop, _ networkEvent) {
	h.ended = true
	r.traffic.touch(h)
	r.fetchBody(q, h)
}

func (r *recorder) failed(q *request, h *hop, e networkEvent) {
	h.ended = true
	if h.failure = e.ErrorText; e.CorsErrorStatus != nil {
		h.failure = "BLOCKED_BY_CORS"
	}
	// A page cancels requests in the normal course of things, and an error status has been noted already.
	if !e.Canceled && h.Status == 0 {
		r.errors.addRequest(h)
	}
	r.fetchBody(q, h)
}

func (r *recorder) socketCreated(session string, e networkEvent) {
	r.begin(session, e.RequestID, trace.Exchange{Started: time.Now(), Kind: "websocket", Method: http.MethodGet, URL: e.URL})
}

func socketOpened(_ *request, h *hop, e networkEvent) {
	h.respond(e.Response, false)
	if len(e.Response.RequestHeaders) > 0 {
		h.RequestHeader = e.Response.RequestHeaders.header()
	}
}

func (r *recorder) socketMessage(h *hop, message wireResponse, sent bool) {
	const textOpcode = 1
	if sent {
		r.lastSocketSend = time.Now()
	}
	data, err := decodeBody(message.PayloadData, message.Opcode != textOpcode)
	if err == nil && r.room.reserve(len(data)) {
		h.Frames = append(h.Frames, trace.Frame{Sent: sent, Data: data, At: time.Now()})
		r.traffic.touch(h)
	}
}

func decodeBody(text string, isBase64 bool) ([]byte, error) {
	if isBase64 {
		return base64.StdEncoding.DecodeString(text)
	}
	return []byte(text), nil
}
