package learn_test

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// A wire is a site that keeps the requests that reach it, as they were spelt.
type wire struct {
	*httptest.Server
	mu   sync.Mutex
	seen []wired
}

type wired struct {
	target, body string
	header       http.Header
}

func newWire(t *testing.T, handle http.HandlerFunc) *wire {
	w := &wire{}
	w.Server = httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		defer w.mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		w.seen = append(w.seen, wired{r.RequestURI, string(body), r.Header})
		handle(out, r)
	}))
	t.Cleanup(w.Close)
	return w
}

// take returns the requests since it was last called.
func (w *wire) take() []wired {
	w.mu.Lock()
	defer w.mu.Unlock()
	seen := w.seen
	w.seen = nil
	return seen
}

func (w *wire) last() wired {
	seen := w.take()
	return seen[len(seen)-1]
}

// A wireTab records requests exactly as the test spells them.
type wireTab struct {
	t         *testing.T
	at        string
	recording trace.Recording
}

func openTab(t *testing.T, page, answer string, inputs ...string) *wireTab {
	tab := &wireTab{t: t, recording: trace.Recording{Answer: answer, Inputs: map[string]string{}}}
	for i := 0; i < len(inputs); i += 2 {
		tab.recording.Inputs[inputs[i]] = inputs[i+1]
	}
	tab.send("document", page, "")
	tab.at = page
	return tab
}

// send posts body if there is one. headers are names and values in turn.
func (tab *wireTab) send(kind, address, body string, headers ...string) {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
		headers = append([]string{"Content-Type", "application/x-www-form-urlencoded"}, headers...)
	}
	r, err := http.NewRequestWithContext(tab.t.Context(), method, address, strings.NewReader(body))
	require.NoError(tab.t, err)
	if tab.at != "" {
		r.Header.Set("Referer", tab.at)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	recorder := &browser{}
	response, err := recorder.RoundTrip(r)
	require.NoError(tab.t, err)
	require.NoError(tab.t, response.Body.Close())
	x := recorder.recording.Exchanges[0]
	x.Kind = kind
	tab.recording.Exchanges = append(tab.recording.Exchanges, x)
}

func learnTabs(t *testing.T, intent string, tabs ...*wireTab) *skill.Skill {
	t.Helper()
	var browsers []*browser
	for _, tab := range tabs {
		browsers = append(browsers, &browser{recording: tab.recording})
	}
	return teach(t, intent, browsers...)
}

// lockers answers everything but its top page with the same locker, so a test can look only at what was sent.
func lockers(pageType, markup string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			w.Header().Set("Content-Type", pageType)
			fmt.Fprint(w, markup)
			return
		}
		writeJSON(w, map[string]string{"place": "Locker 4471"})
	}
}

func TestRequestsAreSpeltAsThePageSpeltThem(t *testing.T) {
	const html, form = "text/html; charset=", `<form action="/find"><input name="q"></form>`
	for name, c := range map[string]struct {
		pageType, markup, kind string
		// recorded are two inputs, each with its query.
		recorded    [4]string
		input, want string
	}{
		"Latin-1 with ASCII examples": {html + "ISO-8859-1", form, "document",
			[4]string{"rope", "q=rope", "tar", "q=tar"}, "grün 5€", "q=gr%FCn+5%80"},
		"a character that the charset lacks": {html + "ISO-8859-1", form, "document",
			[4]string{"bür", "q=b%FCr", "木材", "q=%26%2326408%3B%26%2326448%3B"}, "é縄", "q=%E9%26%2332260%3B"},
		"Shift_JIS in a meta tag": {"text/html", `<meta charset="Shift_JIS">` + form, "document",
			[4]string{"東京", "q=%93%8C%8B%9E", "大阪", "q=%91%E5%8D%E3"}, "表", "q=%95%5C"},
		"accept-charset": {html + "utf-8", `<form action="/find" accept-charset="gb2312"></form>`, "document",
			[4]string{"rope", "q=rope", "tar", "q=tar"}, "中", "q=%D6%D0"},
		"a UTF-8 form on a Latin-1 page": {html + "latin1", `<form action="/find" accept-charset="UTF-8"></form>`, "document",
			[4]string{"rope", "q=rope", "tar", "q=tar"}, "ü a", "q=%C3%BC+a"},
		"a script on a Latin-1 page": {html + "latin1", form, "fetch",
			[4]string{"rope", "q=rope", "tar", "q=tar"}, "ü a+b", "q=%C3%BC%20a%2Bb"},
		"a script that sends plus": {html + "utf-8", form, "fetch",
			[4]string{"rope", "q=rope", "pine tar", "q=pine+tar"}, "a b", "q=a+b"},
		"bare keys and the page's own punctuation": {html + "utf-8", form, "fetch",
			[4]string{"rope", "all&e=&f[is]=a,b&q=rope", "tar", "all&e=&f[is]=a,b&q=tar"}, "x,[y]&z",
			"all&e=&f[is]=a,b&q=x%2C%5By%5D%26z"},
		"commas in what was typed": {html + "utf-8", form, "fetch",
			[4]string{"rope,oar", "q=rope,oar", "tar", "q=tar"}, "x,y", "q=x,y"},
	} {
		for _, posts := range []bool{false, true} {
			if posts && c.kind == "fetch" {
				continue
			}
			t.Run(fmt.Sprint(name, " ", posts), func(t *testing.T) {
				site := newWire(t, lockers(c.pageType, c.markup))
				record := func(input, pairs string) *wireTab {
					tab := openTab(t, site.URL+"/", "Locker 4471", "word", input)
					if posts {
						tab.send(c.kind, site.URL+"/find", pairs)
					} else {
						tab.send(c.kind, site.URL+"/find?"+pairs, "")
					}
					return tab
				}
				s := learnTabs(t, "Search the lockers", record(c.recorded[0], c.recorded[1]), record(c.recorded[2], c.recorded[3]))
				run(t, s, "word", c.input)
				sent := site.last()
				_, query, _ := strings.Cut(sent.target, "?")
				require.Equal(t, c.want, query+sent.body)
			})
		}
	}
}

func TestAPathKeepsThePunctuationThatThePageLeftAlone(t *testing.T) {
	site := newWire(t, lockers("text/html", "<input>"))
	tab := openTab(t, site.URL+"/", "Locker 4471", "word", "rope")
	tab.send("fetch", site.URL+"/shelves/*/rope!/%28all%29", "")
	run(t, learnTabs(t, "Search the lockers", tab), "word", "tar")
	require.Equal(t, "/shelves/*/tar!/%28all%29", site.last().target)
}

func TestDatesAndAmountsAreRespelt(t *testing.T) {
	const refused = ""
	for name, c := range map[string]struct {
		recorded []string
		// tries holds the query for each input.
		tries map[string]string
	}{
		"day first": {[]string{"23/03/2027", "on=2027-03-23", "18/11/2027", "on=2027-11-18"},
			map[string]string{"04/07/2028": "on=2028-07-04", "2027-01-02": "on=2027-01-02", "07/23/2027": refused, "31/02/2027": refused}},
		"month first, shown by what was sent": {[]string{"03/04/2027", "on=2027-03-04T00:00:00Z"},
			map[string]string{"04/07/2028": "on=2028-04-07T00:00:00Z"}},
		"order left open": {[]string{"03/03/2027", "on=2027-03-03", "05/05/2027", "on=2027-05-05"},
			map[string]string{"04/07/2027": refused, "24/07/2027": "on=2027-07-24", "4 July 2027": "on=2027-07-04"}},
		"a month's name": {[]string{"4. März 2027", "on=04.03.2027", "18 November 2027", "on=18.11.2027"},
			map[string]string{"1 juillet 2027": "on=01.07.2027", "04/07/2027": refused}},
		"a timestamp": {[]string{"1970-01-13", "on=1036800000", "2001-09-10", "on=1000080000000"},
			map[string]string{"2000-01-01": "on=946684800000"}},
		"separate fields": {[]string{"2027-03-23", "page=3&t=23&m=3&j=2027", "2027-11-18", "page=3&t=18&m=11&j=2027"},
			map[string]string{"2028-07-04": "page=3&t=4&m=7&j=2028"}},
		"cents": {[]string{"1.234,50", "max=123450", "7,05", "max=705"},
			map[string]string{"0,07": "max=7", "12,5": "max=1250", "1,2345": refused, "1.234": refused}},
		"thousands shown": {[]string{"1.234", "max=1234.00", "7,05", "max=7.05"},
			map[string]string{"2.500": "max=2500.00"}},
		"cents from whole amounts": {[]string{"12", "max=1200", "35", "max=3500"},
			map[string]string{"12.5": "max=1250", "1,250": refused}},
	} {
		t.Run(name, func(t *testing.T) {
			site := newWire(t, lockers("text/html", "<input>"))
			var tabs []*wireTab
			for i := 0; i < len(c.recorded); i += 2 {
				tab := openTab(t, site.URL+"/", "Locker 4471", "when", c.recorded[i])
				tab.send("fetch", site.URL+"/find?"+c.recorded[i+1], "")
				tabs = append(tabs, tab)
			}
			s := learnTabs(t, "Search the lockers", tabs...)
			require.Regexp(t, "^An? (date|amount)", s.Inputs[0].Description)
			for input, want := range c.tries {
				site.take()
				result := run(t, s, "when", input)
				if want == refused {
					require.Equal(t, replay.CodeInvalidInput, result.Code, input)
					require.Empty(t, site.take())
				} else {
					require.Equal(t, "/find?"+want, site.last().target)
				}
			}
		})
	}
}

func TestADateSentInAnOpenOrderIsNotGuessed(t *testing.T) {
	site := newWire(t, lockers("text/html", "<input>"))
	for _, query := range []string{"on=05/05/2027", "a=5&b=5&c=2027"} {
		tab := openTab(t, site.URL+"/", "Locker 4471", "when", "2027-05-05")
		tab.send("fetch", site.URL+"/find?"+query, "")
		_, err := learn.Learn([]trace.Recording{tab.recording}, "Search the lockers")
		require.Error(t, err, query)
	}
}

func TestRefererAndLanguageHoldNothingPrivate(t *testing.T) {
	site := newWire(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/find" {
			writePage(w, "<input>")
			return
		}
		writeJSON(w, map[string]string{"place": "Locker 4471"})
	})
	var ids []string
	for page, want := range map[string]string{"/lockers?member=imogen": "/lockers", "/members/imogen": "/"} {
		tab := openTab(t, site.URL+page, "Locker 4471", "word", "rope")
		tab.send("fetch", site.URL+"/api/find?q=rope", "", "Accept-Language", "de-CH,de;q=0.9,rm;q=0.8")
		s := learnTabs(t, "Search the lockers", tab)
		require.Empty(t, sharing.Unsettled(s))
		require.Equal(t, replay.Succeeded, run(t, s, "word", "tar").Status)
		sent := site.last().header
		require.Equal(t, site.URL+want, sent.Get("Referer"))
		require.Equal(t, "de-CH,de;q=0.9", sent.Get("Accept-Language"))
		ids = append(ids, s.ID)
	}
	require.Equal(t, ids[0], ids[1])
}

func TestAGuestsJSONCookieIsSentBack(t *testing.T) {
	const pair = `App[guest]={"id":"k7Qw21xZp0aa93Lm","n":"José"}`
	site := newWire(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			w.Header().Set("Set-Cookie", pair+"; Path=/")
		} else if r.Header.Get("Cookie") != pair {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		lockers("text/html", "<input>")(w, r)
	})
	tab := openTab(t, site.URL+"/", "Locker 4471", "word", "rope")
	tab.send("fetch", site.URL+"/find?q=rope", "", "Cookie", pair)
	s, keys := learnTabs(t, "Search the lockers", tab), &keyring{}
	require.Equal(t, replay.Succeeded, keys.run(t, s, map[string]string{"word": "tar"}).Status)
	site.take()
	require.Equal(t, replay.Succeeded, keys.run(t, s, map[string]string{"word": "oar"}).Status)
	require.Len(t, site.take(), 1, "the kept session has the cookie")
}

func TestATokenFromARefusalNeverRepeatsAWrite(t *testing.T) {
	for _, place := range []string{"header", "body", "cookie"} {
		t.Run(place, func(t *testing.T) {
			var issued, mood string
			var notes int
			site := newWire(t, func(w http.ResponseWriter, r *http.Request) {
				hasToken := issued != "" && (r.Header.Get("X-Once") == issued || r.Header.Get("Cookie") == "once="+issued)
				switch {
				case r.URL.Path == "/":
					writePage(w, "<input>")
				case mood == "crashes":
					notes++
					w.Header().Set("X-Once", token())
					w.WriteHeader(http.StatusInternalServerError)
				case mood == "lax", hasToken && mood != "refuses":
					notes, issued = notes+1, ""
					writeJSON(w, map[string]string{"place": "Locker 4471"})
				default:
					issued = token()
					w.Header().Set("Content-Type", "application/json")
					body := `{"message":"Try again"}`
					switch place {
					case "header":
						w.Header().Set("X-Once", issued)
					case "cookie":
						w.Header().Set("Set-Cookie", "once="+issued)
					default:
						body = `{"retry":{"with":"` + issued + `"}}`
					}
					w.WriteHeader(http.StatusConflict)
					fmt.Fprint(w, body)
				}
			})
			record := func(text string) *wireTab {
				tab := openTab(t, site.URL+"/", "Locker 4471", "text", text)
				tab.send("fetch", site.URL+"/notes", "text="+text)
				if site.take(); place == "cookie" {
					tab.send("fetch", site.URL+"/notes", "text="+text, "Cookie", "once="+issued)
				} else {
					tab.send("fetch", site.URL+"/notes", "text="+text, "X-Once", issued)
				}
				return tab
			}
			s := learnTabs(t, "Add a note", record("anchors"), record("bollards"))
			for _, want := range []struct {
				mood            string
				status          replay.Status
				requests, notes int
			}{
				{"", replay.Succeeded, 2, 1}, {"lax", replay.Succeeded, 1, 1},
				{"refuses", replay.Failed, 2, 0}, {"crashes", replay.OutcomeUnknown, 1, 1},
			} {
				mood, notes = want.mood, 0
				site.take()
				result := run(t, s, "text", "cleats")
				require.Equal(t, want.status, result.Status, result.Reason)
				require.Len(t, site.take(), want.requests, want.mood)
				require.Equal(t, want.notes, notes)
			}
		})
	}
}

func TestAHostedSearchIsLearnedWithItsPublicKey(t *testing.T) {
	for _, keyIn := range []string{"page", "script", "user's script", "script of a HAR", "user's script of a HAR"} {
		t.Run(keyIn, func(t *testing.T) {
			keyIn, isOfHAR := strings.CutSuffix(keyIn, " of a HAR")
			key := "k9" + rand.Text()
			service := newWire(t, func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get("X-Api-Key") != key {
					w.WriteHeader(http.StatusForbidden)
				}
				writeJSON(w, map[string]string{"place": "Locker " + map[string]string{"rope": "4471", "tar": "5582", "oar": "6693"}[r.FormValue("q")]})
			})
			tracker := newWire(t, func(w http.ResponseWriter, r *http.Request) { writeJSON(w, map[string]string{"q": r.FormValue("q")}) })
			site := newWire(t, func(w http.ResponseWriter, r *http.Request) {
				code := `connect({searchKey: "` + key + `"})`
				switch {
				case r.URL.Path == "/app.js":
					fmt.Fprint(w, code)
				case keyIn == "page":
					writePage(w, "<script>"+code+"</script>")
				default:
					writePage(w, `<script src="/app.js"></script>`)
				}
			})
			page := strings.Replace(site.URL, "127.0.0.1", "localhost", 1)
			record := func(word, answer string) *wireTab {
				tab := openTab(t, page+"/", answer, "word", word)
				if keyIn == "script" {
					tab.send("script", page+"/app.js", "")
				} else if keyIn != "page" {
					tab.send("script", page+"/app.js", "", "Cookie", "session="+token())
				}
				if r := &tab.recording; isOfHAR {
					r.Exchanges, r.Scripts = r.Exchanges[:1:1], r.Exchanges[1:]
				}
				tab.send("fetch", tracker.URL+"/searched?q="+word, "")
				tab.send("fetch", service.URL+"/find?q="+url.QueryEscape(word), "", "X-Api-Key", key)
				return tab
			}
			s := learnTabs(t, "Search the lockers", record("rope", "Locker 4471"), record("tar", "Locker 5582"))
			require.Equal(t, strings.TrimPrefix(page, "http://"), s.Site)
			require.NotContains(t, s.Origins(), tracker.URL)
			shape, err := sharing.ShapeOf(s).Marshal()
			require.NoError(t, err)
			require.Equal(t, keyIn == "script", strings.Contains(string(shape), key))
			require.Equal(t, keyIn == "user's script", s.NeedsLogin())
			if !s.NeedsLogin() {
				require.Contains(t, string(run(t, s, "word", "oar").Result), "Locker 6693")
			}
		})
	}
}
