package siteproxy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// maxStoredBytes is the largest answer that is stored for repeats. A larger one is streamed and not stored. If it were
// refused instead, the caller would have paid for a request that can never succeed.
const maxStoredBytes = 4 << 20

// minStall is the least time for which a caller must hold a stream up to be blamed when the site breaks it off. It is
// shorter than any timeout that a site would set.
const minStall = time.Second

// streamedHeader tells the store that the caller has had the answer already.
const streamedHeader = "Wayfare-Streamed"

// A sale is one paid request. The gate writes its answer to the sale, which passes it on to the caller, unless the
// site's answer has already been streamed there.
type sale struct {
	http.ResponseWriter
	proxy *Proxy
	// caller ends when the caller hangs up.
	caller                    context.Context
	streamed, broken, stalled bool
}

func (p *Proxy) sell(w http.ResponseWriter, r *http.Request, price gate.PriceFunc) {
	s := &sale{ResponseWriter: w, proxy: p, caller: r.Context()}
	p.gate.Charge(price)(http.HandlerFunc(s.fetch)).ServeHTTP(s, r)
	if s.broken {
		// The caller must not take half an answer for the whole.
		panic(http.ErrAbortHandler)
	}
}

func (s *sale) WriteHeader(status int) {
	if !s.streamed {
		s.ResponseWriter.WriteHeader(status)
	}
}

func (s *sale) Write(p []byte) (int, error) {
	if s.streamed {
		return len(p), nil
	}
	return s.ResponseWriter.Write(p)
}

// fetch asks the site, and writes its answer to the gate.
func (s *sale) fetch(toGate http.ResponseWriter, r *http.Request) {
	// The gate's deadline is replaced by a timer of the same length, which is stopped if the answer turns out to be a
	// stream.
	ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
	defer cancel()
	deadline := time.AfterFunc(gate.HandlerTimeout, cancel)
	defer deadline.Stop()

	forward := s.proxy.forwarder(s.proxy.paidTransport)
	forward.ErrorHandler = func(w http.ResponseWriter, r *http.Request, err error) {
		siteAtFault := s.broken && !s.stalled
		if s.streamed && !siteAtFault {
			w.Header().Set(streamedHeader, "true")
			return
		}
		s.proxy.siteFailed(w, r, err)
	}
	forward.ModifyResponse = func(response *http.Response) error {
		response.Header.Del(streamedHeader)
		response.Header.Del(wire.CreditedHeader)
		var start []byte
		isEventStream := strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
		if !isEventStream || response.StatusCode >= http.StatusBadRequest {
			var err error
			if start, err = io.ReadAll(io.LimitReader(response.Body, maxStoredBytes+1)); err != nil {
				return err
			}
			if len(start) <= maxStoredBytes {
				_ = response.Body.Close()
				response.Body = io.NopCloser(bytes.NewReader(start))
				return nil
			}
		}
		if response.StatusCode >= http.StatusBadRequest {
			return errors.New("its error page is too large")
		}
		deadline.Stop()
		defer context.AfterFunc(s.caller, cancel)()
		return s.stream(ctx, response, start)
	}
	forward.ServeHTTP(toGate, r.WithContext(ctx))
}

var errStreamed = errors.New("the answer was streamed")

// stream sends the site's answer straight to the caller, bypassing the gate. It always returns an error, so that the
// reverse proxy does not copy the answer too.
//
// If the site breaks off, the payment stays good. If the caller hangs up, or reads so slowly that the site gives up,
// the payment is spent. Otherwise one payment would buy any number of streams.
func (s *sale) stream(ctx context.Context, response *http.Response, start []byte) error {
	receipt, err := s.proxy.receipt(ctx)
	if err != nil {
		return err
	}
	s.streamed = true
	w := s.ResponseWriter
	maps.Copy(w.Header(), response.Header)
	w.Header().Set(wire.ReceiptHeader, receipt)
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(response.StatusCode)
	caller, began := &flushingWriter{w: w}, time.Now()
	_, _ = caller.Write(start)
	_, err = io.Copy(caller, response.Body)
	if err == nil || caller.gone || s.caller.Err() != nil {
		return errStreamed
	}
	s.broken, s.stalled = true, caller.waited > max(minStall, time.Since(began)/2)
	return err
}

type flushingWriter struct {
	w    http.ResponseWriter
	gone bool
	// waited is the time for which the caller held the stream up.
	waited time.Duration
}

func (f *flushingWriter) Write(p []byte) (int, error) {
	defer func(began time.Time) { f.waited += time.Since(began) }(time.Now())
	n, err := f.w.Write(p)
	if err == nil {
		err = http.NewResponseController(f.w).Flush()
	}
	f.gone = f.gone || err != nil
	return n, err
}
