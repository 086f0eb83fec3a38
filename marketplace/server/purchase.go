package server

import (
	"context"
	"net/http"
	"strings"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/marketplace/checkout"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// A Gate checks signatures, and words the refusals that ask for a payment or a signature.
type Gate interface {
	SignIn(context.Context, gate.Request) (gate.Signed, error)
	Refusal(ctx context.Context, request gate.Request, price func() (gate.Price, error), err error) gate.Answer
}

// A Checkout sells an order, in each of the three ways to pay.
type Checkout interface {
	Quote(context.Context, checkout.Order) (gate.Price, error)
	SellByTransfer(context.Context, gate.Request, checkout.Order) (gate.Answer, error)
	SellBySignature(context.Context, gate.Signed, checkout.Order) (gate.Answer, error)
	SellByKey(context.Context, checkout.KeyedRequest, checkout.Order) (gate.Answer, error)
}

var errKeyCannotPay = fault.Forbidden.Errorf("an API key cannot pay for this: sign the request, or pay by transfer")

func (s server) serveSold(c call, r route) error {
	if r.credential == byWallet && c.Header.Get("Authorization") != "" {
		return errKeyCannotPay
	}
	answer := s.sell(c.echo.Request().Context(), c.Request, r.credential, checkout.Order{
		Price:   func(ctx context.Context) (gate.Price, error) { return r.price(ctx, c) },
		Deliver: func(ctx context.Context, p gate.Purchase) ([]byte, sales.Sale, error) { return r.deliver(ctx, c, p) },
		Explain: func(ctx context.Context, err error) gate.Answer { return s.explain(ctx, r.pattern, err) },
	})
	answer.ServeHTTP(c.echo.Response(), c.echo.Request())
	return nil
}

// sell returns the answer that a request buys, or else the refusal, which for a 402 has a new quote.
func (s server) sell(ctx context.Context, request gate.Request, takes credential, order checkout.Order) gate.Answer {
	hasPayment := request.Header.Get(wire.PaymentHeader) != ""
	offersFunds := request.Header.Get(wire.SignInHeader) != "" || request.Header.Get("Authorization") != ""
	var answer gate.Answer
	var err error
	if offersFunds && !hasPayment && takes != byTransfer {
		answer, err = s.sellFromFunds(ctx, request, order)
		err = forTheGate(err)
	} else {
		// A request with no credential comes here too, and is asked to pay.
		answer, err = s.Checkout.SellByTransfer(ctx, request, order)
	}
	if err == nil {
		return answer
	}
	return s.Gate.Refusal(ctx, request, func() (gate.Price, error) {
		price, err := s.Checkout.Quote(ctx, order)
		return price, forTheGate(err)
	}, err)
}

// sellFromFunds prefers a signature to an API key.
func (s server) sellFromFunds(ctx context.Context, request gate.Request, order checkout.Order) (gate.Answer, error) {
	if request.Header.Get(wire.SignInHeader) != "" {
		signed, err := s.Gate.SignIn(ctx, request)
		if err != nil {
			return gate.Answer{}, err
		}
		return s.Checkout.SellBySignature(ctx, signed, order)
	}
	scheme, secret, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return gate.Answer{}, auth.ErrUnknownKey
	}
	keyed := checkout.KeyedRequest{Request: request, Secret: secret, IdempotencyKey: request.Header.Get(api.IdempotencyHeader)}
	return s.Checkout.SellByKey(ctx, keyed, order)
}

// Selling returns a handler that sells deliver's answer for any request, in the way that the API's own routes are
// sold. Tests and benchmarks use it to put something trivial behind the checkout.
func (a *API) Selling(price func(context.Context) (gate.Price, error), deliver checkout.DeliverFunc) http.Handler {
	s := a.server
	explain := func(ctx context.Context, err error) gate.Answer { return s.explain(ctx, "", err) }
	order := checkout.Order{Price: price, Deliver: deliver, Explain: explain}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, err := gate.ReadRequest(r)
		if err != nil {
			s.Gate.Refusal(r.Context(), request, nil, err).ServeHTTP(w, r)
			return
		}
		s.sell(r.Context(), request, byAnyMeans, order).ServeHTTP(w, r)
	})
}
