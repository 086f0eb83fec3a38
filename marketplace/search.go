package marketplace

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/wayfare-market/wayfare/internal/market/accounts"
	"github.com/wayfare-market/wayfare/internal/market/checkout"
	"github.com/wayfare-market/wayfare/internal/market/search"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/gate"
)

func (s server) searchPrice(r *http.Request) (gate.Price, error) {
	if _, err := searchRequest(r); err != nil {
		return gate.Price{}, err
	}
	current, err := s.Policy.Current(r.Context())
	return gate.Price{Amount: current.SearchFee, Description: "One search of the catalogue"}, err
}

func searchRequest(r *http.Request) (api.SearchRequest, error) {
	request, err := decode[api.SearchRequest](r)
	if err != nil {
		return request, err
	}
	return request, search.Check(request)
}

func (s server) search(c echo.Context) error {
	ctx := c.Request().Context()
	request, err := searchRequest(c.Request())
	if err != nil {
		return err
	}
	purchase := checkout.Purchase(ctx)
	checkout.Book(ctx, checkout.Sale{Kind: "search", Shares: []checkout.Share{{To: accounts.SearchRevenue, Amount: purchase.Amount}}})
	results, err := s.Search.Find(ctx, purchase.Payer, request)
	return answer(c, results, err)
}
