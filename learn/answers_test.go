package learn_test

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/export"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

func siteOf(t *testing.T, handle http.HandlerFunc) *marina {
	m := &marina{Server: httptest.NewServer(handle)}
	t.Cleanup(m.Close)
	return m
}

// teachReading teaches a task with one input, q, from pairs of a value and the answer that it gave.
func teachReading(t *testing.T, m *marina, path string, valuesAndAnswers ...string) *skill.Skill {
	var browsers []*browser
	for i := 0; i < len(valuesAndAnswers); i += 2 {
		value := valuesAndAnswers[i]
		browsers = append(browsers, m.browse(t, valuesAndAnswers[i+1], map[string]string{"q": value}).get(path+value))
	}
	return teach(t, "Show the goods", browsers...)
}

func askFor(t *testing.T, s *skill.Skill, value string) replay.Result {
	runner := replay.Runner{SendsControls: true}
	s.Outcome.Like.Offered = true
	return runner.Run(t.Context(), s, replay.Call{Inputs: map[string]string{"q": value}})
}

// namedValues returns a list's rows without their text and links.
func namedValues(t *testing.T, result replay.Result) string {
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	var rows []map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(result.Result, &rows))
	for _, row := range rows {
		require.Contains(t, row, "text")
		delete(row, "text")
		delete(row, "links")
	}
	named, err := json.Marshal(rows)
	require.NoError(t, err)
	return string(named)
}

func TestAnEnvelopeMustSayThatAllWentWell(t *testing.T) {
	for name, envelope := range map[string]string{
		"known names":   `{"code":%d,"data":%s}`,
		"foreign names": `{"stav":%d,"obsah":%s}`,
		"nested":        `{"kopf":{"lage":%d},"obsah":%s}`,
	} {
		t.Run(name, func(t *testing.T) {
			m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
				goods := map[string]string{"rope": `[{"n":"Hemp line"}]`, "tar": `[{"n":"Pine pitch"}]`, "oar": `[{"n":"Ash blade"}]`}
				switch q := r.FormValue("q"); {
				case q == "busy":
					fmt.Fprintf(w, envelope, 4290, "[]")
				case goods[q] == "":
					fmt.Fprintf(w, envelope, 0, "[]")
				default:
					fmt.Fprintf(w, envelope, 0, goods[q])
				}
			})
			s := teachReading(t, m, "/goods?q=", "rope", "Hemp line", "tar", "Pine pitch")
			require.JSONEq(t, `[{"n":"Ash blade"}]`, string(askFor(t, s, "oar").Result))
			require.True(t, askFor(t, s, "sail").Empty)
			require.Equal(t, replay.CodeRejected, askFor(t, s, "busy").Code)
		})
	}
}

func TestCountsThatWereEqualByChanceMayChange(t *testing.T) {
	m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
		goods := map[string][]string{"rope": {"Hemp line"}, "tar": {"Pine pitch"}, "oar": {"Ash", "Elm"}, "sail": {}}[r.FormValue("q")]
		writeJSON(w, map[string]any{"celkem": len(goods), "prazdne": len(goods) == 0, "zbozi": goods})
	})
	s := teachReading(t, m, "/goods?q=", "rope", "Hemp line", "tar", "Pine pitch")
	require.JSONEq(t, `["Ash","Elm"]`, string(askFor(t, s, "oar").Result))
	require.True(t, askFor(t, s, "sail").Empty)
}

func listOf(names ...string) string {
	return `<ul class="goods"><li class="good">` + strings.Join(names, `<li class="good">`) + `</ul>`
}

func TestAnotherKindOfPageIsNoAnswer(t *testing.T) {
	m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
		switch q := r.FormValue("q"); {
		case r.URL.Path == "/find" && q == "oar":
			http.Redirect(w, r, "/find/17", http.StatusFound)
		case r.URL.Path == "/find" && q == "sail":
			http.Redirect(w, r, "/de/find/?q=sail", http.StatusFound)
		case r.URL.Path == "/find/17":
			writePage(w, listOf("Oar lock", "Oar grip"))
		default:
			writePage(w, listOf("Long "+q, "Short "+q))
		}
	})
	s := teachReading(t, m, "/find?q=", "rope", "Long rope Short rope", "tar", "Long tar Short tar")
	require.Contains(t, string(askFor(t, s, "sail").Result), "Short sail", "a respelt address is the same page")
	require.Equal(t, replay.CodeRedirect, askFor(t, s, "oar").Code)
}

func TestAMissingRecordIsNotTheRecord(t *testing.T) {
	const byline = `<span class="author">Ines</span><span class="edited">May</span>`
	for name, pages := range map[string][2]string{
		"heading":   {`<h2>%s</h2>`, `<h2>Nicht da</h2>`},
		"noindex":   {`<!-- %s -->`, `<meta name="robots" content="noindex">`},
		"landmarks": {`<h2>%s</h2>` + byline, `<h2>kraken</h2>`},
	} {
		t.Run(name, func(t *testing.T) {
			m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
				topic := strings.TrimPrefix(r.URL.Path, "/wiki/")
				text := map[string]string{"rope": "Twisted hemp", "pitch": "Boiled resin", "sail": "Woven flax"}[topic]
				if text == "" {
					writePage(w, pages[1]+`<div class="entry">Diese Seite fehlt</div>`)
					return
				}
				writePage(w, fmt.Sprintf(pages[0], topic)+`<div class="entry">`+text+`</div>`)
			})
			s := teachReading(t, m, "/wiki/", "rope", "Twisted hemp", "pitch", "Boiled resin")
			require.Contains(t, string(askFor(t, s, "sail").Result), "Woven flax")
			require.Equal(t, replay.CodeNotFound, askFor(t, s, "kraken").Code)
		})
	}
}

func TestSubstitutesForNoMatchAreNoAnswer(t *testing.T) {
	var requests atomic.Int32
	m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
		found := map[string][]string{
			"rope": {"Hemp rope", "Wire rope"}, "pitch": {"Pine pitch", "Coal pitch"},
			"anchors": {"Iron anchor"}, "creme": {"Crème polish"}, "navigation": {"Sextant", "Compass"},
		}[r.FormValue("q")]
		notice := "Treffer"
		if n := requests.Add(1); found == nil {
			found, notice = []string{"Hemp rope", fmt.Sprint("Offer ", n)}, "Beliebt"
		}
		writePage(w, "<p>"+notice+"</p>"+listOf(found...))
	})
	s := teachReading(t, m, "/find?q=", "rope", "Hemp rope Wire rope", "pitch", "Pine pitch Coal pitch")
	require.Contains(t, string(askFor(t, s, "anchors").Result), "Iron anchor")
	require.Contains(t, string(askFor(t, s, "creme").Result), "Crème polish")
	require.EqualValues(t, 4, requests.Load(), "rows that hold the word need no second request")
	require.Contains(t, string(askFor(t, s, "navigation").Result), "Sextant", "the site matched what it does not show")
	require.Equal(t, replay.CodeNoMatch, askFor(t, s, "kraken").Code)

	before := requests.Load()
	require.Equal(t, replay.CodeNoMatch, run(t, s, "q", "kraken").Code)
	require.Equal(t, before+1, requests.Load(), "a runner sends no word of its own unless it may")
}

type savedCookie string

func (c savedCookie) Secret(_, name string) (string, bool, error) {
	return string(c), name == "cookie", nil
}

func TestAGuestsEmptyListIsNotNone(t *testing.T) {
	session := token()
	m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
		cookie, err := r.Cookie("session")
		signedIn := err == nil && cookie.Value == session
		bills := map[string][]map[string]string{"paid": {{"for": "Mooring"}}, "draft": {{"for": "Diesel"}}, "late": {{"for": "Crane"}}}
		switch found := bills[r.FormValue("q")]; {
		case r.URL.Path == "/api/who" && signedIn:
			writeJSON(w, map[string]string{"person": "Ines"})
		case r.URL.Path == "/api/who":
			writeJSON(w, map[string]any{"person": nil})
		case signedIn && found != nil:
			writeJSON(w, found)
		default:
			writeJSON(w, []string{})
		}
	})
	record := func(state, answer string) *browser {
		b := m.browse(t, answer, map[string]string{"q": state})
		b.header.Set("Cookie", "session="+session)
		return b.get("/api/who").get("/api/bills?q=" + state)
	}
	s := teach(t, "List my bills", record("paid", "Mooring"), record("draft", "Diesel"))
	ask := func(cookie, state string) replay.Result {
		runner := replay.Runner{Credentials: savedCookie("session=" + cookie)}
		return runner.Run(t.Context(), s, replay.Call{Inputs: map[string]string{"q": state}})
	}
	require.JSONEq(t, `[{"for":"Crane"}]`, string(ask(session, "late").Result))
	require.True(t, ask(session, "void").Empty, "a living session may have none")
	require.Equal(t, replay.CodeLoginRequired, ask("ended", "late").Code)
}

func TestAMenuInAnyLanguageShowsThatASessionLives(t *testing.T) {
	session := token()
	m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
		menu, rows := `<nav><a href="/eingang">Rein</a></nav>`, ""
		if cookie, err := r.Cookie("session"); err == nil && cookie.Value == session {
			menu = `<nav><a href="/ausgang">Raus</a></nav>`
			rows = map[string]string{"paid": listOf("Mooring", "Water"), "draft": listOf("Diesel", "Crane")}[r.FormValue("q")]
		}
		writePage(w, menu+`<form><input name=q value="`+html.EscapeString(r.FormValue("q"))+`"></form>`+rows)
	})
	record := func(state, answer string) *browser {
		b := m.browse(t, answer, map[string]string{"q": state})
		b.header.Set("Cookie", "session="+session)
		return b.get("/bills?q=" + state)
	}
	s := teach(t, "List my bills", record("paid", "Mooring Water"), record("draft", "Diesel Crane"))
	for cookie, want := range map[string]replay.Code{session: "", "ended": replay.CodeLoginRequired} {
		runner := replay.Runner{Credentials: savedCookie("session=" + cookie)}
		require.Equal(t, want, runner.Run(t.Context(), s, replay.Call{Inputs: map[string]string{"q": "late"}}).Code)
	}
}

func TestOneRecordingDoesNotFilterWhatAnIDChose(t *testing.T) {
	m := siteOf(t, func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, []map[string]string{{"n": "Notice", "kind": "all"}, {"n": "Hemp", "kind": "rope"}, {"n": "Wire", "kind": "rope"}})
	})
	b := m.browse(t, "Hemp Wire", map[string]string{"kind": "rope"}).get("/goods?group=4")
	_, err := learn.Learn([]trace.Recording{b.recording}, "List the goods of a kind")
	require.ErrorContains(t, err, "record the task again")
}

func TestCardsGiveNamedValues(t *testing.T) {
	m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
		card := func(id int, name, price, extra string) string {
			return fmt.Sprintf(`<article class="good"><h3><a href="../g/%d">%s</a></h3>%s<p>Größe: %d</p>
				<div><span>Lager</span><span>Halle %d</span></div><b class="cost">%s</b></article>`, id, name, extra, id*10, id, price)
		}
		q := r.FormValue("q")
		cards := card(1, "Long <mark>"+q+"</mark>", "1.250,50 €", `<p>Farbe: rot</p>`) + card(2, "Short "+q, "3,00 €", "")
		if q == "sail" {
			cards = card(3, "Storm: a sail", "7,25 €", `<p>Hinweis: neu</p>`)
		}
		writePage(w, `<section>`+cards+`</section>`)
	})
	s := teachReading(t, m, "/shop/find?q=", "rope", "Long rope Short rope", "pitch", "Long pitch Short pitch")
	require.JSONEq(t, `[{"title":"Storm: a sail","url":"`+m.URL+`/g/3","größe":30,"lager":"Halle 3","price":"7,25 €","price_amount":7.25}]`,
		namedValues(t, askFor(t, s, "sail")))
	require.Contains(t, namedValues(t, askFor(t, s, "oar")), `"farbe":"rot","größe":10,"lager":"Halle 1","price":"1.250,50 €","price_amount":1250.50`)
	require.Contains(t, sharing.ShapeOf(s).Skill().ResultFields(), "größe")

	parts := s.Outcome.Parts
	for name, bad := range map[string]skill.Part{
		"a second name for one value": {Name: "again", Label: "Größe"},
		"a name that is taken":        {Name: "text", At: "p"},
		"a place past the last":       {Name: "fourth", At: "p", Nth: 4, Of: 3},
	} {
		s.Outcome.Parts = append(slices.Clone(parts), bad)
		require.Error(t, s.Validate(), name)
	}

	s.Outcome.Parts, s.Outcome.Fields = nil, nil
	require.JSONEq(t, `[{}]`, namedValues(t, askFor(t, s, "sail")), "a stored list gives what it gave")
}

func TestADetailPageGivesNamedValues(t *testing.T) {
	for name, facts := range map[string]string{
		"dl":       `<dl><dt>Maker<dd>%s<dt>Stock no.<dd>%s</dl>`,
		"table":    `<table class="facts"><tr><th>Maker<td>%s<tr><th>Stock no.<td>%s</table>`,
		"lines":    `<p><b>Maker:</b> %s<br><b>Stock no.:</b> %s</p>`,
		"itemprop": `<p><span itemprop="maker">%s</span></p><p>Number <span itemprop="stock-no">%s</span></p>`,
	} {
		t.Run(name, func(t *testing.T) {
			m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
				good := map[string][2]string{"/g/rope": {"Holm", "A71"}, "/g/pitch": {"Vik", "B82"}, "/g/sail": {"Ness", "C93"}}[r.URL.Path]
				writePage(w, `<div class="good">`+fmt.Sprintf(facts, good[0], good[1])+`</div>`)
			})
			named := namedValues(t, askFor(t, teachReading(t, m, "/g/", "rope", "Holm A71", "pitch", "Vik B82"), "sail"))
			require.Contains(t, named, `"maker":"Ness","stock_no":"C93"`)
		})
	}
}

func TestLabelsOfASignedInPageStayHere(t *testing.T) {
	session := token()
	m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
		q := html.EscapeString(r.FormValue("q"))
		row := `<div class="trip"><h3>To ` + q + `</h3><dl><dt>Wilhelmina<dd>owes ` + q + `</dl></div>`
		writePage(w, `<a href="/logout">Out</a><section>`+row+row+`</section>`)
	})
	record := func(town string) *browser {
		b := m.browse(t, "To "+town+" owes "+town, map[string]string{"q": town})
		b.header.Set("Cookie", "session="+session)
		return b.get("/trips?q=" + town)
	}
	s := teach(t, "List my trips", record("Bergen"), record("Tromso"))
	require.Contains(t, s.ResultFields(), "wilhelmina")
	files, err := export.Files(sharing.ShapeOf(s))
	require.NoError(t, err)
	for name, text := range files {
		require.NotContains(t, strings.ToLower(string(text)), "wilhelmina", name)
	}
	require.Contains(t, sharing.ShapeOf(s).Skill().ResultFields(), "title")
}

func TestAnInputMayHaveAnyPlainName(t *testing.T) {
	m := siteOf(t, func(w http.ResponseWriter, r *http.Request) {
		writeJSON(w, map[string]string{"label": "for" + r.FormValue("n") + r.FormValue("s")})
	})
	record := func(name, size string) *browser {
		return m.browse(t, "for"+name+size, map[string]string{"first name": name, "größe": size}).get("/label?n=" + name + "&s=" + size)
	}
	s := teach(t, "Show a label", record("Ines", "large"), record("Olav", "small"))
	result := (&keyring{}).run(t, s, map[string]string{"first name": "Kari", "größe": "tiny"})
	require.JSONEq(t, `{"label":"forKaritiny"}`, string(result.Result))
	require.Contains(t, export.Usage(s), `--input "first name=FIRST NAME" --input größe=`)
	for _, bad := range []string{"a=b", "a|b", "a}", " a", "a  b", "a\nb", `a"`, "$(a)"} {
		s.Inputs = append(s.Inputs[:2], skill.Input{Name: bad, Type: skill.TypeString})
		require.Error(t, s.Validate(), bad)
	}
}
