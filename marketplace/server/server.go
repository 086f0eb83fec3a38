// Package server is the market's HTTP API. One table of typed routes gives both its handlers and its OpenAPI
// description. A route reads its input, calls one use case and writes the answer. It can reach only the use cases in
// its Config, and never the database or a key.
//
// Only wayfared can call it, and it promises nothing to Go programs, which use marketplace/api.
package server

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/offers"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Config holds the use cases that the routes call. Each interface is declared beside its routes.
type Config struct {
	PublicURL string
	// Market is the answer to GET /v1/market.
	Market api.Market
	// Treasury gives that answer the address that takes payments now.
	Treasury interface {
		PayTo(context.Context) (chain.Address, error)
	}
	Now    func() time.Time
	Logger *slog.Logger
	// DatabaseUnreachable reports whether an error means that, so that the caller gets a 503 and not a 500.
	DatabaseUnreachable func(error) bool

	Gate     Gate
	Checkout Checkout
	Offers   Offers

	Policy      policy.Source
	Catalog     Catalog
	Trust       Trust
	Submissions Submissions
	Purges      Purges
	Wallets     Wallets
	Payouts     Payouts
	Gas         Gas
	Keys        Keys
	Sessions    Sessions
	Earnings    Earnings
	Proofs      Proofs
	Sites       Sites
	Grounds     Grounds
	Approvals   Approvals
	Board       Board
	Requesters  Requesters
	Workers     Workers
	Validators  Validators
}

// Offers are what the routes with a price sell. An offer whose request is a string takes the id in the path.
type Offers struct {
	Search    offers.Offer[api.SearchRequest, api.SearchResults]
	Resolve   offers.Offer[api.ResolveRequest, api.Resolution]
	Install   offers.Offer[offers.InstallRequest, api.Source]
	TopUp     offers.Offer[api.TopUp, api.TopUp]
	SiteFee   offers.Offer[api.SiteFeeRequest, api.PaidSiteFee]
	Bounty    offers.Offer[api.BountyRequest, api.Bounty]
	Rejection offers.Offer[string, api.Rejection]
	Stake     offers.Offer[api.Stake, api.Stake]
}

type server struct{ Config }

func (s server) routes() []route {
	describe := func(ctx context.Context, _ nothing) (api.Market, error) {
		market := s.Market
		payTo, err := s.Treasury.PayTo(ctx)
		market.Treasury = payTo.String()
		return market, err
	}
	return slices.Concat(
		[]route{free("GET /v1/market", "getMarket", "The market's network, asset and treasury.", describe)},
		s.searchRoutes(), s.catalogRoutes(), s.submissionRoutes(), s.accountRoutes(), s.earningsRoutes(),
		s.siteRoutes(), s.groundRoutes(), s.bountyRoutes(), s.validatorRoutes(), s.proofRoutes(), s.orderRoutes(),
	)
}

// An API serves the paths under /v1/.
type API struct {
	http.Handler
	// Sold are the patterns, as http.ServeMux reads them, of the routes that have a price.
	Sold   []string
	server server
}

// New returns the API.
func New(config Config) *API {
	s, e := server{config}, echo.New()
	a := &API{Handler: e, server: s}
	e.HTTPErrorHandler = s.answerError
	// No route relies on cookies, so a page on any origin may call the API.
	e.Use(middleware.CORS(), requireText)
	echoPath := strings.NewReplacer("{", ":", "}", "")
	routes := s.routes()
	for _, r := range routes {
		method, path, _ := strings.Cut(r.pattern, " ")
		e.Add(method, echoPath.Replace(path), s.handler(r))
		if r.isSold() {
			a.Sold = append(a.Sold, r.pattern)
		}
	}
	description := sync.OnceValue(func() document { return describeRoutes(config.PublicURL, routes) })
	e.GET("/v1/openapi.json", func(c echo.Context) error { return c.JSON(http.StatusOK, description()) })
	return a
}
