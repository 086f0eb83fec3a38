package gate

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"

	"github.com/wayfare-market/wayfare/x402/wire"
)

// An Answer is a handler's whole response.
type Answer struct {
	Status int         `json:"status"`
	Header http.Header `json:"header"`
	Body   []byte      `json:"body"`
}

// Succeeded reports whether the answer is worth its payment.
func (a Answer) Succeeded() bool { return a.Status < http.StatusBadRequest }

// ServeHTTP sends the answer.
func (a Answer) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	maps.Copy(w.Header(), a.Header.Clone())
	allowBrowsers(w.Header())
	w.WriteHeader(a.Status)
	_, _ = w.Write(a.Body)
}

// Record runs handler and returns its response instead of sending it. A
// response past MaxAnswerBytes, or one that the handler aborts, becomes a 502.
func Record(handler http.Handler, r *http.Request) (answer Answer) {
	w := &boundedRecorder{recorder: httptest.NewRecorder()}
	defer func() {
		aborted := recover()
		if aborted != nil && aborted != http.ErrAbortHandler { //nolint:errorlint // net/http compares it this way.
			panic(aborted)
		}
		switch {
		case w.overflowed:
			answer = badGateway(TooLarge, fmt.Sprintf("The answer is larger than %d bytes.", MaxAnswerBytes))
		case aborted != nil:
			answer = badGateway(Unavailable, "The answer broke off.")
		}
	}()
	handler.ServeHTTP(w, r)
	return Answer{Status: w.recorder.Code, Header: w.Header(), Body: w.recorder.Body.Bytes()}
}

func badGateway(reason Reason, message string) Answer {
	return Record(&RefusalError{http.StatusBadGateway, reason, message}, nil)
}

type boundedRecorder struct {
	recorder   *httptest.ResponseRecorder
	overflowed bool
}

func (w *boundedRecorder) Header() http.Header { return w.recorder.Header() }

// WriteHeader drops interim statuses, which must not pass for the answer's.
func (w *boundedRecorder) WriteHeader(status int) {
	if status >= http.StatusOK {
		w.recorder.WriteHeader(status)
	}
}

func (w *boundedRecorder) Write(p []byte) (int, error) {
	if w.recorder.Body.Len()+len(p) > MaxAnswerBytes {
		w.overflowed = true
		return 0, io.ErrShortWrite
	}
	return w.recorder.Write(p)
}

// Flush does nothing, but streaming handlers insist on it.
func (w *boundedRecorder) Flush() {}

// bufferedBody is a request body that was read once and can be read again.
type bufferedBody struct {
	io.Reader
	content []byte
}

func (bufferedBody) Close() error { return nil }

// hashRequest leaves r's body ready to be read from its start.
func hashRequest(r *http.Request) ([sha256.Size]byte, error) {
	body, buffered := r.Body.(bufferedBody)
	if !buffered && r.Body != nil {
		var err error
		if body.content, err = io.ReadAll(io.LimitReader(r.Body, MaxRequestBytes+1)); err != nil {
			return [sha256.Size]byte{}, &RefusalError{http.StatusRequestTimeout, TimedOut, "The request's body broke off. Send the same request again; do not pay anew."}
		}
	}
	r.Body = bufferedBody{bytes.NewReader(body.content), body.content}
	if len(body.content) > MaxRequestBytes {
		return [sha256.Size]byte{}, &RefusalError{http.StatusRequestEntityTooLarge, TooLarge, fmt.Sprintf("The request is larger than %d bytes.", MaxRequestBytes)}
	}
	return wire.RequestHash(r.Method, r.URL.RequestURI(), body.content), nil
}

// allowBrowsers lets pages read terms and receipts, unless the seller has a
// policy of its own, and keeps caches from serving what one caller paid for.
func allowBrowsers(header http.Header) {
	if header.Get("Access-Control-Allow-Origin") == "" {
		header.Set("Access-Control-Allow-Origin", "*")
	}
	header.Add("Access-Control-Expose-Headers", wire.TermsHeader+", "+wire.ReceiptHeader+", "+wire.CreditedHeader+", Retry-After")
	header.Set("Cache-Control", "no-store")
}

func answerPreflight(w http.ResponseWriter, r *http.Request) bool {
	method := r.Header.Get("Access-Control-Request-Method")
	if r.Method != http.MethodOptions || method == "" {
		return false
	}
	allowBrowsers(w.Header())
	w.Header().Set("Access-Control-Allow-Methods", method)
	w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	w.WriteHeader(http.StatusNoContent)
	return true
}
