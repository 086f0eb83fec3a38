package learn_test

import (
	"net/http"
	"path"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLabelsAndValuesInPlainElementsAreARecordsFields(t *testing.T) {
	t.Parallel()
	facts := map[string][][2]string{
		"rope": {{"Made of", "hemp"}, {"Shelf", "12"}}, "pitch": {{"Made of", "resin"}, {"Shelf", "31"}}, "sail": {{"Shelf", "47"}},
	}
	m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
		rows := ""
		for _, fact := range facts[path.Base(r.URL.Path)] {
			// A template leaves no space between the two.
			rows += `<div class="fakt"><span class="navn">` + fact[0] + `</span><span class="verdi">` + fact[1] + `</span></div>`
		}
		writePage(w, "<h2>"+path.Base(r.URL.Path)+`</h2><div class="fakta">`+rows+"</div>")
	})
	s := teachReading(t, m, "/goods/", "rope", "Made of hemp Shelf 12", "pitch", "Made of resin Shelf 31")
	require.JSONEq(t, `[{"made_of":"resin","shelf":31}]`, namedValues(t, askFor(t, s, "pitch")))
	require.JSONEq(t, `[{"shelf":47}]`, namedValues(t, askFor(t, s, "sail")))
}
