// Package web is the market's console. It calls the same use cases as the API,
// has no money logic of its own, and loads nothing from another origin.
//
// Only wayfared can call it, and it promises nothing to Go programs.
package web

import (
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/marketplace"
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

// routes are in the order of the navigation.
func routes() []page.Route {
	return slices.Concat(browse.Routes(), spending.Routes(), contribute.Routes(), board.Routes(), claims.Routes(), admin.Routes(), signin.Routes())
}

// New returns the console of m. It hands the paths under /v1/ to api.
func New(m *marketplace.Market, api http.Handler) http.Handler {
	s := newServer(m, routes())
	pages := http.NewServeMux()
	for _, route := range s.routes {
		pages.Handle(route.Pattern, s.handler(route))
	}
	pages.Handle(ui.StaticPath, ui.Static())
	pages.Handle("/", s.handler(page.Route{Role: page.Anyone, Serve: func(*page.Visit) (page.Answer, error) {
		return page.Answer{}, fault.NotFound.Errorf("there is no page at this address")
	}}))

	all := http.NewServeMux()
	all.Handle("/v1/", api)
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
