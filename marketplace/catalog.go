package marketplace

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/wayfare-market/wayfare/internal/market/checkout"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/gate/echogate"
)

func (s server) listing(c echo.Context) error {
	listing, err := s.Catalog.Listing(c.Request().Context(), c.Param("id"))
	return answer(c, listing, err)
}

func (s server) sellInstall(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		return echogate.Wrap(s.Checkout.Sell(priced(func(r *http.Request) (gate.Price, error) {
			listing, err := s.Catalog.Offer(r.Context(), c.Param("id"))
			return gate.Price{Amount: listing.Price, Description: "Install " + listing.ID}, err
		})))(next)(c)
	}
}

func (s server) install(c echo.Context) error {
	ctx := c.Request().Context()
	goods, err := s.Catalog.Goods(ctx, c.Param("id"))
	if err != nil {
		return err
	}
	current, err := s.Policy.Current(ctx)
	if err != nil {
		return err
	}
	earners, err := s.Catalog.Earners(ctx, goods.ID, current.Attribution)
	if err != nil {
		return err
	}
	checkout.Book(ctx, s.Checkout.Install(checkout.Purchase(ctx), goods, earners, current))
	return c.JSON(http.StatusOK, goods.Source)
}

func (s server) source(c echo.Context) error {
	ctx := c.Request().Context()
	source, err := s.Catalog.Source(ctx, checkout.SignerOf(ctx).Wallet, c.Param("id"))
	return answer(c, source, err)
}

func (s server) versions(c echo.Context) error {
	ctx := c.Request().Context()
	page, err := s.Catalog.Versions(ctx, checkout.SignerOf(ctx).Wallet, c.Param("id"), c.QueryParam("cursor"))
	return answer(c, page, err)
}
