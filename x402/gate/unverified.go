package gate

import (
	"context"
	"net/http"

	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// unverified is a payment as a request carries it: well-formed and quoted for that
// request, but not yet verified.
type unverified struct {
	payment       Payment
	quote         quote
	authorization chain.Authorization
}

var errVersion1 = &RefusalError{http.StatusBadRequest, UnsupportedVersion,
	"This server speaks x402 version 2: send the payment in PAYMENT-SIGNATURE."}

func (g *Gate) readPayment(ctx context.Context, r Request) (unverified, error) {
	header := r.Header.Get(wire.PaymentHeader)
	if header == "" {
		if r.Header.Get(wire.Version1Header) != "" {
			return unverified{}, errVersion1
		}
		return unverified{}, askToPay(PaymentRequired, "This request has a price.")
	}
	var payload x402.PaymentPayload
	if err := wire.Decode(header, &payload); err != nil {
		return unverified{}, malformed("Cannot read PAYMENT-SIGNATURE: %v.", err)
	}
	if payload.X402Version != wire.Version {
		return unverified{}, errVersion1
	}
	quoteToken, _ := payload.Accepted.Extra["quote"].(string)
	q, err := g.quoteFor(ctx, r, quoteToken)
	if err != nil {
		return unverified{}, err
	}
	return g.readAuthorization(q, payload.Payload)
}

// quoteFor returns the quote in token if this seller gave it for r.
func (g *Gate) quoteFor(ctx context.Context, r Request, token string) (quote, error) {
	q, ok, err := g.openQuote(ctx, token)
	if err != nil {
		return quote{}, err
	}
	if !ok {
		return quote{}, &RefusalError{http.StatusBadRequest, UnknownQuote,
			"The quote is not one of this seller's, or its key was dropped. Send back the terms of the 402 unchanged."}
	}
	if q.Request != r.Hash() {
		return quote{}, askToPay(WrongRequest, "That was quoted for another request, and is still good for it.")
	}
	return q, nil
}
