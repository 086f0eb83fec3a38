package gate

import (
	"context"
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

// Reasons that come with a 402 and new terms. The payment that was sent, if any, moved no money for this request.
const (
	PaymentRequired   Reason = "payment_required"
	SignInRequired    Reason = "sign_in_required"
	Expired           Reason = "expired"
	Underpaid         Reason = "underpaid"
	InsufficientFunds Reason = "insufficient_funds"
	WrongRequest      Reason = "wrong_request"
	TransactionFailed Reason = "transaction_failed"
	TransfersLimited  Reason = "transfers_limited"
)

// Reasons that a new payment would not fix.
const (
	Malformed          Reason = "malformed"           // 400
	UnsupportedVersion Reason = "unsupported_version" // 400
	UnknownQuote       Reason = "unknown_quote"       // 400: it may have been paid under a quote key that was since dropped
	QuoteUsed          Reason = "quote_used"          // 409: another transaction claimed the quote
	PaymentClosed      Reason = "payment_closed"      // 410: the answer is no longer stored
	TooLarge           Reason = "too_large"           // 413, or 502 for the answer
)

// Reasons that come with a 503 and Retry-After. Send the same payment again.
const (
	Pending     Reason = "settlement_pending"
	Unavailable Reason = "unavailable"
)

// TimedOut comes with a 408, for a body that broke off. Send the same payment again.
const TimedOut Reason = "timed_out"

// A RefusalError says why a request does not get the answer that it asked for.
type RefusalError struct {
	Status  int
	Reason  Reason
	Message string
}

func (r *RefusalError) Error() string { return string(r.Reason) + ": " + r.Message }

// Answer is the refusal as an RFC 9457 problem. For a 402, which needs a quote, use Gate.Refusal.
func (r *RefusalError) Answer() Answer {
	p := problem.New(r.Status, string(r.Reason), r.Message)
	p.X402Version = wire.Version
	return Answer{Status: p.Status, Header: p.Header(), Body: p.Body()}
}

func (r *RefusalError) needsTerms() bool { return r.Status == http.StatusPaymentRequired }

func askToPay(reason Reason, message string) *RefusalError {
	return &RefusalError{http.StatusPaymentRequired, reason, message}
}

func malformed(format string, args ...any) *RefusalError {
	return &RefusalError{http.StatusBadRequest, Malformed, fmt.Sprintf(format, args...)}
}

var (
	errPending = &RefusalError{http.StatusServiceUnavailable, Pending,
		"The payment is under way. Show the same one again; do not pay anew."}
	errUnavailable = &RefusalError{http.StatusServiceUnavailable, Unavailable,
		"The seller cannot answer now. Send the same request again; do not pay anew."}
)

// refusalBody is x402's PaymentRequired with a message for people.
type refusalBody struct {
	X402Version int                         `json:"x402Version"`
	Error       Reason                      `json:"error"`
	Message     string                      `json:"message"`
	Resource    *x402.ResourceInfo          `json:"resource,omitempty"`
	Accepts     []x402.PaymentRequirements  `json:"accepts,omitzero"`
	Extensions  map[string]wire.SignInOffer `json:"extensions,omitempty"`
}

// Refusal is the answer to a request that failed with err. A 402 carries a new quote at price; if price is nil, it
// asks only for a signature. An error that is no *RefusalError is logged, and answered with 503.
func (g *Gate) Refusal(ctx context.Context, r Request, price func() (Price, error), err error) Answer {
	refusal, ok := errors.AsType[*RefusalError](err)
	if !ok {
		if ctx.Err() == nil {
			g.config.Logger.ErrorContext(ctx, "cannot serve a paid route", "path", r.URL.Path, "error", err)
		}
		refusal = errUnavailable
	}
	if !refusal.needsTerms() {
		return refusal.Answer()
	}
	answer, err := g.withNewTerms(ctx, r, price, refusal)
	if err != nil {
		return g.Refusal(ctx, r, nil, err)
	}
	return answer
}

// withNewTerms is a 402 with a new quote for r, in both its header and its body.
func (g *Gate) withNewTerms(
	ctx context.Context, r Request, price func() (Price, error), refusal *RefusalError,
) (_ Answer, err error) {
	var asked Price
	if price != nil {
		if asked, err = price(); err != nil {
			return Answer{}, err
		}
		if asked.net() <= 0 || asked.Charge.Amount < 0 {
			return Answer{}, fmt.Errorf("cannot ask %s for a request", asked.net())
		}
	}
	payTo, err := g.config.Payees.PayTo(ctx)
	if err != nil {
		return Answer{}, err
	}
	q := g.newQuote(payTo, asked, r.Hash())
	body := refusalBody{X402Version: wire.Version, Error: refusal.Reason, Message: refusal.Message + q.explainCharge()}
	body.Resource = &x402.ResourceInfo{URL: g.resourceURL(r), Description: asked.Description}
	body.Accepts = []x402.PaymentRequirements{}
	if price != nil {
		body.Accepts = []x402.PaymentRequirements{g.terms(q)}
	}
	if price == nil || g.config.OfferSignIn {
		body.Extensions = map[string]wire.SignInOffer{
			wire.SignInExtension: wire.OfferSignIn(g.challenge(r, q), g.config.Chain.ID()),
		}
	}
	terms, err := wire.Encode(body)
	if err != nil {
		return Answer{}, err
	}
	encoded, err := json.Marshal(body)
	header := http.Header{"Content-Type": {"application/json"}}
	header.Set(wire.TermsHeader, terms)
	return Answer{Status: refusal.Status, Header: header, Body: append(encoded, '\n')}, err
}

// resourceURL leaves out the query, which can be long enough to overflow a header.
func (g *Gate) resourceURL(r Request) string { return g.config.PublicURL + r.URL.EscapedPath() }
