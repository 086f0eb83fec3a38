package gate

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/internal/problem"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// A Reason tells a program why its request was refused. It is the
// "error" of a 402's body, and the "code" of any other, which is a problem of RFC 9457.
type Reason string

// Reasons that come with a 402 and new terms. What was shown moved no money for this request.
const (
	PaymentRequired   Reason = "payment_required"
	SignInRequired    Reason = "sign_in_required"
	Expired           Reason = "expired"
	Underpaid         Reason = "underpaid"
	InsufficientFunds Reason = "insufficient_funds"
	WrongRequest      Reason = "wrong_request"
	TransactionFailed Reason = "transaction_failed"
)

// Reasons that paying again would not mend.
const (
	Malformed          Reason = "malformed"           // 400
	UnsupportedVersion Reason = "unsupported_version" // 400
	UnknownQuote       Reason = "unknown_quote"       // 400, which does not say whether it was paid under a key that is gone
	QuoteUsed          Reason = "quote_used"          // 409: another transaction claimed the quote
	PaymentClosed      Reason = "payment_closed"      // 410: the answer is no longer stored
	TooLarge           Reason = "too_large"           // 413, or 502 for the answer
)

// Reasons that come with a 503 and Retry-After. Show the same payment again.
const (
	Pending     Reason = "settlement_pending"
	Unavailable Reason = "unavailable"
)

// TimedOut comes with a 408, for a body that broke off. Show the same payment again.
const TimedOut Reason = "timed_out"

// A RefusalError is an answer other than the one that was asked for.
type RefusalError struct {
	Status  int
	Reason  Reason
	Message string
}

func (r *RefusalError) Error() string { return string(r.Reason) + ": " + r.Message }

// ServeHTTP sends it as a problem. A 402 needs terms, and so Gate.Refuse.
func (r *RefusalError) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	p := problem.New(r.Status, string(r.Reason), r.Message)
	p.X402Version = wire.Version
	p.ServeHTTP(w, request)
}

func askToPay(reason Reason, message string) *RefusalError {
	return &RefusalError{http.StatusPaymentRequired, reason, message}
}

func malformed(format string, args ...any) *RefusalError {
	return &RefusalError{http.StatusBadRequest, Malformed, fmt.Sprintf(format, args...)}
}

var errPending = &RefusalError{http.StatusServiceUnavailable, Pending, "The payment is under way. Show the same one again; do not pay anew."}

// refusalBody is x402's PaymentRequired with a message for people.
type refusalBody struct {
	X402Version int                         `json:"x402Version"`
	Error       Reason                      `json:"error"`
	Message     string                      `json:"message"`
	Resource    *x402.ResourceInfo          `json:"resource,omitempty"`
	Accepts     []x402.PaymentRequirements  `json:"accepts,omitzero"`
	Extensions  map[string]wire.SignInOffer `json:"extensions,omitempty"`
}

// Refuse answers r with err. A 402 carries a new quote at price; if price is nil
// it asks for a sign-in alone. An error that is no *RefusalError is logged and answered with 503.
func (g *Gate) Refuse(w http.ResponseWriter, r *http.Request, price PriceFunc, err error) {
	refusal, ok := errors.AsType[*RefusalError](err)
	if !ok {
		if r.Context().Err() == nil {
			g.config.Logger.ErrorContext(r.Context(), "cannot serve a paid route", "path", r.URL.Path, "error", err)
		}
		refusal = &RefusalError{http.StatusServiceUnavailable, Unavailable, "The seller cannot answer now. Send the same request again; do not pay anew."}
	}
	if refusal.Status != http.StatusPaymentRequired {
		allowBrowsers(w.Header())
		refusal.ServeHTTP(w, r)
		return
	}
	body := refusalBody{X402Version: wire.Version, Error: refusal.Reason, Message: refusal.Message}
	terms, err := g.offer(r, price, &body)
	if err != nil {
		g.Refuse(w, r, nil, err)
		return
	}
	allowBrowsers(w.Header())
	w.Header().Set(wire.TermsHeader, terms)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(refusal.Status)
	_ = json.NewEncoder(w).Encode(body)
}

// offer adds a new quote to body, and returns body as a header.
func (g *Gate) offer(r *http.Request, price PriceFunc, body *refusalBody) (string, error) {
	request, err := hashRequest(r)
	if err != nil {
		return "", err
	}
	var asked Price
	if price != nil {
		if asked, err = price(r); err != nil {
			return "", err
		}
		if asked.Amount <= 0 {
			return "", fmt.Errorf("cannot ask %s for a request", asked.Amount)
		}
	}
	q := g.newQuote(asked.Amount, request)
	body.Resource = &x402.ResourceInfo{URL: g.resourceURL(r), Description: asked.Description}
	body.Accepts = []x402.PaymentRequirements{}
	if price != nil {
		body.Accepts = append(body.Accepts, g.terms(q))
	}
	if price == nil || g.config.OfferSignIn {
		body.Extensions = map[string]wire.SignInOffer{
			wire.SignInExtension: wire.OfferSignIn(g.challenge(r, q), g.config.Chain.ID()),
		}
	}
	return wire.Encode(body)
}

// resourceURL leaves out the query, which can be long enough to overflow a header.
func (g *Gate) resourceURL(r *http.Request) string { return g.config.PublicURL + r.URL.EscapedPath() }
