package gate

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/wayfare-market/wayfare/x402/wire"
)

// A Request is the part of an HTTP request that the gate reads. A quote is bound to its method, path, query and
// body. Its header carries the payment or the signature.
type Request struct {
	Method string
	URL    *url.URL
	Header http.Header
	Body   []byte
}

// Hash identifies the request that a quote is for.
func (r Request) Hash() [sha256.Size]byte {
	return wire.RequestHash(r.Method, r.URL.RequestURI(), r.Body)
}

var (
	errBodyBrokeOff = &RefusalError{http.StatusRequestTimeout, TimedOut,
		"The request's body broke off. Send the same request again; do not pay anew."}
	errBodyTooLarge = &RefusalError{http.StatusRequestEntityTooLarge, TooLarge,
		fmt.Sprintf("The request is larger than %d bytes.", MaxRequestBytes)}
)

// ReadRequest reads r's body into memory, and leaves r.Body ready to be read again from its start.
// A second call rewinds the body without copying it. The error, if any, is a *RefusalError.
func ReadRequest(r *http.Request) (Request, error) {
	request := Request{Method: r.Method, URL: r.URL, Header: r.Header}
	body, buffered := r.Body.(bufferedBody)
	if !buffered && r.Body != nil {
		var err error
		if body.content, err = io.ReadAll(io.LimitReader(r.Body, MaxRequestBytes+1)); err != nil {
			return request, errBodyBrokeOff
		}
	}
	r.Body = bufferedBody{bytes.NewReader(body.content), body.content}
	if len(body.content) > MaxRequestBytes {
		return request, errBodyTooLarge
	}
	request.Body = body.content
	return request, nil
}

// bufferedBody is a request body that was read once and can be read again.
type bufferedBody struct {
	io.Reader
	content []byte
}

func (bufferedBody) Close() error { return nil }
