package server

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/offers"
	"github.com/wayfare-market/wayfare/x402/chain"
)

func (s server) searchRoutes() []route {
	return []route{
		sold("POST /v1/search", "search", "Rank skills by an intent.", s.Offers.Search, searchRequest),
		sold("POST /v1/intent/resolve", "resolveIntent", "Choose one skill for an intent, if one clearly fits.",
			s.Offers.Resolve, resolveRequest),
	}
}

// UnpaidSearch is the handler of POST /v1/search with no checkout before it, for measuring what the checkout costs.
func UnpaidSearch(index offers.Index) http.Handler {
	r := free("POST /v1/search", "", "", func(ctx context.Context, in with[api.SearchRequest]) (api.SearchResults, error) {
		return index.Find(ctx, chain.Address{}, in.Body)
	})
	e := echo.New()
	e.POST("/v1/search", server{}.handler(r))
	return e
}
