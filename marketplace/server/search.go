package server

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/checkout"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/marketplace/search"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
)

func (s server) searchRoutes() []route {
	return []route{
		sold("POST /v1/search", "search", "Rank skills by an intent.",
			func(ctx context.Context, in with[api.SearchRequest]) (gate.Price, error) {
				return s.searchPrice(ctx, in.Body)
			},
			func(ctx context.Context, purchase gate.Purchase, in with[api.SearchRequest]) (api.SearchResults, sales.Sale, error) {
				found, err := s.Search.Find(ctx, purchase.Payer, in.Body)
				return found, checkout.Search(purchase), err
			}),
		sold("POST /v1/intent/resolve", "resolveIntent", "Choose one skill for an intent, if one clearly fits.",
			func(ctx context.Context, in with[api.ResolveRequest]) (gate.Price, error) {
				return s.searchPrice(ctx, searchFor(in.Body))
			},
			func(ctx context.Context, purchase gate.Purchase, in with[api.ResolveRequest]) (api.Resolution, sales.Sale, error) {
				found, err := s.Search.Resolve(ctx, purchase.Payer, searchFor(in.Body))
				return found, checkout.Search(purchase), err
			}),
	}
}

func searchFor(asked api.ResolveRequest) api.SearchRequest {
	return api.SearchRequest{Query: asked.Intent, Site: asked.Site, Writes: asked.Writes, NeedsLogin: asked.NeedsLogin, MaxPrice: asked.MaxPrice}
}

func (s server) searchPrice(ctx context.Context, request api.SearchRequest) (gate.Price, error) {
	if err := search.Check(request); err != nil {
		return gate.Price{}, err
	}
	current, err := s.Policy.Current(ctx)
	return gate.Price{Amount: current.SearchFee, Description: "One search of the catalogue"}, err
}

// UnpaidSearch is the handler of POST /v1/search with no gate before it, for measuring what the gate costs.
func UnpaidSearch(service *search.Service) http.Handler {
	r := free("POST /v1/search", "", "", func(ctx context.Context, in with[api.SearchRequest]) (api.SearchResults, error) {
		return service.Find(ctx, chain.Address{}, in.Body)
	})
	e := echo.New()
	e.POST("/v1/search", r.serve, r.limit)
	return e
}
