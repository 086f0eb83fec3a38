package learn_test

import (
	"fmt"
	"log"
	"net/http"

	"github.com/wayfare-market/wayfare/learn"
)

// Two recordings of one task show which part of a request is the input.
// They usually come from the packages capture or har.
func Example() {
	search := func(word, found string) learn.Recording {
		return learn.Recording{
			Inputs: map[string]string{"word": word},
			Answer: found,
			Exchanges: []learn.Exchange{{
				Kind: "fetch", Method: http.MethodGet, URL: "https://shop.example/api/stock?q=" + word, Status: http.StatusOK,
				ResponseHeader: http.Header{"Content-Type": {"application/json"}},
				ResponseBody:   fmt.Appendf(nil, `{"items": [{"name": %q, "shelf": 4}]}`, found),
			}},
		}
	}
	skills, err := learn.Learn([]learn.Recording{search("rope", "Manila rope"), search("tar", "Pine tar")}, "Search the stock")
	if err != nil {
		log.Fatal(err)
	}
	step := skills[0].Steps[0]
	fmt.Println(step.Method, step.Origin+step.Path, step.Query[0].Name+"="+step.Query[0].Value)
	// Output: GET https://shop.example/api/stock q=${input.word}
}
