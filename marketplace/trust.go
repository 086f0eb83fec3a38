package marketplace

import (
	"cmp"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/wayfare-market/wayfare/internal/market/checkout"
	"github.com/wayfare-market/wayfare/internal/market/fault"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func (s server) feedback(c echo.Context) error {
	ctx := c.Request().Context()
	report, err := decode[api.Feedback](c.Request())
	if err != nil {
		return err
	}
	receipt, err := s.Trust.Feedback(ctx, checkout.SignerOf(ctx).Wallet, c.Param("id"), report)
	return answer(c, receipt, err)
}

func (s server) checks(c echo.Context) error {
	at, err := cursorOf(c)
	if err != nil {
		return err
	}
	page, err := s.Trust.Checks(c.Request().Context(), c.Param("id"), at)
	return answer(c, page, err)
}

func (s server) repairs(c echo.Context) error {
	at, err := cursorOf(c)
	if err != nil {
		return err
	}
	page, err := s.Trust.Repairs(c.Request().Context(), c.QueryParam("site"), at)
	return answer(c, page, err)
}

func cursorOf(c echo.Context) (api.Cursor, error) {
	limit, err := strconv.Atoi(cmp.Or(c.QueryParam("limit"), "0"))
	if err != nil {
		return api.Cursor{}, fault.Invalid.Errorf("limit must be a whole number")
	}
	return api.Cursor{After: c.QueryParam("after"), Limit: limit}, nil
}
