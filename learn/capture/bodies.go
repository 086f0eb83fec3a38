package capture

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"
)

// durableBodies asks the browser to hold bodies outside the page's process,
// where a navigation does not discard them. Older browsers ignore it.
type durableBodies struct {
	MaxTotalBufferSize    int `json:"maxTotalBufferSize"`
	MaxResourceBufferSize int `json:"maxResourceBufferSize"`
}

func (durableBodies) ProtoReq() string { return "Network.configureDurableMessages" }

func watchNetwork() proto.Request {
	return proto.NetworkEnable{
		MaxTotalBufferSize: new(maxRecordingBytes), MaxResourceBufferSize: new(2 * maxBodyBytes), MaxPostDataSize: new(maxBodyBytes),
	}
}

// openDurableSession opens a second session on a page, to hold its bodies durably.
// A durable session has no copy of streams or of a service worker's answers, so the first stays ordinary.
func (r *recorder) openDurableSession(a attachment) {
	var durable proto.TargetAttachToTargetResult
	if r.call("", proto.TargetAttachToTarget{TargetID: a.TargetInfo.TargetID, Flatten: true}, &durable) == nil {
		r.locked(func() { r.durableSessions[a.SessionID] = string(durable.SessionID) })
		r.send(string(durable.SessionID), durableBodies{MaxTotalBufferSize: maxRecordingBytes, MaxResourceBufferSize: 2 * maxBodyBytes})
	}
}

func carriesData(kind, mimeType string) bool {
	family, _, _ := strings.Cut(mimeType, "/")
	return !slices.Contains([]string{"image", "font", "media"}, kind) &&
		!slices.Contains([]string{"image", "font", "audio", "video"}, family)
}

// bodyPieces are a request's body as an event gives it. A piece that is a file or a blob has no bytes.
type bodyPieces []struct{ Bytes []byte }

func (pieces bodyPieces) join() (body []byte, whole bool) {
	whole = len(pieces) > 0
	for _, piece := range pieces {
		whole = whole && piece.Bytes != nil
		body = append(body, piece.Bytes...)
	}
	return body, whole
}

// setRequestBody keeps the first copy of a body, which may come in more than one way.
func (h *hop) setRequestBody(body []byte, room *budget) {
	if len(h.RequestBody) == 0 && room.reserve(len(body)) {
		h.RequestBody = body
	}
}

// keepHeldBody takes a form's body from its held response. For a form with a file, that is the only chance if the
// answer is a redirect: the request's own event has no body, and the browser forgets it before it can be asked.
func (t *traffic) keepHeldBody(e heldRequest, room *budget) {
	body, whole := e.Request.PostDataEntries.join()
	// What a multipart form lacks is its files' content, which learning does not need.
	isMultipart := strings.HasPrefix(e.Request.Headers.header().Get("Content-Type"), "multipart/form-data")
	if e.NetworkID == "" || !whole && !isMultipart {
		return
	}
	switch q := t.request(e.NetworkID); {
	case q == nil:
	case len(q.hops) == 0 && room.reserve(len(body)):
		q.earlyBody = body
	case q.current != nil && q.current.Method == e.Request.Method && q.current.URL == e.Request.URL:
		q.current.setRequestBody(body, room)
	}
}

func (r *recorder) keepRequestBody(q *request, e networkEvent) {
	h, session := q.current, q.session
	if len(q.earlyBody) > 0 {
		h.RequestBody, q.earlyBody = q.earlyBody, nil
		return
	}
	if body, whole := e.Request.PostDataEntries.join(); whole {
		h.setRequestBody(body, &r.room)
		return
	}
	// The event leaves out blobs and long bodies.
	r.ask(func() {
		var reply struct {
			PostData      string
			Base64Encoded bool
		}
		if r.call(session, proto.NetworkGetRequestPostData{RequestID: q.id}, &reply) != nil {
			return
		}
		if body, err := decodeBody(reply.PostData, reply.Base64Encoded); err == nil {
			r.locked(func() { h.setRequestBody(body, &r.room) })
		}
	})
}

// streamBody asks for a copy of the body as it arrives, which is the only way
// to see a response that never ends. It fails when the body is already complete.
func (r *recorder) streamBody(q *request, h *hop) {
	if !slices.Contains([]string{"fetch", "xhr", "document"}, h.Kind) {
		return
	}
	session := q.session
	r.ask(func() {
		var reply struct{ BufferedData []byte }
		if r.call(session, proto.NetworkStreamResourceContent{RequestID: q.id}, &reply) != nil {
			return
		}
		r.locked(func() {
			// Later chunks may have been handled before this answer.
			if r.roomForChunk(h, reply.BufferedData) {
				h.streamed = append(reply.BufferedData, h.streamed...)
			}
		})
	})
}

type chunk struct {
	RequestID proto.NetworkRequestID
	Data      []byte
}

func (r *recorder) dataReceived(_ string, e chunk) {
	if q := r.traffic.requests[e.RequestID]; q != nil && q.current != nil && r.roomForChunk(q.current, e.Data) {
		q.current.streamed = append(q.current.streamed, e.Data...)
	}
}

// eventReceived writes a server-sent event back as its stream had it. A copy of
// that stream would lack the events that came before the copy was asked for.
func (r *recorder) eventReceived(session string, e proto.NetworkEventSourceMessageReceived) {
	text := "data: " + strings.ReplaceAll(e.Data, "\n", "\ndata: ") + "\n\n"
	if e.EventID != "" {
		text = "id: " + e.EventID + "\n" + text
	}
	if e.EventName != "message" {
		text = "event: " + e.EventName + "\n" + text
	}
	if q := r.traffic.requests[e.RequestID]; q != nil && q.current != nil && q.current.Kind == "eventsource" {
		r.dataReceived(session, chunk{RequestID: e.RequestID, Data: []byte(text)})
	}
}

// roomForChunk gives up the whole body when a chunk does not fit: a cut body could pass for a complete one.
func (r *recorder) roomForChunk(h *hop, data []byte) bool {
	if !h.wantsBody || len(data) == 0 {
		return false
	}
	if len(h.streamed)+len(data) > maxBodyBytes {
		r.room.omitted++
	} else if r.room.reserve(len(data)) {
		return true
	}
	r.dropStreamed(h)
	return false
}

func (r *recorder) dropStreamed(h *hop) {
	r.room.usedBytes -= len(h.streamed)
	h.streamed, h.wantsBody = nil, false
}

// fetchBody takes the body that the browser holds, in place of a streamed copy.
func (r *recorder) fetchBody(q *request, h *hop) {
	if !h.wantsBody {
		return
	}
	session, durable := q.session, r.durableSessions[q.session]
	r.ask(func() {
		var reply proto.NetworkGetResponseBodyResult
		get := proto.NetworkGetResponseBody{RequestID: q.id}
		err := r.call(cmp.Or(durable, session), get, &reply)
		if err != nil && durable != "" {
			err = r.call(session, get, &reply)
		}
		var body []byte
		if err == nil {
			body, err = decodeBody(reply.Body, reply.Base64Encoded)
		}
		r.locked(func() {
			if err != nil || !h.wantsBody || len(body) == 0 && len(h.streamed) > 0 {
				return
			}
			if r.dropStreamed(h); r.room.reserve(len(body)) {
				h.ResponseBody = body
			}
		})
	})
}

// fetchUnread collects the bodies that a page never read, which therefore never finished loading.
func (r *recorder) fetchUnread() {
	for _, q := range r.traffic.requests {
		if h := q.current; h != nil && !h.ended && len(h.streamed) == 0 {
			r.fetchBody(q, h)
		}
	}
}
