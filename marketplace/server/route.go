package server

import (
	"context"
	"net/http"
	"reflect"

	"github.com/labstack/echo/v4"

	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/offers"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// A credential is what a caller must send with a request.
type credential int

const (
	anybody credential = iota
	signature
	// oldSignature may have expired, so that a caller whose answer was lost can learn what its request did.
	oldSignature
	byTransfer
	// byWallet is a transfer or a signature, but no API key. It is for a price that can end up with a wallet of the
	// caller's choice, which would let a thief turn a stolen key into cash.
	byWallet
	byAnyMeans
)

// A route is one operation. Its input is a struct whose fields are tagged
// param or query, except for one named Body, which is read as JSON.
type route struct {
	pattern, id, summary string
	credential           credential
	maxBodyBytes         int64
	input, output        reflect.Type

	// A route that is not sold has serve, which returns the answer's JSON. A route for anybody gets the zero signer.
	serve func(context.Context, call, auth.Signer) ([]byte, error)
	// A route that is sold has price and deliver instead.
	price   func(context.Context, call) (gate.Price, error)
	deliver func(context.Context, call, gate.Purchase) ([]byte, sales.Sale, error)
}

func newRoute[In, Out any](pattern, id, summary string, needs credential) route {
	return route{
		pattern: pattern, id: id, summary: summary, credential: needs, maxBodyBytes: smallBodyBytes,
		input: reflect.TypeFor[In](), output: reflect.TypeFor[Out](),
	}
}

// free is a route that anybody may call.
func free[In, Out any](pattern, id, summary string, serve func(context.Context, In) (Out, error)) route {
	ignoreSigner := func(ctx context.Context, _ auth.Signer, in In) (Out, error) { return serve(ctx, in) }
	return signed(pattern, id, summary, ignoreSigner).taking(anybody)
}

// signed is a route that costs nothing, but needs a wallet's signature.
func signed[In, Out any](pattern, id, summary string, serve func(context.Context, auth.Signer, In) (Out, error)) route {
	r := newRoute[In, Out](pattern, id, summary, signature)
	r.serve = func(ctx context.Context, c call, by auth.Signer) ([]byte, error) {
		in, err := decode[In](c)
		if err != nil {
			return nil, err
		}
		out, err := serve(ctx, by, in)
		if err != nil {
			return nil, err
		}
		return encode(c, out)
	}
	return r
}

// sold is a route that sells an offer. requestIn picks the offer's request out of the route's input.
func sold[In, Request, Out any](pattern, id, summary string, offer offers.Offer[Request, Out], requestIn func(In) Request) route {
	r := newRoute[In, Out](pattern, id, summary, byAnyMeans)
	r.price = func(ctx context.Context, c call) (gate.Price, error) {
		in, err := decode[In](c)
		if err != nil {
			return gate.Price{}, err
		}
		return offer.Price(ctx, requestIn(in))
	}
	r.deliver = func(ctx context.Context, c call, purchase gate.Purchase) ([]byte, sales.Sale, error) {
		in, err := decode[In](c)
		if err != nil {
			return nil, sales.Sale{}, err
		}
		out, sale, err := offer.Deliver(ctx, purchase, requestIn(in))
		if err != nil {
			return nil, sales.Sale{}, err
		}
		body, err := encode(c, out)
		return body, sale, err
	}
	return r
}

func theBody[T any](in with[T]) T { return in.Body }

func theID(in byID) string { return in.ID }

func (r route) taking(needs credential) route {
	r.credential = needs
	return r
}

// large is for a body that holds a skill, or many inputs.
func (r route) large() route {
	r.maxBodyBytes = gate.MaxRequestBytes
	return r
}

func (r route) isSold() bool { return r.deliver != nil }

// onID adapts a use case that takes only a wallet and an id.
func onID[Out any](
	act func(context.Context, chain.Address, string) (Out, error),
) func(context.Context, auth.Signer, byID) (Out, error) {
	return func(ctx context.Context, by auth.Signer, in byID) (Out, error) { return act(ctx, by.Wallet, in.ID) }
}

// handler serves a route: it reads the body, checks the credential or takes the payment, and calls the use case.
func (s server) handler(r route) echo.HandlerFunc {
	return func(e echo.Context) error {
		e.Request().Pattern = r.pattern
		c, err := readCall(e, r.maxBodyBytes)
		switch {
		case err != nil:
			return err
		case r.isSold():
			return s.serveSold(c, r)
		case r.credential == anybody:
			return r.answer(c, auth.Signer{})
		default:
			return s.serveSigned(c, r)
		}
	}
}

func (r route) answer(c call, by auth.Signer) error {
	body, err := r.serve(c.echo.Request().Context(), c, by)
	if err != nil {
		return err
	}
	return c.echo.JSONBlob(http.StatusOK, body)
}

func (s server) serveSigned(c call, r route) error {
	w, request := c.echo.Response(), c.echo.Request()
	askToSign := func(err error) error {
		s.Gate.Refusal(request.Context(), c.Request, nil, forTheGate(err)).ServeHTTP(w, request)
		return nil
	}
	signed, err := s.Gate.SignIn(request.Context(), c.Request)
	if err != nil {
		return askToSign(err)
	}
	signer := auth.SignerOf(signed)
	if err := signer.CheckExpiry(s.Now()); err != nil && r.credential != oldSignature {
		return askToSign(err)
	}
	w.Header().Set("Cache-Control", "no-store")
	err = r.answer(c, signer)
	// The use case of a route that takes an old signature checks the expiry itself, just before it acts.
	if kind := fault.KindOf(err); kind == fault.SignatureExpired || kind == fault.SignatureExpiring {
		return askToSign(err)
	}
	return err
}
