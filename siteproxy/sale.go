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

// maxStoredBytes is the largest answer that is kept. A larger one is streamed:
// refusing it would keep a payment that could never buy anything.
const maxStoredBytes = 4 << 20

// minStall is under any timeout that a site would set.
const minStall = time.Second

// streamedHeader tells the store that the caller has had the answer already.
const streamedHeader = "Wayfare-Streamed"

// A sale is one paid request. It is the writer that the gate answers on, and
// drops that answer if the site's own went to the caller directly.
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
	// The gate's deadline holds only until a stream begins.
	ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
	defer cancel()
	deadline := time.AfterFunc(gate.HandlerTimeout, cancel)
	defer deadline.Stop()

	forward := s.proxy.forwarder(s.proxy.paidTransport)
	forward.ErrorHandler = func(w http.ResponseWriter, r *http.Request, err error) {
		if s.streamed && (!s.broken || s.stalled) {
			w.Header().Set(streamedHeader, "true")
			return
		}
		s.proxy.siteFailed(w, r, err)
	}
	forward.ModifyResponse = func(response *http.Response) error {
		response.Header.Del(streamedHeader)
		response.Header.Del(wire.CreditedHeader)
		var start []byte
		if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") || response.StatusCode >= http.StatusBadRequest {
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

// stream sends the site's answer past the gate, and returns an error so that
// nothing else copies it. If the site breaks off, the payment stays good. If
// the caller does, or reads so slowly that the site gives up, it is spent,
// or one payment would buy any number of streams.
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
