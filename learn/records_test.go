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

func TestACodeStaysTextAndACountIsANumber(t *testing.T) {
	t.Parallel()
	labels := []string{"Tag", "Zip", "Version", "Batch", "Number of crates", "Shelf"}
	facts := map[string][]string{
		"rope": {"985141036542782", "2100", "1.2", "48113", "12000", "12"}, "pitch": {"985141098063864", "8000", "1.3", "77120", "31000", "31"},
		"sail": {"985141000000010", "5000", "1.10", "10200", "7", "12345678901234567"},
	}
	m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
		rows := ""
		for i, value := range facts[path.Base(r.URL.Path)] {
			rows += "<dt>" + labels[i] + "</dt><dd>" + value + "</dd>"
		}
		writePage(w, "<h2>"+path.Base(r.URL.Path)+`</h2><dl class="facts">`+rows+"</dl>")
	})
	shown := func(name string) (text string) {
		for i, value := range facts[name] {
			text += labels[i] + " " + value + " "
		}
		return text
	}
	s := teachReading(t, m, "/goods/", "rope", shown("rope"), "pitch", shown("pitch"))
	require.JSONEq(t, `[{"tag":"985141000000010","zip":"5000","version":"1.10","batch":"10200","number_of_crates":7,"shelf":"12345678901234567"}]`,
		namedValues(t, askFor(t, s, "sail")))
}
