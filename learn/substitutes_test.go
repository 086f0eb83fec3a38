package learn_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// teachOnce teaches from one recording, of the body for key, in which the teacher was shown answer.
func teachOnce(t *testing.T, key, answer string, body func(asked string) string) *skill.Skill {
	m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
		text := body(r.FormValue("q"))
		w.Header().Set("Content-Type", map[bool]string{true: "text/html; charset=utf-8", false: "application/json"}[text[0] == '<'])
		fmt.Fprint(w, text)
	})
	return teach(t, "Look up a record", m.browse(t, answer, given{"q": key}).get("/find?q="+key))
}

// askAsAgent runs a skill as an agent does, which shows the site's words. It sends no control, so the answer alone decides.
func askAsAgent(t *testing.T, s *skill.Skill, value string) replay.Result {
	runner := replay.Runner{ShowsFailedStep: true}
	return runner.Run(t.Context(), s, replay.Call{Inputs: given{"q": value}})
}

func TestASubstituteForARecordIsNoAnswer(t *testing.T) {
	t.Parallel()
	const form = `<form><input name="q" value="ASKED"></form>`
	layouts := map[string]struct{ body, answer string }{
		"plain cells":        {form + `NOTE<table><tr><td>Nr<td>KEY<tr><td>Stand<td>TEXT<tr><td>Last<td>4 kg</table>`, "Nr KEY Stand TEXT Last 4 kg"},
		"a cell beside it":   {form + `<p>NOTE</p><dl><dt>Nr<dd>KEY</dl><div class="state">TEXT</div>`, "TEXT"},
		"a heading":          {`<p>NOTE</p><h1>Akte KEY</h1><div class="state">TEXT</div>`, "TEXT"},
		"an echo on top":     {`<h1>ASKED</h1><main><p>NOTE</p><dl><dt>Nr<dd>KEY<dt>Stand<dd>TEXT</dl></main>`, "Nr KEY Stand TEXT"},
		"a field":            {`{"hinweis":"NOTE","nr":"KEY","stand":"TEXT"}`, "TEXT"},
		"an envelope's echo": {`{"gesucht":"ASKED","hinweis":"NOTE","akte":{"nr":"KEY","stand":"TEXT","kg":4}}`, "TEXT"},
	}
	type values struct{ taught, other, restyled, nearMiss, unknown string }
	for kind, v := range map[string]values{
		"code":   {"MF704114", "MF704135", "mf 704-135", "MF704136", "MF999999"},
		"number": {"704114", "704135", "0704135", "704136", "999999"},
		"name":   {"Bergen", "Zürich", "ZUERICH", "Zurick", "Atlantis"},
	} {
		for name, layout := range layouts {
			t.Run(kind+" in "+name, func(t *testing.T) {
				t.Parallel()
				answer := strings.NewReplacer("KEY", v.taught, "TEXT", "Returned").Replace(layout.answer)
				s := teachOnce(t, v.taught, answer, func(asked string) string {
					key, text, note := v.other, "Underway", ""
					if asked == v.taught {
						key, text = v.taught, "Returned"
					} else if asked != v.other && asked != v.restyled {
						note = "Ei tietoa " + asked + ". Lähin:"
					}
					return strings.NewReplacer("ASKED", asked, "KEY", key, "TEXT", text, "NOTE", note).Replace(layout.body)
				})
				for _, asked := range []string{v.other, v.restyled} {
					result := askAsAgent(t, s, asked)
					require.Contains(t, string(result.Result), "Underway", "%s: %s", asked, result.Reason)
				}
				for _, asked := range []string{v.nearMiss, v.unknown} {
					result := askAsAgent(t, s, asked)
					require.Equal(t, replay.CodeNotFound, result.Code, "%s: %s", asked, result.Result)
					require.Contains(t, result.Reason, "Ei tietoa "+asked+". Lähin:")
					require.True(t, result.Substituted, "the skill is not broken")
					require.NotContains(t, result.Next.String(), "learn")
				}
			})
		}
	}
}

func TestRowsOfTheNearestCodeAreNoAnswer(t *testing.T) {
	t.Parallel()
	for name, layout := range (given{
		"a column":    `<p>ASKED</p><table><tr><th>Nr<th>Ort<tr><td>KEY<td>Porto<tr><td>KEY<td>Gent</table>`,
		"an envelope": `{"query":"ASKED","nr":"KEY","events":[{"at":"Porto"},{"at":"Gent"}]}`,
	}) {
		s := teachOnce(t, "MF704114", "Porto Gent", func(asked string) string {
			key := cmp.Or(given{"MF704114": asked}[asked], "MF704135")
			if asked != key && !strings.HasPrefix(asked, "MF704") {
				return `<p>Nichts</p>`
			}
			return strings.NewReplacer("ASKED", asked, "KEY", key).Replace(layout)
		})
		require.Equal(t, replay.Succeeded, askAsAgent(t, s, "MF704135").Status, name)
		require.Equal(t, replay.Succeeded, askAsAgent(t, s, "MF7041").Status, "%s: a search by the start of a code", name)
		require.Equal(t, replay.CodeNotFound, askAsAgent(t, s, "MF704136").Code, name)
	}
}

func TestARightAnswerNeedNotHaveTheInputWhereChancePutIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ taught, recorded, asked, body string }{
		"a town and its region": {"Oslo", `{"town":"Oslo","region":"Oslo","v":"Hemp"}`, "Bergen", `{"town":"Bergen","region":"Vestland","v":"Flax"}`},
		"a post and its thread": {"4711", `{"id":4711,"thread":4711,"v":"Hemp"}`, "4712", `{"id":4712,"thread":4711,"v":"Flax"}`},
		"a second key":          {"AB-100", `{"sku":"AB-100","ean":"50123","v":"Hemp"}`, "50456", `{"sku":"AB-200","ean":"50456","v":"Flax"}`},
		"a fuller name":         {"Oslo", `{"town":"Oslo","v":"Hemp"}`, "york", `{"town":"York, England","v":"Flax"}`},
		"a search with one hit": {"rope", `[{"name":"rope","v":"Hemp"}]`, "sails", `[{"name":"Main sail","v":"Flax"}]`},
	} {
		s := teachOnce(t, c.taught, "Hemp", func(asked string) string { return cmp.Or(given{c.taught: c.recorded, c.asked: c.body}[asked], "[]") })
		result := askAsAgent(t, s, c.asked)
		require.Contains(t, string(result.Result), "Flax", "%s: %s", name, result.Reason)
	}
}

func TestPlainCellsOfLabelsAndValuesAreOneRecord(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		rows, answer string
		fields       []string
	}{
		"with the input": {`<tr><td>Parcel<td>AB100<tr><td>Last depot<td>Gent`, "Parcel AB100 Last depot Gent", []string{"last_depot", "parcel", "text"}},
		"with colons":    {`<tr><td>State:<td>Lost<tr><td>Depot:<td>Gent`, "State: Lost Depot: Gent", []string{"depot", "state", "text"}},
		"in bold":        {`<tr><td><b>State</b><td>Lost<tr><td><b>Weight</b><td>4 kg`, "State Lost Weight 4 kg", []string{"state", "text", "weight"}},
		"a list":         {`<tr><td><b>Rope</b><td>4 kg<tr><td><b>Pitch</b><td>9 kg`, "Rope 4 kg Pitch 9 kg", []string{"column_1", "column_2"}},
	} {
		s := teachOnce(t, "AB100", c.answer, func(string) string { return "<h1>Parcels</h1><table>" + c.rows + "</table>" })
		require.ElementsMatch(t, c.fields, s.ResultFields(), name)
	}
}

func TestNoFieldIsNamedAfterTheExamplesInput(t *testing.T) {
	t.Parallel()
	for _, layout := range []string{
		`<p>TOWN: <b>nine</b> left</p>`, `<dl><dt>Stock in TOWN<dd>nine left</dl>`, `<table><tr><th>Size<th>TOWN<tr><td>L<td>nine left</table>`,
	} {
		s := teachOnce(t, "Leeds", "Leeds nine left", func(asked string) string { return strings.ReplaceAll(layout, "TOWN", asked) })
		require.NotContains(t, strings.ToLower(strings.Join(s.ResultFields(), " ")), "leeds", layout)
		require.Contains(t, string(askAsAgent(t, s, "York").Result), "nine", layout)
	}
}

func TestASiteThatGivesItsReasonIsNoCauseToLearnAgain(t *testing.T) {
	t.Parallel()
	m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if reason, refuses := (given{"taken": "That name is already taken.", "bare": "Conflict"})[r.FormValue("q")]; refuses {
			w.WriteHeader(http.StatusConflict)
			fmt.Fprintf(w, `{"error":%q}`, reason)
			return
		}
		fmt.Fprint(w, `{"made":"Hemp"}`)
	})
	s := teach(t, "Look up a name", m.browse(t, "Hemp", given{"q": "rope"}).get("/find?q=rope"))
	require.Equal(t, "The site gave its reason: change the inputs to suit it.", askAsAgent(t, s, "taken").Next.String())
	require.Contains(t, askAsAgent(t, s, "bare").Next.String(), "learn the skill again")
}
