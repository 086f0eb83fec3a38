package learn_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

func (b *browser) sendJSON(method, path, ifMatch, body string) *browser {
	r, err := http.NewRequestWithContext(b.t.Context(), method, b.base+path, strings.NewReader(body))
	require.NoError(b.t, err)
	if r.Header.Set("Content-Type", "application/json"); ifMatch != "" {
		r.Header.Set("If-Match", ifMatch)
	}
	response, err := b.client.Do(r)
	require.NoError(b.t, err)
	require.NoError(b.t, response.Body.Close())
	require.Less(b.t, response.StatusCode, http.StatusBadRequest)
	return b
}

func TestAVersionComesFromTheLiveRecord(t *testing.T) {
	t.Parallel()
	// Each of ifMatch, query and member is how the write spells the version, if it has it there.
	for name, c := range map[string]struct {
		field, ifMatch, query, member string
		opens                         bool
	}{
		"If-Match from a row":           {field: "version", ifMatch: `"%d"`},
		"a weak tag from a row":         {field: "_rev", ifMatch: `W/"%d"`},
		"a member of any name":          {field: "seq", ifMatch: `%d`},
		"If-Match from the record":      {field: "revision", ifMatch: `"%d"`, opens: true},
		"If-Match from an ETag":         {ifMatch: `W/"%d"`, opens: true},
		"a member from inside an ETag":  {member: `,"version":%d`, opens: true},
		"a parameter":                   {field: "rev", query: "?rev=%d"},
		"a member under another name":   {field: "version", member: `,"expectedVersion":%d`},
		"a member under the row's name": {field: "lock_version", member: `,"lock_version":%d`},
	} {
		t.Run(name, func(t *testing.T) {
			type chart struct {
				id, name string
				version  int
			}
			charts := []*chart{{"4101", "Sound", 1}, {"4102", "Firth", 1}, {"4103", "Skerry", 7}, {"4104", "Reach", 3}, {"4105", "Reach", 5}}
			spell := func(format string, version int) string {
				return strings.ReplaceAll(format, "%d", strconv.Itoa(version))
			}
			body := func(note string, version int) string {
				return `{"note":"` + note + `"` + spell(c.member, version) + `}`
			}
			row := func(of *chart, withVersion bool) map[string]any {
				members := map[string]any{"id": of.id, "name": of.name}
				if withVersion && c.field != "" {
					members[c.field] = of.version
				}
				return members
			}
			find := func(r *http.Request) *chart {
				return charts[slices.IndexFunc(charts, func(of *chart) bool { return of.id == r.PathValue("id") })]
			}
			site := newPlannedSite(t, sessionRoutes{
				"GET /api/charts": func(w http.ResponseWriter, _ *http.Request, _ given) {
					var rows []map[string]any
					for _, of := range charts {
						rows = append(rows, row(of, !c.opens))
					}
					// The list's own version equals the recorded chart's by chance.
					writeJSON(w, map[string]any{"version": 1, "items": rows})
				},
				"GET /api/charts/{id}": func(w http.ResponseWriter, r *http.Request, _ given) {
					if c.field == "" {
						w.Header().Set("ETag", spell(`W/"%d"`, find(r).version))
					}
					writeJSON(w, row(find(r), true))
				},
				"PATCH /api/charts/{id}": func(w http.ResponseWriter, r *http.Request, _ given) {
					var sent json.RawMessage
					_ = json.NewDecoder(r.Body).Decode(&sent)
					of := find(r)
					if r.Header.Get("If-Match") != spell(c.ifMatch, of.version) || !strings.HasSuffix(string(sent), spell(c.member, of.version)+"}") ||
						!strings.HasSuffix(r.RequestURI, spell(c.query, of.version)) {
						w.WriteHeader(http.StatusPreconditionFailed)
						return
					}
					of.version++
					writeJSON(w, given{"message": "Note kept"})
				},
			})
			b := site.browse("Note kept", given{"chart": "Firth", "note": "shoal"}).get("/api/charts")
			if c.opens {
				b.get("/api/charts/4102")
			}
			s := teach(t, "Update the note of a chart", b.sendJSON(http.MethodPatch, "/api/charts/4102"+spell(c.query, 1), spell(c.ifMatch, 1), body("shoal", 1)))
			require.Len(t, s.Inputs, 2)
			for _, name := range []string{"Skerry", "Skerry", "Firth"} {
				result := accountOf("").run(t, s, given{"chart": name, "note": "wreck"}, true)
				require.Equal(t, replay.Succeeded, result.Status, result.Reason)
			}
			// Choosing one of two rows settles its version too.
			choice := accountOf("").run(t, s, given{"chart": "Reach", "note": "wreck"}, true).Choice
			result := accountOf("").run(t, s, given{"chart": "Reach", "note": "wreck", choice.Name: "4105"}, true)
			require.Equal(t, replay.Succeeded, result.Status, result.Reason)
			require.Equal(t, []int{9, 3, 6}, []int{charts[2].version, charts[3].version, charts[4].version})
		})
	}
}

func TestAVersionThatNoResponseGaveIsAskedFor(t *testing.T) {
	t.Parallel()
	site := newPlannedSite(t, sessionRoutes{
		"GET /api/motto":  func(w http.ResponseWriter, _ *http.Request, _ given) { writeJSON(w, map[string]int{"version": 2}) },
		"POST /api/motto": func(w http.ResponseWriter, _ *http.Request, _ given) { writeJSON(w, given{"message": "Motto kept"}) },
	})
	for _, c := range []struct {
		ifMatch, member string
		inputs          int
	}{{`"8"`, "", 2}, {"", `,"version":3`, 2}, {"*", "", 1}, {"", `,"apiVersion":3`, 1}} {
		b := site.browse("Motto kept", given{"text": "steady"}).get("/api/motto")
		s := teach(t, "Update the motto", b.sendJSON(http.MethodPost, "/api/motto", c.ifMatch, `{"text":"steady"`+c.member+`}`))
		require.Len(t, s.Inputs, c.inputs, "%+v", c)
	}
}

func TestAListThatTheSiteSortsIsStillShown(t *testing.T) {
	t.Parallel()
	site := newPlannedSite(t, sessionRoutes{"POST /api/hoists": func(w http.ResponseWriter, r *http.Request, _ given) {
		var hoist struct {
			Title string   `json:"title"`
			Flags []string `json:"flags"`
		}
		_ = json.NewDecoder(r.Body).Decode(&hoist)
		hoist.Flags = slices.DeleteFunc(slices.Sorted(slices.Values(hoist.Flags)), func(flag string) bool { return flag == "A" })
		writeJSON(w, hoist)
	}})
	for _, recorded := range [][]string{{"B", "V"}, {"V", "B"}} {
		b := site.browse("Greeting B V", given{"title": "Greeting", "flags": skill.List(recorded...)})
		s := teach(t, "Add a hoist", b.sendValue(http.MethodPost, "/api/hoists", map[string]any{"title": "Greeting", "flags": recorded}))
		hoist := func(flags ...string) replay.Result {
			call := replay.Call{Inputs: given{"title": "Farewell", "flags": skill.List(flags...)}, Confirm: true}
			return (&replay.Runner{ShowsFailedStep: true}).Run(t.Context(), s, call)
		}
		require.Equal(t, replay.Succeeded, hoist("U", "B", "R").Status)
		lost := hoist("U", "A")
		require.Equal(t, replay.OutcomeUnknown, lost.Status, "the a in Farewell is not the flag")
		require.Equal(t, []skill.Pair{{Name: "flags.0", Value: "U"}, {Name: "flags.1", Value: "A"}, {Name: "title", Value: "Farewell"}},
			lost.FailedStep.Values)
	}
}

func TestEveryInputThatDescribesTheClickedRowPicksIt(t *testing.T) {
	t.Parallel()
	// The recorded date is the only one of its kind, so it alone would do.
	checks := map[string]string{"70011": "Rigging<td>2031-04-02", "70012": "Engine<td>2031-04-02", "70013": "Engine<td>2032-04-02", "70014": "Hull<td>2033-01-01"}
	site := newPlannedSite(t, sessionRoutes{
		"GET /checks": func(w http.ResponseWriter, _ *http.Request, session given) {
			rows := ""
			for id, cells := range checks {
				rows += `<tr><td>` + cells + `<td><form method=post action="/checks/` + id + `"><button>Delete</button></form>`
			}
			writePage(w, session["flash"]+"<table>"+rows+"</table>")
			delete(session, "flash")
		},
		"POST /checks/{id}": func(w http.ResponseWriter, r *http.Request, session given) {
			delete(checks, r.PathValue("id"))
			session["flash"] = `<p class="flash">Check deleted.</p>`
			http.Redirect(w, r, "/checks", http.StatusSeeOther)
		},
	})
	b := site.browse("Check deleted.", given{"part": "Engine", "due": "2032-04-02"}).get("/checks").send("/checks/70013", "_method=delete")
	s := teach(t, "Delete a check", b)
	require.Equal(t, replay.CodeNoMatch, accountOf("").run(t, s, given{"part": "Engine", "due": "2033-01-01"}, true).Code)
	result := accountOf("").run(t, s, given{"part": "Rigging", "due": "2031-04-02"}, true)
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	require.Equal(t, map[string]string{"70012": "Engine<td>2031-04-02", "70014": "Hull<td>2033-01-01"}, checks)

	b.recording.Inputs["colour"] = "turquoise"
	_, err := learn.Learn([]trace.Recording{b.recording}, "Delete a check")
	require.ErrorContains(t, err, "do not repeat it")
	_, err = learn.Learn([]trace.Recording{site.browse("Hull", given{"colour": "turquoise"}).get("/checks").recording}, "List the checks")
	require.Error(t, err)
	require.NotContains(t, err.Error(), "do not repeat it")
}

func TestAFormThatComesBackFilledInWithAnErrorHasFailed(t *testing.T) {
	t.Parallel()
	const complaint = `<p class="error">That is too long for the pier.</p>`
	form := func(attributes, boat, pier, more string) string {
		options := strings.Replace(`<option value=1>North<option value=2>South`, "value="+pier+">", "value="+pier+" selected>", 1)
		return fmt.Sprintf(`<form method=post %s><input name=boat value="%s"><select name=pier>%s</select>%s</form>`, attributes, boat, options, more)
	}
	answer := ""
	site := newPlannedSite(t, sessionRoutes{
		"GET /moorings/new": showPage(form("", "", "", "")),
		"GET /moorings":     showPage(`<p class="flash">Mooring booked.</p>`),
		"POST /moorings/new": func(w http.ResponseWriter, r *http.Request, _ given) {
			if answer == "" {
				http.Redirect(w, r, "/moorings", http.StatusSeeOther)
			} else {
				writePage(w, answer)
			}
		},
	})
	s := teach(t, "Book a mooring",
		site.browse("Mooring booked.", given{"boat": "Wren", "pier": "North"}).get("/moorings/new").send("/moorings/new", "boat=Wren&pier=1"))
	book := func(page string) replay.Result {
		answer = page
		call := replay.Call{Inputs: given{"boat": "Heron", "pier": "South"}, Confirm: true}
		return (&replay.Runner{ShowsFailedStep: true}).Run(t.Context(), s, call)
	}
	refused := book(complaint + form("", "Heron", "2", ""))
	require.Equal(t, replay.Failed, refused.Status)
	require.Equal(t, replay.CodeRejected, refused.Code)
	require.Empty(t, refused.Effects)
	require.Contains(t, refused.Reason, "too long for the pier")
	require.Contains(t, refused.Next.String(), "change the inputs")
	for doubt, page := range map[string]string{
		"no error":             form("", "Heron", "2", ""),
		"no form":              complaint,
		"a blank form":         complaint + form("", "", "", ""),
		"a lost choice":        complaint + form("", "Heron", "", ""),
		"another address":      complaint + form(`action="/moorings/7"`, "Heron", "2", ""),
		"a new record's id":    complaint + form("", "Heron", "2", "<input type=hidden name=id value=7>"),
		"words of its success": `<p class="error">Saved, but no email went out.</p>` + form("", "Heron", "2", ""),
	} {
		require.Equal(t, replay.OutcomeUnknown, book(page).Status, doubt)
	}
}
