// Package server is the market's HTTP API. One table of typed routes gives
// both its handlers and its OpenAPI description. Each route calls one use case.
//
// Only wayfared can call it, and it promises nothing to Go programs: theirs is marketplace/api.
package server

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

type server struct{ *marketplace.Market }

func (s server) routes() []route {
	return slices.Concat(
		[]route{free("GET /v1/market", "getMarket", "The market's network, asset and treasury.", s.describe)},
		s.searchRoutes(), s.catalogRoutes(), s.submissionRoutes(), s.accountRoutes(), s.earningsRoutes(), s.siteRoutes(), s.bountyRoutes(), s.validatorRoutes(),
	)
}

// New returns the API of m.
func New(m *marketplace.Market) http.Handler {
	s := server{m}
	e := echo.New()
	e.HTTPErrorHandler = s.answerError
	// Nothing here rests on cookies, so any page may call it.
	e.Use(middleware.CORS(), requireText)
	echoPath := strings.NewReplacer("{", ":", "}", "")
	for _, r := range s.routes() {
		method, path, _ := strings.Cut(r.pattern, " ")
		e.Add(method, echoPath.Replace(path), r.handler(m.Checkout), r.limit)
	}
	description := sync.OnceValue(func() document { return describeRoutes(m.PublicURL, s.routes()) })
	e.GET("/v1/openapi.json", func(c echo.Context) error { return c.JSON(http.StatusOK, description()) })
	return e
}

// Sold returns the patterns, as http.ServeMux reads them, of the routes that have a price.
func Sold(m *marketplace.Market) (patterns []string) {
	for _, r := range (server{m}).routes() {
		if r.access >= byTransfer {
			patterns = append(patterns, r.pattern)
		}
	}
	return patterns
}

func (s server) describe(context.Context, nothing) (api.Market, error) {
	network := s.Chain.Network()
	return api.Market{Network: network.ID, Asset: network.USDC.String(), Treasury: s.Treasury.String()}, nil
}
