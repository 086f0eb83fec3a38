package learn_test

import (
	"net/http"
	"path"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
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

func TestAnAnswerInAFormsFieldsIsReadFromThem(t *testing.T) {
	t.Parallel()
	notes := map[string]string{"rope": "Coiled in locker 4471", "pitch": "Sealed under bench 9032", "sail": "Folded\n  on rack 5518"}
	m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
		name := path.Base(r.URL.Path)
		if notes[name] == "" {
			writePage(w, "<h2>Goods</h2>")
			return
		}
		writePage(w, `<h2>Change</h2><form method="post"><input type="hidden" name="stamp" value="7"><input name="title" value="Spare `+
			name+`"><textarea name="note">`+"\n"+notes[name]+"</textarea></form>")
	})
	s := teachReading(t, m, "/goods/", "rope", notes["rope"], "pitch", notes["pitch"])
	require.JSONEq(t, `[{"text":"Folded\n  on rack 5518","links":[]}]`, string(askFor(t, s, "sail").Result))
	require.Equal(t, skill.NewestFormat, s.NeededFormat(), "an older agent would read no text there")
	require.NotEqual(t, replay.Succeeded, askFor(t, s, "oars").Status)

	s = teachReading(t, m, "/goods/", "rope", "Spare rope\n"+notes["rope"], "pitch", "Spare pitch\n"+notes["pitch"])
	require.JSONEq(t, `[{"text":"Spare sail","links":[]},{"text":"Folded\n  on rack 5518","links":[]}]`, string(askFor(t, s, "sail").Result))
}
