package replay

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/replay/socket"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/message"
)

// A receiver gives a step that receives messages one ordinary response, so that it is paid for, judged and bound like
// any other. A run has one, and so at most one open connection.
type receiver struct {
	transport http.RoundTripper
	maxBytes  int64
	// step is the one that is being sent, and lookup gives its values.
	step   skill.Step
	lookup extract.Lookup

	// The open connection is to address, and is either a socket or a stream that a later step will read.
	conn    *socket.Conn
	held    *http.Response
	address string
}

// begin says which step the next requests belong to.
func (r *receiver) begin(runner *Runner, step skill.Step, lookup extract.Lookup) {
	r.transport, r.maxBytes = cmp.Or(runner.Transport, http.DefaultTransport), cmp.Or(runner.MaxResponseBytes, 16<<20)
	r.step, r.lookup = step, lookup
}

func (r *receiver) hangUp() {
	if r.conn != nil {
		r.conn.Close()
	}
	if r.held != nil {
		_ = r.held.Body.Close()
	}
	r.conn, r.held = nil, nil
}

// roundTrip sends a request of the current step. connecting is watching the request.
func (r *receiver) roundTrip(req *http.Request, connecting *connectionTrace) (*http.Response, error) {
	if r.step.UsesSocket() {
		return r.converse(req)
	}
	if held := r.held; held != nil && r.step.Receive != nil && r.address == req.URL.String() {
		r.held = nil
		return r.readStream(req, held)
	}
	send := r.transport.RoundTrip
	if r.step.Receive == nil && netguard.IsLoopbackURL(r.step.Origin) {
		send = uncompressed(r.transport)
	}
	response, err := send(req)
	if err != nil {
		return nil, connecting.explain(req, err)
	}
	// A site that refuses, or has lost the session, answers with a page or an object. That is judged as it is.
	if r.step.Receive == nil || response.StatusCode/100 != 2 {
		return response, nil
	}
	return r.readStream(req, response)
}

// lingerFor is how long a stream that has no last message may stay silent after its answer.
const lingerFor = 500 * time.Millisecond

func (r *receiver) readStream(req *http.Request, response *http.Response) (*http.Response, error) {
	ctx, body := req.Context(), response.Body
	if r.step.Receive.Take == skill.TakeNone {
		r.hangUp()
		r.held, r.address = response, req.URL.String()
	} else {
		defer func() { _ = body.Close() }()
	}
	if message.StreamOf(response.Header.Get("Content-Type")) != r.step.Receive.Over {
		return nil, fail(CodeChanged, "%s no longer answers with a stream", label(r.step))
	}
	collector, err := message.NewCollector(*r.step.Receive, r.lookup)
	if err != nil {
		return nil, asFailure(err)
	}
	limited := &io.LimitedReader{R: body, N: r.maxBytes + 1}
	stream := message.NewStream(limited, r.step.Receive.Over)
	var linger *time.Timer
	for !collector.Ended() {
		m, err := stream.Next()
		if limited.N == 0 {
			return nil, r.interrupted(ctx, socket.ErrTooLarge)
		}
		if errors.Is(err, io.EOF) || err != nil && linger != nil && ctx.Err() == nil {
			break
		}
		if err == nil {
			err = collector.Add(m)
		}
		if err != nil {
			return nil, r.interrupted(ctx, err)
		}
		if linger == nil && collector.MayHaveEnded() {
			linger = time.AfterFunc(lingerFor, func() { _ = body.Close() })
			defer linger.Stop()
		}
	}
	return r.respond(ctx, collector, response.Header)
}

// converse sends the request's body as a message, and waits for the answer.
func (r *receiver) converse(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	collector, err := message.NewCollector(*r.step.Receive, r.lookup)
	if err != nil {
		return nil, unsentError{asFailure(err)}
	}
	var data []byte
	if req.Body != nil {
		if data, err = io.ReadAll(req.Body); err != nil {
			return nil, unsentError{err}
		}
	}
	header, err := r.connect(req)
	if err != nil {
		return nil, unsentError{err}
	}
	used, err := r.conn.Prepare(ctx, data)
	if err != nil {
		return nil, unsentError{r.interrupted(ctx, err)}
	}
	if !used && r.step.Body != nil {
		err = r.conn.Send(ctx, data, r.step.Receive.Ack)
	}
	for err == nil && !collector.Ended() {
		var m message.Message
		if m, err = r.conn.Next(ctx); err == nil {
			err = collector.Add(m)
		}
	}
	if err != nil {
		return nil, r.interrupted(ctx, err)
	}
	return r.respond(ctx, collector, header)
}

// connect opens the request's WebSocket, unless an earlier step has, and returns the handshake's headers.
func (r *receiver) connect(req *http.Request) (http.Header, error) {
	if r.conn != nil && r.address == req.URL.String() {
		return http.Header{}, nil
	}
	r.hangUp()
	if req.Header.Get("Origin") == "" {
		req.Header.Set("Origin", r.step.Origin)
	}
	conn, response, err := socket.Dial(req, r.transport, *r.step.Receive, r.maxBytes) //nolint:bodyclose // Dial owns it.
	withAddress, isTransports := errors.AsType[*url.Error](err)
	switch {
	case err == nil:
		r.conn, r.address = conn, req.URL.String()
		return response.Header, nil
	case response != nil:
		return nil, fail(CodeOf(response.StatusCode), "%s answered %d, and opened no WebSocket", label(r.step), response.StatusCode)
	case isTransports:
		return nil, withAddress.Err // The address may hold a secret.
	default:
		return nil, r.interrupted(req.Context(), err)
	}
}

// interrupted says why an answer did not come. It returns a failure, so that half a conversation is not tried again.
func (r *receiver) interrupted(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, socket.ErrTooLarge):
		return fail(CodeTooLarge, "the messages come to more than %d bytes", r.maxBytes)
	case errors.Is(err, socket.ErrRefused):
		return fail(CodeUnauthorized, "%s refused the session", label(r.step))
	case errors.Is(err, message.ErrFailure):
		return fail(CodeRejected, "%s %v", label(r.step), err)
	case errors.Is(err, message.ErrSeveral), errors.Is(err, message.ErrNoAnswer), errors.Is(err, message.ErrUnfinished):
		return fail(CodeChanged, "%s %v", label(r.step), err)
	default:
		return fail(CodeUnreachable, "%s %v", label(r.step), message.ErrUnfinished)
	}
}

func (r *receiver) respond(ctx context.Context, collector *message.Collector, header http.Header) (*http.Response, error) {
	body, contentType, err := collector.Response()
	if err != nil {
		return nil, r.interrupted(ctx, err)
	}
	header = header.Clone()
	header.Set("Content-Type", contentType)
	return &http.Response{
		StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
	}, nil
}
