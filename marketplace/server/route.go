package server

import (
	"context"
	"net/http"
	"reflect"

	"github.com/labstack/echo/v4"

	"github.com/wayfare-market/wayfare/marketplace/checkout"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/gate/echogate"
)

// An access is what a caller must show. From byTransfer on, it is a way to pay.
type access int

const (
	anybody access = iota
	signature
	// oldSignature may have expired, so that a caller whose answer was lost can learn what its request did.
	oldSignature
	byTransfer
	// byWallet takes no API key, for a price that can end up with a wallet of the caller's choice: that would turn a stolen key into cash.
	byWallet
	byAnyMeans
)

// A route is one operation. Its input is a struct whose fields are tagged
// param or query, but for one named Body, which is read as JSON.
type route struct {
	pattern, id, summary string
	access               access
	maxBodyBytes         int64
	input, output        reflect.Type

	serve echo.HandlerFunc
	price func(echo.Context, *http.Request) (gate.Price, error)
}

func free[In, Out any](pattern, id, summary string, serve func(context.Context, In) (Out, error)) route {
	return route{
		pattern: pattern, id: id, summary: summary, maxBodyBytes: smallBodyBytes, input: reflect.TypeFor[In](), output: reflect.TypeFor[Out](),
		serve: func(c echo.Context) error {
			in, err := read[In](c, c.Request())
			if err != nil {
				return err
			}
			out, err := serve(c.Request().Context(), in)
			if err != nil {
				return err
			}
			return c.JSON(http.StatusOK, out)
		},
	}
}

func signed[In, Out any](pattern, id, summary string, serve func(context.Context, checkout.Signer, In) (Out, error)) route {
	return free(pattern, id, summary, func(ctx context.Context, in In) (Out, error) { return serve(ctx, checkout.SignerOf(ctx), in) }).taking(signature)
}

// sold asks price first, which may refuse a request before anybody pays for it.
func sold[In, Out any](pattern, id, summary string, price func(context.Context, In) (gate.Price, error),
	deliver func(context.Context, gate.Purchase, In) (Out, sales.Sale, error),
) route {
	r := free(pattern, id, summary, func(ctx context.Context, in In) (Out, error) {
		out, sale, err := deliver(ctx, checkout.Purchase(ctx), in)
		checkout.Book(ctx, sale)
		return out, err
	})
	r.price = func(c echo.Context, request *http.Request) (gate.Price, error) {
		in, err := read[In](c, request)
		if err != nil {
			return gate.Price{}, err
		}
		return price(request.Context(), in)
	}
	return r.taking(byAnyMeans)
}

func (r route) taking(a access) route {
	r.access = a
	return r
}

// large is for a body that holds a skill, or many inputs.
func (r route) large() route {
	r.maxBodyBytes = gate.MaxRequestBytes
	return r
}

func (r route) handler(till *checkout.Checkout) echo.HandlerFunc {
	return func(c echo.Context) error {
		price := func(request *http.Request) (gate.Price, error) {
			asked, err := r.price(c, request)
			return asked, forTheGate(err)
		}
		var guard func(http.Handler) http.Handler
		switch r.access {
		case anybody:
			return r.serve(c)
		case signature:
			guard = till.SignedIn
		case oldSignature:
			guard = till.SignedInEver
		case byTransfer:
			guard = till.Gate.Charge(price)
		case byWallet, byAnyMeans:
			if r.access == byWallet && c.Request().Header.Get("Authorization") != "" {
				return errKeyCannotPay
			}
			guard = till.Sell(price)
		}
		return echogate.Wrap(guard)(r.serve)(c)
	}
}

// onID adapts a use case that takes only a wallet and an id.
func onID[Out any](act func(context.Context, chain.Address, string) (Out, error)) func(context.Context, checkout.Signer, byID) (Out, error) {
	return func(ctx context.Context, by checkout.Signer, in byID) (Out, error) { return act(ctx, by.Wallet, in.ID) }
}
