// Package web is the market's console. It calls the same use cases as the API,
// has no money logic of its own, and loads nothing from another origin. Each area can reach
// only the use cases that it is given, and never the database or a key.
//
// Only wayfared can call it, and it promises nothing to Go programs.
package web

import (
	"context"
	"log/slog"
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/web/internal/admin"
	"github.com/wayfare-market/wayfare/web/internal/board"
	"github.com/wayfare-market/wayfare/web/internal/browse"
	"github.com/wayfare-market/wayfare/web/internal/claims"
	"github.com/wayfare-market/wayfare/web/internal/contribute"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/signin"
	"github.com/wayfare-market/wayfare/web/internal/spending"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

//go:generate go run github.com/a-h/templ/cmd/templ@v0.3.1118 generate -include-version=false

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Config holds the use cases that the console calls, by area.
type Config struct {
	PublicURL string
	Logger    *slog.Logger
	Sessions  Sessions
	// API answers the paths under /v1/.
	API http.Handler

	Browse     browse.Pages
	Spending   spending.Pages
	Contribute contribute.Pages
	Board      board.Pages
	Claims     claims.Pages
	Admin      admin.Pages
	SignIn     signin.Pages
}

// Sessions says who is signed in.
type Sessions interface {
	Person(ctx context.Context, secret string) (*auth.Person, error)
}

// routes are in the order of the navigation.
func (c Config) routes() []page.Route {
	return slices.Concat(c.Browse.Routes(), c.Spending.Routes(), c.Contribute.Routes(), c.Board.Routes(),
		c.Claims.Routes(), c.Admin.Routes(), c.SignIn.Routes())
}

// New returns the console.
func New(config Config) http.Handler {
	s := newServer(config, config.routes())
	pages := http.NewServeMux()
	for _, route := range s.routes {
		pages.Handle(route.Pattern, s.handler(route))
	}
	pages.Handle(ui.StaticPath, ui.Static())
	pages.Handle("/", s.handler(page.Route{Role: page.Anyone, Serve: func(*page.Request) (page.Answer, error) {
		return page.Answer{}, fault.NotFound.Errorf("there is no page at this address")
	}}))

	all := http.NewServeMux()
	all.Handle("/v1/", config.API)
	all.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		pages.ServeHTTP(w, r)
	})
	return all
}
