package marketplace

import (
	"github.com/labstack/echo/v4"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

func (s server) fees(c echo.Context) error {
	current, err := s.Policy.Current(c.Request().Context())
	return answer(c, api.Fees{Policy: current.Version, Search: current.SearchFee, Install: current.InstallPrice}, err)
}

func (s server) price(c echo.Context) error {
	at, err := cursorOf(c)
	if err != nil {
		return err
	}
	page, err := s.Catalog.Price(c.Request().Context(), c.Param("id"), at)
	return answer(c, page, err)
}
