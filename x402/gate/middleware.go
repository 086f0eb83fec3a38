package gate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// A PriceFunc prices a request that carries no payment, and may read its body.
// A *RefusalError error is sent as it is. A paid request keeps the price of its quote.
type PriceFunc func(*http.Request) (Price, error)

// Fixed prices every request the same.
func Fixed(amount usdc.Amount, description string) PriceFunc {
	return func(*http.Request) (Price, error) { return Price{Amount: amount, Description: description}, nil }
}

// Charge returns middleware that runs its handler for paid requests only. It needs Config.Store.
//
// The handler's response is buffered. A status under 400 is a success: the response is stored, and the payment is
// spent. After any other status the payment stays good. If the process dies between a success and its storing, the
// handler runs again, so a handler with effects should key them by Purchase.ID.
func (g *Gate) Charge(price PriceFunc) func(http.Handler) http.Handler {
	if g.config.Store == nil {
		panic("gate: Charge needs Config.Store")
	}
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if answerPreflight(w, r) {
				return
			}
			request, err := ReadRequest(r)
			var answer Answer
			if err == nil {
				answer, err = g.Sell(r.Context(), request, g.deliverWith(next, r))
			}
			if err != nil {
				g.Refuse(w, r, price, err)
				return
			}
			answer.ServeHTTP(w, r)
		})
	}
}

// deliverWith delivers a payment by running handler on r and capturing its response.
func (g *Gate) deliverWith(handler http.Handler, r *http.Request) DeliverFunc {
	return func(ctx context.Context, p Payment) (Answer, error) {
		return g.config.Store.Deliver(context.WithValue(ctx, purchaseKey{}, p.Purchase), p, func(ctx context.Context) Answer {
			ctx, cancel := context.WithTimeout(ctx, HandlerTimeout)
			defer cancel()
			// The body is in memory already, so this only rewinds it and cannot fail.
			_, _ = ReadRequest(r)
			return Record(handler, r.WithContext(ctx))
		})
	}
}

type purchaseKey struct{}

// PurchaseFrom returns the purchase that a handler behind Charge is serving.
func PurchaseFrom(ctx context.Context) (Purchase, bool) {
	purchase, ok := ctx.Value(purchaseKey{}).(Purchase)
	return purchase, ok
}

// Refuse sends the Refusal for err. It reads r's body only for a 402, whose quote is bound to the body.
func (g *Gate) Refuse(w http.ResponseWriter, r *http.Request, price PriceFunc, err error) {
	request := Request{Method: r.Method, URL: r.URL, Header: r.Header}
	if refusal, ok := errors.AsType[*RefusalError](err); ok && refusal.needsTerms() {
		var unreadable error
		request, unreadable = ReadRequest(r)
		err = cmp.Or(unreadable, err)
	}
	var priceOfRequest func() (Price, error)
	if price != nil {
		priceOfRequest = func() (Price, error) { return price(r) }
	}
	g.Refusal(r.Context(), request, priceOfRequest, err).ServeHTTP(w, r)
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
			answer = errAnswerTooLarge.Answer()
		case aborted != nil:
			answer = (&RefusalError{http.StatusBadGateway, Unavailable, "The answer broke off."}).Answer()
		}
	}()
	handler.ServeHTTP(w, r)
	return Answer{Status: w.recorder.Code, Header: w.Header(), Body: w.recorder.Body.Bytes()}
}

type boundedRecorder struct {
	recorder   *httptest.ResponseRecorder
	overflowed bool
}

func (w *boundedRecorder) Header() http.Header { return w.recorder.Header() }

// WriteHeader drops interim statuses such as 103, which would otherwise be recorded as the answer's status.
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

// Flush does nothing. It is here because streaming handlers fail on a writer that lacks it.
func (w *boundedRecorder) Flush() {}
