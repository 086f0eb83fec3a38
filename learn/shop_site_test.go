package learn_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// An appliance is a record whose every value differs from the other records'.
type appliance struct{ name, sku, slug, doc, maker, depot string }

var appliances = []appliance{
	{"Heat pump 6kW Pro", "HP-6499", "borealis", "D77a", "kaltwerk", "east"},
	{"Heat pump 6kW", "HP-6410", "aurora", "D41k", "nordwind", "north"},
	{"Gas boiler Max", "GB-2090", "vulcan", "D93c", "glutbau", "west"},
	{"Gas boiler", "GB-2050", "ember", "D58m", "feuerhaus", "south"},
	{"Solar panel", "SP-7001", "helios", "D12x", "sonnig", "quay"},
	{"Solar panel", "SP-7002", "sunna", "D13y", "lichthof", "hill"},
}

// fill puts the appliance's values in a page's markup.
func (a appliance) fill(markup string) string {
	number := strconv.Itoa(slices.Index(appliances, a) + 3)
	return strings.NewReplacer("NUMBER", number, "NAME", a.name, "SKU", a.sku, "SLUG", a.slug, "DOC", a.doc, "MAKER", a.maker, "DEPOT", a.depot).Replace(markup)
}

// A shopLayout is the markup in which one shop differs from another.
type shopLayout struct {
	// front is added to the top page, hit is a row of the search, and product is an appliance's page.
	front, hit, product string
	// searchesBy is the method of the search form, or "fetch".
	searchesBy string
}

// An applianceShop has a search, and a page for each appliance. It notes every other request, and answers that it was done.
type applianceShop struct {
	*plannedSite
	mu    sync.Mutex
	asked []string
}

// requests returns the noted requests, and forgets them.
func (s *applianceShop) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	asked := s.asked
	s.asked = nil
	return asked
}

func appliancesLike(query string) []appliance {
	query = strings.ToLower(query)
	return slices.DeleteFunc(slices.Clone(appliances), func(a appliance) bool {
		name := strings.ToLower(a.name)
		return !strings.Contains(name, query) && !strings.Contains(query, strings.Join(strings.Fields(name)[:2], " ")) && query != a.maker
	})
}

func applianceAt(key string) appliance {
	return appliances[max(0, slices.IndexFunc(appliances, func(a appliance) bool { return key == a.sku || key == a.slug || key == a.fill("NUMBER") }))]
}

func newApplianceShop(t *testing.T, layout shopLayout) *applianceShop {
	shop := &applianceShop{}
	hit := cmp.Or(layout.hit, `<a href="/products/SKU">NAME</a>`)
	form := `<form action=/search method=` + cmp.Or(layout.searchesBy, "get") + `><input name=q></form>`
	if layout.searchesBy == "fetch" {
		form = `<form onsubmit="find(q.value); return false"><input name=q></form><ul class=hits></ul><script>
			const find = async (q) => document.querySelector('ul').innerHTML = (await (await fetch('/api/search?q=' + encodeURIComponent(q))).json()).hits
				.map((h) => '<li>' + ` + "`" + hit + "`" + `.replace(/NAME|SKU|SLUG/g, (key) => h[key.toLowerCase()])).join('')</script>`
	}
	const helpers = `<script>const send = async (path, body, method = 'POST') => document.body.innerHTML = '<p class=done>' +
		(await (await fetch(path, {method, body: JSON.stringify(body), headers: {'Content-Type': 'application/json'}})).json()).message</script>`
	shop.plannedSite = newPlannedSite(t, sessionRoutes{
		"GET /{$}":         showPage(helpers + form + layout.front),
		"GET /favicon.ico": func(w http.ResponseWriter, r *http.Request, _ given) { http.NotFound(w, r) },
		"/search": func(w http.ResponseWriter, r *http.Request, _ given) {
			rows := ""
			for _, found := range appliancesLike(r.FormValue("q")) {
				rows += "<li>" + found.fill(hit) + " <span>in stock</span>"
			}
			writePage(w, helpers+form+"<ul class=hits>"+rows+"</ul>")
		},
		"GET /api/search": func(w http.ResponseWriter, r *http.Request, _ given) {
			hits := []given{}
			for _, found := range appliancesLike(r.FormValue("q")) {
				hits = append(hits, given{"name": found.name, "sku": found.sku, "slug": found.slug, "kind": "product"})
			}
			writeJSON(w, map[string][]given{"hits": hits})
		},
		"GET /products/{key}": func(w http.ResponseWriter, r *http.Request, _ given) {
			writePage(w, helpers+applianceAt(r.PathValue("key")).fill("<h2>NAME</h2>"+layout.product))
		},
		"GET /products/{key}/papers": func(w http.ResponseWriter, r *http.Request, _ given) {
			writePage(w, applianceAt(r.PathValue("key")).fill(`<a class=go href="/files/DOC/sheet.pdf">Sheet</a>`))
		},
		"GET /api/products/{key}": func(w http.ResponseWriter, r *http.Request, _ given) {
			found := applianceAt(r.PathValue("key"))
			writeJSON(w, given{"title": found.name, "paper": found.doc, "depot": found.depot})
		},
		"/": func(w http.ResponseWriter, r *http.Request, _ given) {
			body, _ := io.ReadAll(r.Body)
			asked, _ := url.QueryUnescape(strings.TrimSpace(r.Method + " " + r.RequestURI + " " + string(body)))
			shop.mu.Lock()
			defer shop.mu.Unlock()
			shop.asked = append(shop.asked, asked)
			const message = "Thank you, the office has your request under reference Zephyr"
			switch {
			case strings.HasPrefix(r.URL.Path, "/files/"):
				w.Header().Set("Content-Type", "application/pdf")
				w.Header().Set("Content-Disposition", "attachment")
				fmt.Fprint(w, "%PDF-1.4 ", r.URL.Path)
			case strings.HasPrefix(r.URL.Path, "/api/"):
				writeJSON(w, given{"message": message})
			default:
				writePage(w, `<p class=done>`+message+`</p>`)
			}
		},
	})
	return shop
}
