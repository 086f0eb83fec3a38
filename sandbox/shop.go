package sandbox

import (
	"html/template"
	"net/http"
	"slices"
	"strings"
)

// shopPath is an invented site to practise on, so that the guides need nobody else's.
const shopPath = "/sandbox/shop"

type ware struct {
	Name, Shelf string
	InStock     int
}

var wares = []ware{
	{"Manila rope", "A1", 40}, {"Hemp rope", "A2", 12}, {"Rope ladder", "A3", 3},
	{"Storm lamp", "B1", 7}, {"Anchor lamp", "B2", 15}, {"Lamp oil", "B3", 60},
	{"Folding anchor", "C1", 9}, {"Anchor chain", "C2", 25},
	{"Storm sail", "D1", 2}, {"Sail twine", "D2", 80}, {"Ash oar", "E1", 18}, {"Oar lock", "E2", 34},
	{"Harbour chart", "F1", 21}, {"Chart weight", "F2", 11},
}

var shopPage = template.Must(template.New("shop").Parse(`<!doctype html>
<html lang="en">
<title>The chandlery</title>
<h1>The chandlery</h1>
<form><label>Search the stock <input type="search" name="q"></label> <button>Search</button></form>
<table id="stock">
<thead><tr><th>Name</th><th>Shelf</th><th>In stock</th></tr></thead>
<tbody>{{range .}}
<tr><td>{{.Name}}</td><td>{{.Shelf}}</td><td>{{.InStock}}</td></tr>{{end}}
</tbody>
</table>
`))

func serveShop(w http.ResponseWriter, r *http.Request) {
	word := strings.ToLower(strings.TrimSpace(r.URL.Query().Get("q")))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = shopPage.Execute(w, slices.DeleteFunc(slices.Clone(wares), func(item ware) bool {
		return !strings.Contains(strings.ToLower(item.Name), word)
	}))
}
