package capture

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/wayfare-market/wayfare/learn/trace"
)

// traffic is every request that the browser has reported.
type traffic struct {
	requests map[proto.NetworkRequestID]*request
	hops     []*hop
	// repeats counts the hops to each method and URL, to tell polling from progress.
	repeats map[string]int
	active  time.Time
}

// A request is a chain of redirects under one id.
type request struct {
	id      proto.NetworkRequestID
	session string
	hops    []*hop
	// current is the hop that further events are about, or nil when that one is not recorded.
	current *hop
	// sent and received are the headers on the wire. They come in no fixed order
	// with the other events, and not at all for a hop that the cache answered.
	sent     []http.Header
	received []rawResponse
	// earlyBody is a body that the browser showed before the page had reported the request.
	earlyBody []byte
}

type rawResponse struct {
	status int
	header http.Header
}

type hop struct {
	trace.Exchange
	// streamed is the part of the body that has arrived.
	streamed  []byte
	wantsBody bool
	ended     bool
	polling   bool
	// failure is Chromium's name for why no response came.
	failure string
	// offWire says that the browser answered the hop itself, and fromWorker that a service worker did.
	offWire, fromWorker bool
}

func newTraffic() traffic {
	return traffic{requests: map[proto.NetworkRequestID]*request{}, repeats: map[string]int{}}
}

// request finds or makes a request. It returns nil when there are too many.
func (t *traffic) request(id proto.NetworkRequestID) *request {
	if t.requests[id] == nil && len(t.requests) < maxExchanges {
		t.requests[id] = &request{id: id}
	}
	return t.requests[id]
}

func (t *traffic) add(q *request, exchange trace.Exchange) {
	h := &hop{Exchange: exchange}
	t.repeats[h.target()]++
	h.polling = h.Method == http.MethodGet && h.Kind != "document" && t.repeats[h.target()] > 2
	q.current, q.hops, t.hops = h, append(q.hops, h), append(t.hops, h)
	t.touch(h)
}

// changesPage reports whether a request of this kind is for a page, or for data that a script may show.
func changesPage(kind string) bool { return kind == "document" || kind == "fetch" || kind == "xhr" }

// lastTo returns the latest hop to an address, or nil.
func (t *traffic) lastTo(address string) *hop {
	for _, h := range slices.Backward(t.hops) {
		if h.URL == withoutFragment(address) {
			return h
		}
	}
	return nil
}

func (h *hop) target() string { return h.Method + " " + h.URL }

func (h *hop) respond(response wireResponse, onWire bool) {
	h.Status, h.ResponseHeader = response.Status, response.Headers.header()
	h.offWire, h.fromWorker = !onWire, response.FromServiceWorker
}

func (t *traffic) touch(h *hop) {
	if !h.polling {
		t.active = time.Now()
	}
}

// abandon stops waiting for the requests of a frame or worker that has gone.
func (t *traffic) abandon(session string) {
	for _, q := range t.requests {
		if q.session == session && q.current != nil {
			q.current.ended = true
		}
	}
}

// quietSince is when the network last did something that could change the page.
// It returns the present time while such a request, made after since, is still waiting for its response.
func (t *traffic) quietSince(since time.Time) time.Time {
	for _, h := range t.hops {
		if h.Status == 0 && !h.ended && !h.polling && !h.Started.Before(since) && changesPage(h.Kind) {
			return time.Now()
		}
	}
	return t.active
}

// exchanges returns copies, in the order that they started.
func (t *traffic) exchanges() []trace.Exchange {
	complete := map[*hop]trace.Exchange{}
	for _, q := range t.requests {
		q.complete(complete)
	}
	t.mergePassedOn(complete)
	var exchanges []trace.Exchange
	for _, h := range t.hops {
		if exchange, kept := complete[h]; kept {
			exchanges = append(exchanges, exchange)
		}
	}
	slices.SortStableFunc(exchanges, func(a, b trace.Exchange) int { return a.Started.Compare(b.Started) })
	return exchanges
}

// mergePassedOn makes one exchange of a call that a service worker passed on to
// the server. The worker's side has the headers, and the page's has the body.
func (t *traffic) mergePassedOn(exchanges map[*hop]trace.Exchange) {
	waiting := map[string][]*hop{}
	for _, h := range slices.SortedStableFunc(slices.Values(t.hops), func(a, b *hop) int { return a.Started.Compare(b.Started) }) {
		queue := waiting[h.target()]
		if h.fromWorker {
			waiting[h.target()] = append(queue, h)
		} else if len(queue) > 0 {
			page, wire := exchanges[queue[0]], exchanges[h]
			wire.Kind = page.Kind
			if wire.RequestBody == nil {
				wire.RequestBody = page.RequestBody
			}
			if len(wire.ResponseBody) == 0 && wire.Status == page.Status {
				wire.ResponseBody = page.ResponseBody
			}
			exchanges[h], waiting[h.target()] = wire, queue[1:]
			delete(exchanges, queue[0])
		}
	}
}

// complete gives each hop its body, and the headers that it had on the wire.
func (q *request) complete(into map[*hop]trace.Exchange) {
	sent, received := q.sent, q.received
	for i, h := range q.hops {
		exchange := h.Exchange
		if exchange.ResponseBody == nil {
			exchange.ResponseBody = h.streamed
		}
		if i == len(q.hops)-1 {
			// After an authentication challenge, the last attempt is the one that was answered.
			sent, received = sent[max(0, len(sent)-1):], received[max(0, len(received)-1):]
		}
		if !h.offWire && len(sent) > 0 {
			exchange.RequestHeader, sent = sent[0].Clone(), sent[1:]
		}
		if !h.offWire && len(received) > 0 {
			received[0].apply(&exchange)
			received = received[1:]
		}
		if cutShort(exchange) {
			exchange.ResponseBody = nil
		}
		into[h] = exchange
	}
}

// cutShort reports a body that is shorter than it was announced to be. The
// browser drops a byte-order mark from text, and compressed lengths tell nothing.
func cutShort(exchange trace.Exchange) bool {
	const markBytes = 3
	announced, err := strconv.Atoi(exchange.ResponseHeader.Get("Content-Length"))
	return err == nil && exchange.ResponseHeader.Get("Content-Encoding") == "" && len(exchange.ResponseBody)+markBytes < announced
}

func (raw rawResponse) apply(exchange *trace.Exchange) {
	if raw.status != http.StatusNotModified || exchange.Status == raw.status || exchange.Status == 0 {
		exchange.Status, exchange.ResponseHeader = raw.status, raw.header
		return
	}
	// The cache revalidated its copy. The exchange shows what the page asked for and got.
	exchange.ResponseHeader = exchange.ResponseHeader.Clone()
	maps.Copy(exchange.ResponseHeader, raw.header)
	exchange.RequestHeader = exchange.RequestHeader.Clone()
	exchange.RequestHeader.Del("If-None-Match")
	exchange.RequestHeader.Del("If-Modified-Since")
}
