package marketplace

import (
	"github.com/labstack/echo/v4"

	"github.com/wayfare-market/wayfare/internal/market/checkout"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func (s server) publish(c echo.Context) error {
	ctx := c.Request().Context()
	request, err := decode[api.PublishRequest](c.Request())
	if err != nil {
		return err
	}
	submission, err := s.Catalog.Publish(ctx, checkout.SignerOf(ctx).Wallet, request)
	return answer(c, submission, err)
}

func (s server) submission(c echo.Context) error {
	ctx := c.Request().Context()
	submission, err := s.Catalog.Submission(ctx, checkout.SignerOf(ctx).Wallet, c.Param("id"))
	return answer(c, submission, err)
}

func (s server) submissions(c echo.Context) error {
	ctx := c.Request().Context()
	page, err := s.Catalog.Submissions(ctx, checkout.SignerOf(ctx).Wallet, c.QueryParam("cursor"))
	return answer(c, page, err)
}

func (s server) withdrawSubmission(c echo.Context) error {
	ctx := c.Request().Context()
	submission, err := s.Catalog.Withdraw(ctx, checkout.SignerOf(ctx).Wallet, c.Param("id"))
	return answer(c, submission, err)
}
