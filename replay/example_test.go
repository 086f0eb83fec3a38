package replay_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// A run gives the site's answer as data, or says what it lacks.
func Example() {
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"items": [{"name": %q}]}`, "Manila "+r.FormValue("q"))
	}))
	defer shop.Close()
	stock, err := skill.Parse(fmt.Appendf(nil, `
format: wayfare/v1
id: shop-stock
name: search-stock
description: Search the stock
site: %q
inputs: [{name: word, type: string, required: true}]
steps:
  - {method: GET, origin: %q, path: /stock, query: [{name: q, value: "${input.word}"}]}
outcome: {as: data, from: {in: json, rows: /items/*}, fields: [{path: /*/name, type: string}]}
`, shop.Listener.Addr(), shop.URL))
	if err != nil {
		fmt.Println(err)
		return
	}

	var runner replay.Runner
	found := runner.Run(context.Background(), stock, replay.Call{Inputs: map[string]string{"word": "rope"}})
	fmt.Printf("%s %s\n", found.Status, found.Result)
	fmt.Println(runner.Run(context.Background(), stock, replay.Call{}).Status)
	// Output:
	// succeeded [{"name":"Manila rope"}]
	// input_required
}
