package replay

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync/atomic"

	"golang.org/x/net/http/httpguts"
)

// ErrNotSent marks the error of a request of which no byte reached the site. A Runner's Transport may wrap it.
var ErrNotSent = errors.New("the request was not sent")

// An unsentError matches ErrNotSent, and has the message of its cause.
type unsentError struct{ cause error }

func (e unsentError) Error() string   { return e.cause.Error() }
func (e unsentError) Unwrap() []error { return []error{e.cause, ErrNotSent} }

// A connectionTrace tells whether a request was ever given a connection. net/http gives it one only
// after the DNS lookup, the proxy's tunnel and the TLS handshake have all succeeded.
type connectionTrace struct{ asked, got atomic.Bool }

func (c *connectionTrace) watch(ctx context.Context) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { c.asked.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { c.got.Store(true) },
	})
}

// explain marks the error of a round trip that is known to have sent nothing. A transport of the
// caller's own may report no trace, and then only the error itself can tell.
func (c *connectionTrace) explain(req *http.Request, err error) error {
	neverConnected := c.asked.Load() && !c.got.Load()
	failed, _ := errors.AsType[*net.OpError](err)
	notDialled := failed != nil && (failed.Op == "dial" || failed.Op == "proxyconnect")
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if neverConnected || notDialled || untrusted || !c.got.Load() && hasIllegalHeader(req) {
		return unsentError{err}
	}
	return err
}

// hasIllegalHeader finds what net/http refuses before it asks for a connection.
func hasIllegalHeader(req *http.Request) bool {
	for name, values := range req.Header {
		illegal := func(value string) bool { return !httpguts.ValidHeaderFieldValue(value) }
		if !httpguts.ValidHeaderFieldName(name) || slices.ContainsFunc(values, illegal) {
			return true
		}
	}
	return false
}
