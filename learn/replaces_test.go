package learn_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
)

func newLogbook(t *testing.T, texts given) (edit func(name, line, text string) *browser) {
	site := newPlannedSite(t, sessionRoutes{
		"GET /edit/{name}": func(w http.ResponseWriter, r *http.Request, _ given) {
			name := r.PathValue("name")
			writePage(w, `<form method=post action="/log/`+name+`"><textarea name=t>`+html.EscapeString(texts[name])+`</textarea><button>Save</button></form>`)
		},
		"POST /log/{name}": func(w http.ResponseWriter, r *http.Request, _ given) {
			texts[r.PathValue("name")] = r.FormValue("t")
			writePage(w, `<pre class=log>`+html.EscapeString(r.FormValue("t"))+`</pre>`)
		},
	})
	return func(name, line, text string) *browser {
		return site.browse(line, given{"book": name, "line": line}).get("/edit/"+name).send("/log/"+name, "t="+url.QueryEscape(text))
	}
}

func TestAddingALineKeepsTheRestOfTheText(t *testing.T) {
	t.Parallel()
	for name, join := range map[string]func(old, line string) string{
		"at the end":   func(old, line string) string { return old + "\r\n* " + line },
		"at the start": func(old, line string) string { return line + "\r\n\r\n" + old },
	} {
		t.Run(name, func(t *testing.T) {
			withOneAndTwo(t, func(t *testing.T, some func(...*browser) []*browser) {
				const deck = "Ropes & <chains>\r\nare coiled."
				texts := given{"galley": "The stove smokes.", "engine": "Oil is low.\r\nBelt is worn.", "deck": deck}
				edit := newLogbook(t, texts)
				add := func(name, line string) *browser { return edit(name, line, join(texts[name], line)) }
				s := teach(t, "Add a line to a logbook", some(add("galley", "Buy more tea"), add("engine", "Bleed the pump"))...)
				result := accountOf("").run(t, s, given{"book": "deck", "line": "Scrub the planks"}, true)
				require.Equal(t, replay.Succeeded, result.Status, result.Reason)
				require.Equal(t, join(deck, "Scrub the planks"), texts["deck"])
			})
		})
	}
}

func TestAnEditInsideATextIsRefused(t *testing.T) {
	t.Parallel()
	edit := newLogbook(t, given{"engine": "Oil is low.\r\nBelt is worn."})
	requireRefusal(t, "sends t back", "Add a line to a logbook", edit("engine", "Bleed the pump", "Oil is low.\r\nBleed the pump\r\nBelt is worn."))
}

func TestAWriteTaughtOnEmptyTextsDestroysNoOther(t *testing.T) {
	t.Parallel()
	texts := given{"deck": "Ropes are coiled."}
	edit := newLogbook(t, texts)
	s := teach(t, "Add a line to a logbook", edit("galley", "Buy more tea", "Buy more tea"), edit("engine", "Bleed the pump", "Bleed the pump"))
	require.Equal(t, replay.Failed, accountOf("").run(t, s, given{"book": "deck", "line": "Scrub the planks"}, true).Status)
	require.Equal(t, replay.Succeeded, accountOf("").run(t, s, given{"book": "mast", "line": "Tar the stays"}, true).Status)
	require.Equal(t, "Ropes are coiled.", texts["deck"])
	require.Equal(t, "Tar the stays", texts["mast"])
}

type mooring struct {
	Note   string   `json:"note"`
	Colour string   `json:"colour"`
	Depth  int      `json:"depth"`
	Tags   []string `json:"tags"`
}

func TestARecordThatIsPutBackKeepsItsOtherFields(t *testing.T) {
	t.Parallel()
	moorings := map[string]mooring{
		"north": {"Sandy", "red", 3, []string{}}, "south": {"Rocky", "red", 3, []string{}},
		"east": {"Muddy", "green", 8, []string{}}, "west": {"Weedy", "blue", 5, []string{"tidal"}},
	}
	site := newPlannedSite(t, sessionRoutes{"/moorings/{name}": func(w http.ResponseWriter, r *http.Request, _ given) {
		if sent := (mooring{}); json.NewDecoder(r.Body).Decode(&sent) == nil {
			moorings[r.PathValue("name")] = sent
		}
		writeJSON(w, moorings[r.PathValue("name")])
	}})
	record := func(name, note string) *browser {
		changed := moorings[name]
		changed.Note += "; " + note
		return site.browse(note, given{"mooring": name, "note": note}).get("/moorings/"+name).sendValue(http.MethodPut, "/moorings/"+name, changed)
	}
	s := teach(t, "Add a note to a mooring", record("north", "Chain renewed"), record("south", "Buoy missing"))

	result := accountOf("").run(t, s, given{"mooring": "east", "note": "Ring bent"}, true)
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	require.Equal(t, mooring{"Muddy; Ring bent", "green", 8, []string{}}, moorings["east"])

	require.Equal(t, replay.Failed, accountOf("").run(t, s, given{"mooring": "west", "note": "Ring bent"}, true).Status)
	require.Equal(t, mooring{"Weedy", "blue", 5, []string{"tidal"}}, moorings["west"], "the skill has no place for its tags")
	requireRefusal(t, "whole of tags", "Add a note to a mooring", record("west", "Ring bent"))
}

func TestARecordFromAListKeepsItsOtherFields(t *testing.T) {
	t.Parallel()
	buoys := []given{
		{"id": "71", "name": "Outer", "light": "red", "shape": "can", "note": ""},
		{"id": "72", "name": "Inner", "light": "red", "shape": "can", "note": ""},
		{"id": "73", "name": "Middle", "light": "green", "shape": "cone", "note": ""},
	}
	var saved given
	site := newPlannedSite(t, sessionRoutes{
		"GET /buoys": func(w http.ResponseWriter, _ *http.Request, _ given) { writeJSON(w, buoys) },
		"POST /save": func(w http.ResponseWriter, r *http.Request, _ given) {
			_ = json.NewDecoder(r.Body).Decode(&saved)
			writeJSON(w, saved)
		},
	})
	record := func(buoy given, note string) *browser {
		changed := maps.Clone(buoy)
		changed["note"] = note
		return site.browse(note, given{"buoy": buoy["name"], "note": note}).get("/buoys").sendValue(http.MethodPost, "/save", changed)
	}
	s := teach(t, "Save a note on a buoy", record(buoys[0], "Chain renewed"), record(buoys[1], "Lamp is out"))
	result := accountOf("").run(t, s, given{"buoy": "Middle", "note": "Adrift"}, true)
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	require.Equal(t, given{"id": "73", "name": "Middle", "light": "green", "shape": "cone", "note": "Adrift"}, saved)
}

func TestAddingToAOneLineFieldKeepsWhatItHeld(t *testing.T) {
	t.Parallel()
	crews := given{"kite": "Ann, Bo", "wren": "Cy"}
	site := newPlannedSite(t, sessionRoutes{"/crew/{boat}": func(w http.ResponseWriter, r *http.Request, _ given) {
		boat := r.PathValue("boat")
		crews[boat] = cmp.Or(r.PostFormValue("crew"), crews[boat])
		writePage(w, `<p class=crew>`+crews[boat]+`</p><form method=post><input name=crew value="`+crews[boat]+`"></form>`)
	}})
	taught := site.browse("Dorothy", given{"boat": "kite", "hand": "Dorothy"}).get("/crew/kite").send("/crew/kite", "crew=Ann,+Bo,+Dorothy")
	result := accountOf("").run(t, teach(t, "Add a hand to a crew", taught), given{"boat": "wren", "hand": "Edmund"}, true)
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	require.Equal(t, "Cy, Edmund", crews["wren"])
}

func TestAddingToAOneLineFieldThatWasEmptyDestroysNoOther(t *testing.T) {
	t.Parallel()
	crews := given{"wren": "Cy"}
	site := newPlannedSite(t, sessionRoutes{"/crew/{boat}": func(w http.ResponseWriter, r *http.Request, _ given) {
		boat := r.PathValue("boat")
		crews[boat] = cmp.Or(r.PostFormValue("crew"), crews[boat])
		writePage(w, `<p class=crew>`+crews[boat]+`</p><form method=post><input name=crew value="`+crews[boat]+`"></form>`)
	}})
	taught := site.browse("Dorothy", given{"boat": "kite", "hand": "Dorothy"}).get("/crew/kite").send("/crew/kite", "crew=Dorothy")
	call := given{"boat": "wren", "hand": "Edmund"}
	require.Equal(t, replay.Failed, accountOf("").run(t, teach(t, "Add a hand to a crew", taught), call, true).Status)
	require.Equal(t, "Cy", crews["wren"])
	require.Equal(t, replay.Succeeded, accountOf("").run(t, teach(t, "Set the crew", taught), call, true).Status)
}

func TestAnEditKeepsTheTicksAndMenusOfItsRecord(t *testing.T) {
	t.Parallel()
	const form = `<form method=post><input name=note value=old><input type=hidden name=lit value=0><input type=checkbox name=lit value=1 %s>
		<input type=checkbox name=use value=day %[2]s><input type=checkbox name=use value=night %[2]s><input type=checkbox name=wet %[2]s>
		<select name=side><option>port<option %s>starboard</select></form>`
	var sent string
	site := newPlannedSite(t, sessionRoutes{
		"GET /buoy/north": showPage(fmt.Sprintf(form, "checked", "", "")),
		"GET /buoy/south": showPage(fmt.Sprintf(form, "", "checked", "selected")),
		"POST /buoy/{name}": func(w http.ResponseWriter, r *http.Request, _ given) {
			writeJSON(w, given{"note": r.FormValue("note")})
			sent = r.PostForm.Encode()
		},
	})
	taught := site.browse("rusty", given{"buoy": "north", "note": "rusty"}).get("/buoy/north").send("/buoy/north", "note=rusty&lit=0&lit=1&side=port")
	result := accountOf("").run(t, teach(t, "Change a buoy's note", taught), given{"buoy": "south", "note": "adrift"}, true)
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	require.Equal(t, "lit=0&note=adrift&side=starboard&use=day&use=night&wet=on", sent)
}

func TestARecordWithAFieldThatNoRecordingHadIsNotPutBack(t *testing.T) {
	t.Parallel()
	records := map[string]given{"north": {"note": "old"}, "east": {"note": "old"}, "south": {"note": "old", "alarm": "high"}}
	site := newPlannedSite(t, sessionRoutes{"/buoys/{name}": func(w http.ResponseWriter, r *http.Request, _ given) {
		var sent given
		if json.NewDecoder(r.Body).Decode(&sent) == nil {
			records[r.PathValue("name")] = sent
		}
		writeJSON(w, records[r.PathValue("name")])
	}})
	taught := site.browse("rusty", given{"buoy": "north", "note": "rusty"}).get("/buoys/north")
	s := teach(t, "Change a buoy's note", taught.sendValue(http.MethodPut, "/buoys/north", given{"note": "rusty"}))
	require.Equal(t, replay.Succeeded, accountOf("").run(t, s, given{"buoy": "east", "note": "adrift"}, true).Status)
	require.Equal(t, replay.Failed, accountOf("").run(t, s, given{"buoy": "south", "note": "adrift"}, true).Status)
	require.Equal(t, "high", records["south"]["alarm"])
}
