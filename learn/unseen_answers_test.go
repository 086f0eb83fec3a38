package learn_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
)

// teachAnswers teaches from the bodies for rope and pitch, which must hold Hemp and Resin. It returns a way to ask for
// the body under any key.
func teachAnswers(t *testing.T, mediaType string, bodies given) func(string) replay.Result {
	m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		fmt.Fprint(w, cmp.Or(bodies[r.FormValue("q")], bodies[""]))
	})
	s := teachReading(t, m, "/goods?q=", "rope", "Hemp", "pitch", "Resin")
	return func(value string) replay.Result { return askFor(t, s, value) }
}

func TestABodyWithTheRecordedShapeMayStillBeNoAnswer(t *testing.T) {
	t.Parallel()
	const data, page = "application/json", "text/html"
	const entry = `<h1>KEY</h1><div class="entry">TEXT</div>`
	for name, c := range map[string]struct {
		mediaType, answer, other string
		code                     replay.Code
	}{
		"a flat record's verdict": {data, `{"wynik":"OK","made":"TEXT","kg":4}`, `{"wynik":"NIE","made":"-","kg":0}`, replay.CodeRejected},
		"a verdict of any name":   {data, `{"lage":"ok","rows":[{"n":"TEXT"}]}`, `{"lage":"alt","rows":[{"n":"Stale"}]}`, replay.CodeRejected},
		"a flag for substitutes":  {data, `{"isFallback":false,"rows":[{"n":"TEXT"}]}`, `{"isFallback":true,"rows":[{"n":"Any"}]}`, replay.CodeRejected},
		"an error beside no rows": {data, `{"rows":[{"n":"TEXT"}]}`, `{"rows":[],"virhe":"Liikaa pyyntöjä"}`, replay.CodeRejected},
		"a code in XML": {
			"text/xml", `<r><head><cd>00</cd></head><rows><n>TEXT</n><n>Spare</n></rows></r>`, `<r><head><cd>31</cd></head><rows/></r>`, replay.CodeRejected,
		},
		"a record of nulls":  {data, `{"key":"KEY","made":"TEXT","kg":4}`, `{"key":"kraken","made":null,"kg":null}`, replay.CodeNotFound},
		"a null record":      {data, `{"data":{"good":{"made":"TEXT"}}}`, `{"data":{"good":null}}`, replay.CodeNotFound},
		"the nearest record": {data, `{"key":"KEY","made":"TEXT"}`, `{"key":"rope","made":"Hemp"}`, replay.CodeNotFound},
		"an error as text":   {"text/plain", `KEY TEXT`, `E 17`, replay.CodeNotFound},
		"a missing record":   {page, entry, `<h1>kraken</h1><div class="entry">Cette page n'existe pas.</div>`, replay.CodeNotFound},
		"a consent": {
			page, entry, `<h1>kraken</h1><div class="entry">Wij gebruiken cookies <button>Ja</button></div>`, replay.CodeRejected,
		},
		"a paywall": {page, entry, `<h1>kraken</h1><div class="entry">Far out… Sign up to keep reading</div>`, replay.CodeForbidden},
		"a notice in a table": {
			page, `<table><tr><th>Made<th>Kg<tr><td>TEXT<td>4</table>`, `<table><tr><th>Made<th>Kg<tr><td colspan=2>Gestört</table>`, replay.CodeNoMatch,
		},
	} {
		t.Run(name, func(t *testing.T) {
			bodies := given{"": c.other}
			for key, text := range (given{"rope": "Hemp", "pitch": "Resin", "sail": "Flax"}) {
				bodies[key] = strings.NewReplacer("KEY", key, "TEXT", text).Replace(c.answer)
			}
			ask := teachAnswers(t, c.mediaType, bodies)
			require.Contains(t, string(ask("sail").Result), "Flax")
			require.Equal(t, c.code, ask("kraken").Code)
		})
	}
}

func TestRowsForAnotherQuestionAreNoAnswer(t *testing.T) {
	t.Parallel()
	const heading = "<h1>Treffer</h1>"
	ask := teachAnswers(t, "text/html", given{
		"rope": heading + listOf("Hemp rope", "Wire rope"), "pitch": heading + listOf("Resin pitch", "Coal pitch"), "": heading,
		"rigging": heading + listOf("Wire stay"),
		"anchovy": heading + "<p>Keine Treffer. Ergebnisse für anchor:</p>" + listOf("Iron anchor"),
		"sextant": "<h1>Brass sextant</h1><h2>Others bought</h2>" + listOf("Hemp rope"),
	})
	require.Contains(t, string(ask("rigging").Result), "Wire stay", "the site matched what it does not show")
	require.Equal(t, replay.CodeNoMatch, ask("anchovy").Code)
	require.Equal(t, replay.CodeRedirect, ask("sextant").Code)
}

func TestANoticeInTheRowsPlaceIsAnEmptyList(t *testing.T) {
	t.Parallel()
	row := func(class, name string) string {
		return `<div class="` + class + `"><a href="/good">` + name + `</a> in stock</div>`
	}
	pages := given{}
	for word, rows := range (given{
		"rope": row("hit", "Hemp rope") + row("hit", "Wire rope"), "pitch": row("hit", "Resin pitch") + row("hit", "Coal pitch"),
		"kraken": `<div>No matching results found.</div>`,
		"anvil":  `<div><h3>No results</h3><p>Try other words.</p></div>`,
		"sail":   row("card", "Flax sail"),
		"lamp":   row("card", "Could not find the lamp"),
	}) {
		pages[word] = `<main><h1>Goods</h1><form><input name="q" value="` + word + `"></form><div class="list">` + rows + `</div></main>`
	}
	ask := teachAnswers(t, "text/html", pages)
	for _, word := range []string{"kraken", "anvil"} {
		result := ask(word)
		require.True(t, result.Empty, word)
	}
	for _, word := range []string{"sail", "lamp"} {
		require.Equal(t, replay.CodeChanged, ask(word).Code, "rows in another markup are no notice")
	}
}

func TestAListIsNotTheOneHitThatWasRecorded(t *testing.T) {
	t.Parallel()
	hits := given{"rope": "/good/71", "pitch": "/good/72", "sail": "/good/73"}
	m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
		if hit := hits[r.FormValue("q")]; hit != "" {
			http.Redirect(w, r, hit, http.StatusFound)
			return
		}
		writePage(w, `<p class="text">`+cmp.Or(given{"/good/71": "Hemp", "/good/72": "Resin", "/good/73": "Flax"}[r.URL.Path], "4 goods")+`</p>`)
	})
	s := teachReading(t, m, "/find?q=", "rope", "Hemp", "pitch", "Resin")
	require.Contains(t, string(askFor(t, s, "sail").Result), "Flax")
	require.Equal(t, replay.CodeRedirect, askFor(t, s, "oar").Code)
}

func TestTheFirstOfASitesSubstitutesIsNoHit(t *testing.T) {
	t.Parallel()
	m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
		names := given{"7100": "Hemp rope", "7200": "Resin pitch", "7300": "Flax sail"}
		if id := cmp.Or(given{"pitch": "7200", "sail": "7300"}[r.FormValue("q")], "7100"); r.URL.Path == "/find" {
			writeJSON(w, []given{{"id": id, "name": names[id]}, {"id": "9", "name": "Spare " + names[id]}})
			return
		}
		name := names[r.FormValue("id")]
		writeJSON(w, given{"name": name, "shelf": "shelf" + name[:4]})
	})
	s := teach(t, "Search and open the first result",
		m.browse(t, "shelfHemp", given{"q": "rope"}).get("/find?q=rope").get("/good?id=7100"),
		m.browse(t, "shelfResi", given{"q": "pitch"}).get("/find?q=pitch").get("/good?id=7200"))
	require.Contains(t, string(askFor(t, s, "sail").Result), "shelfFlax")
	require.Equal(t, replay.CodeNoMatch, askFor(t, s, "kraken").Code)
}

func TestEveryRowOfAStreamIsKeptThoughOnlyTheFirstWasCopied(t *testing.T) {
	t.Parallel()
	for mediaType, format := range (given{
		"text/event-stream":    "event: row\ndata: {\"n\":%q}\n\nevent: row\ndata: {\"n\":%q}\n\nevent: end\ndata: {}\n\n",
		"application/x-ndjson": "{\"count\":2}\n{\"n\":%q}\n{\"n\":%q}\n",
	}) {
		ask := teachAnswers(t, mediaType, given{
			"rope": fmt.Sprintf(format, "Hemp", "Wire"), "pitch": fmt.Sprintf(format, "Resin", "Coal"), "sail": fmt.Sprintf(format, "Flax", "Silk"),
		})
		require.JSONEq(t, `[{"n":"Flax"},{"n":"Silk"}]`, string(ask("sail").Result), mediaType)
	}
}

func TestAStreamThatBreaksOffIsNoAnswer(t *testing.T) {
	t.Parallel()
	const rows, end = "event: rad\ndata: {\"n\":%q}\n\nevent: rad\ndata: {\"n\":%q}\n\n", "event: slut\ndata: {}\n\n"
	ask := teachAnswers(t, "text/event-stream", given{
		"rope": fmt.Sprintf(rows+end, "Hemp", "Wire"), "pitch": fmt.Sprintf(rows+end, "Resin", "Coal"), "": fmt.Sprintf(rows, "Flax", "Silk"),
	})
	require.Equal(t, replay.Succeeded, ask("rope").Status)
	require.Equal(t, replay.Failed, ask("sail").Status)
}

// newQuietSite gives any password a cookie, and a guest no bills. greeting is what its top page shows a user.
func newQuietSite(t *testing.T, greeting string, bills func(user, state string) any) (m *marina, endSessions func()) {
	users := given{}
	m = siteOf(t, func(w http.ResponseWriter, r *http.Request) {
		user := ""
		if cookie, err := r.Cookie("s"); err == nil {
			user = users[cookie.Value]
		}
		switch {
		case r.Method == http.MethodPost:
			id := token()
			users[id] = given{password: username}[r.FormValue("b")]
			http.SetCookie(w, &http.Cookie{Name: "s", Value: id})
			http.Redirect(w, r, "/", http.StatusFound)
		case r.URL.Path == "/login":
			writePage(w, `<form method=post><input name=a><input type=password name=b></form>`)
		case r.URL.Path == "/":
			writePage(w, cmp.Or(given{username: greeting}[user], `<a href="/login">Rein</a>`))
		default:
			writeJSON(w, bills(user, r.FormValue("q")))
		}
	})
	return m, func() { clear(users) }
}

func TestAnEmptyAnswerNeedsASignThatTheLoginWasAccepted(t *testing.T) {
	t.Parallel()
	for _, greeting := range []string{`<a href="/logout">Leave</a>`, `<a href="/login">Rein</a> ` + username, "Willkommen"} {
		m, _ := newQuietSite(t, greeting, func(user, state string) any {
			if bill := (given{"paid": "Mooring", "late": "Crane"})[state]; user != "" && bill != "" {
				return []given{{"for": bill}}
			}
			return []given{}
		})
		s := teach(t, "List my bills", m.browse(t, "Mooring", given{"q": "paid"}).signedIn().get("/bills?q=paid"))
		require.True(t, run(t, s, "q", "void").Empty, greeting)
		require.Equal(t, replay.CodeLoginRequired, (&keyring{password: "stale"}).run(t, s, given{"q": "late"}).Code, greeting)
	}
}

func TestAGuestsAnswerMakesAKeptSessionSignInAgain(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]func(user, due string) any{
		"a summary of zeros": func(_, due string) any { return given{"due": cmp.Or(due, "0.00")} },
		"only the public rows": func(user, due string) any {
			return map[string]any{"viewer": user, "rows": []given{{"due": cmp.Or(due, "free")}}}
		},
	} {
		m, endSessions := newQuietSite(t, `<a href="/logout">Leave</a>`, func(user, state string) any {
			return answer(user, given{username + "paid": "118.25", username + "late": "310.75"}[user+state])
		})
		s := teach(t, "Show my dues", m.browse(t, "118.25", given{"q": "paid"}).signedIn().get("/dues?q=paid"))
		me := accountOf(username)
		for range 2 {
			require.Contains(t, me.read(t, s, given{"q": "late"}), "310.75", name)
			endSessions()
		}
	}
}

func TestTheOneFlagOfAWritesAnswerIsItsVerdict(t *testing.T) {
	t.Parallel()
	m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
		writeJSON(w, map[string]any{"tallennettu": r.FormValue("t") != "spam", "t": r.FormValue("t")})
	})
	s := teach(t, "Add a remark", m.browse(t, "shoaling", given{"t": "shoaling"}).send("/remarks", "t=shoaling"))
	require.Equal(t, replay.Succeeded, run(t, s, "t", "unlit").Status)
	require.Equal(t, replay.OutcomeUnknown, run(t, s, "t", "spam").Status)
}

func TestATableThatOnlyRepeatsTheInputIsNotTheAnswer(t *testing.T) {
	t.Parallel()
	m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
		q := r.FormValue("q")
		writePage(w, "<table><tr><td>1<td>Notes about "+q+"</table>"+listOf("Ordered more "+q, "Counted all "+q))
	})
	s := teachReading(t, m, "/goods?q=", "rope", "Ordered more rope Counted all rope", "pitch", "Ordered more pitch Counted all pitch")
	result := string(askFor(t, s, "sail").Result)
	require.Contains(t, result, "Counted all sail")
	require.NotContains(t, result, "Notes")
}

func TestASignInBoxOnEveryPageDoesNotStopAGuest(t *testing.T) {
	t.Parallel()
	const box = `<form method=post><input name=user><input type=password name=pass><button>Log in</button></form>`
	for _, frame := range []string{"<nav>" + box + "</nav>", `<div class="site-header">` + box + "</div>"} {
		page := func(q, content string) string {
			return frame + `<section id=goods><h1>Goods</h1><form><input name=q value="` + q + `"></form>` + content + "</section>"
		}
		ask := teachAnswers(t, "text/html", given{
			"rope": page("rope", listOf("Hemp rope", "Wire rope")), "pitch": page("pitch", listOf("Resin pitch", "Coal pitch")),
			"kraken": page("kraken", "<p>No results</p>"), "lead": page("lead", "<p>Join the club to see these.</p>"),
			"squid": page("squid", `<div class="alert-error">Nothing found.</div>`),
			"gold":  page("gold", "<p>Bitte anmelden.</p>"), "silver": page("silver", box), "": page("", ""),
			"tin": page("tin", `<div class="alert-error">No results, since the index is down.</div>`),
		})
		require.True(t, ask("kraken").Empty)
		require.True(t, ask("squid").Empty)
		require.Equal(t, replay.CodeLoginRequired, ask("lead").Code)
		require.Equal(t, replay.CodeLoginRequired, ask("gold").Code)
		require.Equal(t, replay.CodeLoginRequired, ask("silver").Code)
		require.Equal(t, replay.Failed, ask("tin").Status)
	}
}
