package marketplace

import (
	"context"
	"net/http"

	sol "github.com/gagliardetto/solana-go"
	"github.com/labstack/echo/v4"

	"github.com/wayfare-market/wayfare/internal/market/checkout"
	"github.com/wayfare-market/wayfare/internal/market/search"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/gate/echogate"
)

// A searchReader takes a search out of a route's body.
type searchReader func(*http.Request) (api.SearchRequest, error)

var searchRequest searchReader = decode[api.SearchRequest]

func resolveRequest(r *http.Request) (api.SearchRequest, error) {
	asked, err := decode[api.ResolveRequest](r)
	return api.SearchRequest{Query: asked.Intent, Site: asked.Site, Writes: asked.Writes, NeedsLogin: asked.NeedsLogin, MaxPrice: asked.MaxPrice}, err
}

// sellSearch charges the search fee, but only for a request that can be answered.
func (s server) sellSearch(read searchReader) echo.MiddlewareFunc {
	return echogate.Wrap(s.Checkout.Sell(priced(func(r *http.Request) (gate.Price, error) {
		request, err := read(r)
		if err == nil {
			err = search.Check(request)
		}
		if err != nil {
			return gate.Price{}, err
		}
		current, err := s.Policy.Current(r.Context())
		return gate.Price{Amount: current.SearchFee, Description: "One search of the catalogue"}, err
	})))
}

func (s server) search(c echo.Context) error {
	return answerSearch(c, searchRequest, bookSearch(c), s.Search.Find)
}

func (s server) resolve(c echo.Context) error {
	return answerSearch(c, resolveRequest, bookSearch(c), s.Search.Resolve)
}

// UnpaidSearch is the handler of POST /v1/search with no gate before it, for measuring what the gate costs.
func UnpaidSearch(service *search.Service) http.Handler {
	e := echo.New()
	e.POST("/v1/search", func(c echo.Context) error { return answerSearch(c, searchRequest, sol.PublicKey{}, service.Find) })
	return e
}

func bookSearch(c echo.Context) (buyer sol.PublicKey) {
	ctx := c.Request().Context()
	purchase := checkout.Purchase(ctx)
	checkout.Book(ctx, checkout.Search(purchase))
	return purchase.Payer
}

func answerSearch[T any](c echo.Context, read searchReader, buyer sol.PublicKey, find func(context.Context, sol.PublicKey, api.SearchRequest) (T, error)) error {
	request, err := read(c.Request())
	if err != nil {
		return err
	}
	found, err := find(c.Request().Context(), buyer, request)
	return answer(c, found, err)
}
