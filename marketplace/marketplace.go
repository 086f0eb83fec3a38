// Package marketplace is the market's HTTP API. It reads requests, calls one
// use case each, and is the only place where errors become statuses.
package marketplace

import (
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/wayfare-market/wayfare/internal/market"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/gate/echogate"
)

type server struct{ *market.Market }

// New returns the API of m.
func New(m *market.Market) http.Handler {
	s := server{m}
	e := echo.New()
	e.HTTPErrorHandler = s.answerError
	// Nothing here rests on cookies, so any page may call it.
	e.Use(middleware.Recover(), middleware.CORS(), limitRequest)

	signed := echogate.Wrap(m.Checkout.SignedIn)
	e.GET("/v1/market", s.describe)
	e.GET("/v1/fees", s.fees)
	e.POST("/v1/search", s.search, s.sellSearch(searchRequest))
	e.POST("/v1/intent/resolve", s.resolve, s.sellSearch(resolveRequest))
	e.GET("/v1/skills/:id", s.listing)
	e.GET("/v1/skills/:id/price", s.price)
	e.POST("/v1/skills/:id/install", s.install, s.sellInstall)
	e.GET("/v1/skills/:id/source", s.source, signed)
	e.GET("/v1/skills/:id/versions", s.versions, signed)
	e.GET("/v1/skills/:id/checks", s.checks)
	e.POST("/v1/skills/:id/feedback", s.feedback, signed)
	e.GET("/v1/repairs", s.repairs)
	e.POST("/v1/submissions", s.publish, signed)
	e.GET("/v1/submissions", s.submissions, signed)
	e.GET("/v1/submissions/:id", s.submission, signed)
	e.DELETE("/v1/submissions/:id", s.withdrawSubmission, signed)
	e.GET("/v1/earnings", s.earnings, signed)
	e.GET("/v1/earnings/sales", s.sales, signed)
	e.GET("/v1/earnings/sales/:id", s.explainSale, signed)
	e.GET("/v1/earnings/payouts", s.earningsPayouts, signed)
	e.GET("/v1/account", s.account, signed)
	e.POST("/v1/top-ups", s.topUp, echogate.Wrap(m.Checkout.Gate.Charge(priced(topUpPrice))))
	e.POST("/v1/withdrawals", s.withdraw, echogate.Wrap(m.Checkout.SignedInEver))
	e.POST("/v1/keys", s.createKey, signed)
	e.GET("/v1/keys", s.keys, signed)
	e.DELETE("/v1/keys/:id", s.revokeKey, signed)
	e.POST("/v1/console-links", s.consoleLink, signed)
	s.routeSites(e, signed)
	s.routeBounties(e, signed)
	return e
}

func (s server) describe(c echo.Context) error {
	network := s.Chain.Network()
	return c.JSON(http.StatusOK, api.Market{Network: network.ID, Asset: network.USDC.String(), Treasury: s.Treasury.PublicKey().String()})
}
