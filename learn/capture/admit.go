package capture

import (
	"context"
	"strings"

	"github.com/go-rod/rod/lib/proto"
)

// A Request is one that a page is about to send.
type Request struct {
	Method, URL string
	// Kind is as in trace.Exchange.
	Kind string
}

// holdRequests makes every request of the browser wait for admit, each hop of a redirect too.
func (r *recorder) holdRequests(admit func(context.Context, Request) error) error {
	r.locked(func() { r.admit = admit })
	return r.call("", proto.FetchEnable{}, nil)
}

func (r *recorder) requestHeld(session string, e struct {
	RequestID    proto.FetchRequestID
	Request      struct{ Method, URL string }
	ResourceType string
},
) {
	admit, request := r.admit, Request{e.Request.Method, e.Request.URL, strings.ToLower(e.ResourceType)}
	go func() {
		err := admit(r.life, request)
		if err == nil {
			r.send(session, proto.FetchContinueRequest{RequestID: e.RequestID})
			return
		}
		if request.Kind == "document" || request.Kind == "xhr" || request.Kind == "fetch" {
			r.locked(func() { r.withheld = err })
		}
		r.send(session, proto.FetchFailRequest{RequestID: e.RequestID, ErrorReason: proto.NetworkErrorReasonBlockedByClient})
	}()
}

// Withheld is why Options.Admit last refused a page or a call for data, or nil.
func (s *Session) Withheld() (err error) {
	s.recorder.locked(func() { err = s.recorder.withheld })
	return err
}
