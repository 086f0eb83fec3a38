package marketplace

import (
	"github.com/labstack/echo/v4"

	"github.com/wayfare-market/wayfare/internal/market/checkout"
)

func (s server) earnings(c echo.Context) error {
	ctx := c.Request().Context()
	summary, err := s.Earnings.Summary(ctx, checkout.SignerOf(ctx).Wallet, c.QueryParam("cursor"))
	return answer(c, summary, err)
}

func (s server) earningsPayouts(c echo.Context) error {
	ctx := c.Request().Context()
	page, err := s.Earnings.Payouts(ctx, checkout.SignerOf(ctx).Wallet, c.QueryParam("cursor"))
	return answer(c, page, err)
}

func (s server) sales(c echo.Context) error {
	ctx := c.Request().Context()
	page, err := s.Earnings.Sales(ctx, checkout.SignerOf(ctx).Wallet, c.QueryParam("skill"), c.QueryParam("cursor"))
	return answer(c, page, err)
}

func (s server) explainSale(c echo.Context) error {
	ctx := c.Request().Context()
	explanation, err := s.Earnings.Explain(ctx, checkout.SignerOf(ctx).Wallet, c.Param("id"))
	return answer(c, explanation, err)
}
