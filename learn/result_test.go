package learn_test

import (
	"html"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

func TestAPagesOwnFilterIsReproducedInEachFormat(t *testing.T) {
	t.Parallel()
	for name, list := range map[string]string{
		"JSON":           `{"rows":[«{"title":"NAME","shelf":"SHELF"}»]}`,
		"keyed by id":    `{«"UUID":{"title":"NAME","shelf":"SHELF"}»}`,
		"keyed by name":  `{"rows":{«"NAME":{"shelf":"SHELF"}»}}`,
		"XML":            `<?xml version="1.0"?><all>«<ware><title>NAME</title><shelf>SHELF</shelf></ware>»</all>`,
		"table":          `<table class="stock"><tr><th>title<th>shelf«<tr><td>NAME<td>SHELF»</table>`,
		"cards":          `<div>«<div class="card"><h3>NAME</h3><span>SHELF</span></div>»</div>`,
		"JSON in a page": `<script id=state type="application/json">{"rows":[«{"title":"NAME","shelf":"SHELF"},»{}]}</script>`,
	} {
		fromOneAndTwo(t, name, func(t *testing.T, recordings int) {
			site := newStore(t)
			site.serve("/list", list)
			s := site.teach(t, recordings, func(b *browser, _ ware) { b.get("/list") })
			requireUnseenShelf(t, s)
			require.True(t, run(t, s, "name", "oakum").Empty)

			_, err := learn.Learn([]trace.Recording{site.visit(t, "sunny", wares[0].shelf).get("/list").recording}, "Show a shelf")
			require.ErrorContains(t, err, string(refusal.CodeInputUnused))
		})
	}
}

func TestAPageIsReadAsItsMostStructuredForm(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ page, want string }{
		"a table with groups and a pager": {
			`<table class="stock"><tr><th>title<span class="menu hidden">sort</span><th>shelf<tr><th colspan=2>Dry goods<tr><td>NAME<td>SHELF<tr><th colspan=2><table><tr><th>1 of 1</table></table>`,
			`[{"title":"pitch","shelf":"east63"}]`,
		},
		"a list": {`<ul class="hits"><li>SHELF</ul>`, `[{"text":"east63","links":[]}]`},
		"JSON that a script draws": {
			`<script id=state type="application/json">{"props":{"user":{"theme":"dark"},"ware":{"shelf":"SHELF"}}}</script>`, `{"shelf":"east63"}`,
		},
	} {
		fromOneAndTwo(t, name, func(t *testing.T, recordings int) {
			site := newStore(t)
			site.serveWare("/wares/", "/wares/NAME", c.page, wholeRequest)
			s := site.teach(t, recordings, func(b *browser, w ware) { b.get("/wares/" + w.name) })
			require.JSONEq(t, c.want, string(requireUnseenShelf(t, s).Result))
		})
	}
}

func TestAPageWithNoRowsIsReadWhole(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	site.HandleFunc("/wares/{name}", func(w http.ResponseWriter, r *http.Request) {
		for _, item := range wares {
			if item.name == r.PathValue("name") {
				_, _ = w.Write([]byte(item.fill(`<!doctype html><title>NAME</title>Kept on SHELF <a href="/map">Map</a>`)))
			}
		}
	})
	s := site.teach(t, 2, func(b *browser, w ware) { b.get("/wares/" + w.name) })
	require.JSONEq(t, `{"title":"pitch","text":"Kept on east63 Map","links":[{"text":"Map","url":"`+site.url+`/map"}]}`, string(requireUnseenShelf(t, s).Result))
}

func TestProseIsReturnedWholeThoughTheRecordingsHadOneParagraph(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	site.serve("/wares/pitch", `<div class="notes"><p>Kept on:</p><ul><li>east63</ul></div>`)
	site.serveWare("/wares/", "/wares/NAME", `<div class="notes"><p>SHELF</p></div>`, wholeRequest)
	requireUnseenShelf(t, site.teach(t, 2, func(b *browser, w ware) { b.get("/wares/" + w.name) }))
}

func TestAWriteThatLandsOnATableReturnsItsOwnRow(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	var added atomic.Value
	site.HandleFunc("POST /add", func(w http.ResponseWriter, r *http.Request) {
		added.Store(r.FormValue("title"))
		http.Redirect(w, r, "/list", http.StatusSeeOther)
	})
	site.HandleFunc("/list", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, `<table class="stock"><tr><th>title<tr><td>oakum<tr><td>`+html.EscapeString(added.Load().(string))+`</table>`)
	})
	add := func(name string) *browser { return site.visit(t, name, name).send("/add", "title="+name) }
	require.JSONEq(t, `[{"title":"pitch"}]`, string(run(t, teach(t, "Add a ware", add("rope"), add("canvas")), "name", "pitch").Result))
}

func TestPollsTelemetryAndThirdPartiesAreNoSteps(t *testing.T) {
	t.Parallel()
	fromOneAndTwo(t, "search", func(t *testing.T, recordings int) {
		site := newStore(t)
		site.serve("/{$}", `<div id=root></div>`)
		site.serve("/api/unread", `{"count":17}`)
		site.serve("/telemetry", `{}`)
		site.serveWare("/search", "/search?q=NAME", `{"shelf":"SHELF"}`, wholeRequest)
		s := site.teach(t, recordings, func(b *browser, w ware) {
			b.get("/").get("/api/unread").get("/search?q="+w.name).get("/api/unread").send("/telemetry", w.fill("q=NAME&saw=SHELF")).get("/api/unread")
			b.recording.Exchanges = append(b.recording.Exchanges, exchange(http.MethodGet, w.fill("https://ads.example/match?q=NAME"), "", w.fill(`{"shelf":"SHELF"}`)))
		})
		require.Len(t, s.Steps, 1)
		require.False(t, effects.MayWrite(s))
		requireUnseenShelf(t, s)
	})
}

func TestAJobThatIsStillRunningIsNotItsResult(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	var ready atomic.Bool
	site.HandleFunc("/report", func(w http.ResponseWriter, r *http.Request) {
		for _, item := range wares {
			if item.name == r.FormValue("q") {
				answer(w, item.fill(map[bool]string{false: `{"state":"running","shelf":""}`, true: `{"state":"done","shelf":"SHELF"}`}[ready.Swap(!ready.Load())]))
			}
		}
	})
	s := site.teach(t, 2, func(b *browser, w ware) { b.get("/report?q=" + w.name).get("/report?q=" + w.name) })
	require.NotNil(t, s.Steps[0].Poll)
	requireUnseenShelf(t, s)
}

func TestAnAnswerInBinaryMessagesIsRefused(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	site.serve("/", `<div id=root></div>`)
	var recordings []trace.Recording
	for _, w := range wares[:2] {
		r := site.visit(t, w.name, w.shelf).get("/").recording
		r.Exchanges = append(r.Exchanges, trace.Exchange{
			Kind: "websocket", Method: http.MethodGet, URL: strings.Replace(site.url, "http", "ws", 1), Status: http.StatusSwitchingProtocols,
			Frames: []trace.Frame{{Sent: true, Data: []byte(w.name)}, {Data: []byte("\xff" + w.shelf)}},
		})
		recordings = append(recordings, r)
	}
	_, err := learn.Learn(recordings, "Show a shelf")
	require.ErrorContains(t, err, string(refusal.CodeWebSocketAnswer))
}

// FuzzLearnAChain varies a list, and the request that follows from it, across two recordings.
func FuzzLearnAChain(f *testing.F) {
	f.Add(`{«"UUID":{"title":"NAME"}»}`, "/wares/NAME.UUID?n=NUMBER", `{"want":{"UUID":true}}`, `{"shelf":"SHELF"}`)
	f.Add(`<form><select name=k>«<option value=NUMBER>NAME»</select><textarea name=t></textarea></form>`, "/search", "k=NUMBER&t=", `<table><tr><th>a<tr><td>SHELF`)
	f.Add(`<script type="application/json">[«{"id":"UUID","t":"NAME"}»]</script>«<a href="/w/NUMBER">NAME</a>»`, "/w/NUMBER", "", `<div class=a><p>SHELF`)
	f.Fuzz(func(t *testing.T, list, path, body, shown string) {
		var recordings []trace.Recording
		for _, w := range wares[:2] {
			exchanges := []trace.Exchange{
				exchange(http.MethodGet, "https://shop.example/list", "", forEachWare(list, ",")),
				exchange(http.MethodPost, "https://shop.example/"+w.fill(path), w.fill(body), w.fill(shown)),
			}
			for _, x := range exchanges {
				x.RequestHeader.Set("Content-Type", "application/x-www-form-urlencoded")
				x.ResponseHeader.Set("Content-Type", "text/html")
			}
			recordings = append(recordings, trace.Recording{Exchanges: exchanges, Inputs: map[string]string{"name": w.name}, Answer: w.shelf})
		}
		skills, err := learn.Learn(recordings, "Show a shelf")
		if err != nil {
			require.ErrorAs(t, err, new(*refusal.Error))
			return
		}
		text, err := sharing.ShapeOf(skills[0]).Marshal()
		require.NoError(t, err)
		_, err = skill.Parse(text)
		require.NoError(t, err)
		if !strings.Contains(list+path+body+shown, wares[0].id[:8]) {
			require.NotContains(t, string(text), wares[0].id)
		}
	})
}

func TestAFormThatComesBackWithAComplaintIsNoSuccess(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	site.HandleFunc("/edit", func(w http.ResponseWriter, r *http.Request) {
		title := html.EscapeString(r.FormValue("title"))
		notice := map[string]string{"": "", "taken": `<p class="notice bad">Not saved</p>`}
		message, refused := notice[title]
		if !refused {
			message = `<p class="notice ok-message">Saved</p>`
		}
		answer(w, `<div class="editor"><h2>Ware `+title+`</h2>`+message+`<form><input name=title value="`+title+`"></form></div>`)
	})
	save := func(name string) *browser {
		return site.visit(t, name, "Ware "+name+" Saved").get("/edit").send("/edit", "title="+name)
	}
	s := teach(t, "Add a ware", save("rope"), save("canvas"))
	require.Equal(t, replay.Succeeded, run(t, s, "name", "pitch").Status)
	require.Equal(t, replay.OutcomeUnknown, run(t, s, "name", "taken").Status)
}

func TestOneRecordingSeesPastTheLabelsThatAScriptAdded(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	site.serveWare("/search", "/search?q=NAME", `{"shelf":"SHELF"}`, wholeRequest)
	site.serve("/{$}", `<p hidden>Kept on</p><button>Edit</button><button>Delete</button>`)
	shown := "Kept on north41, counted a few seconds ago " + site.url + " Edit Delete"
	requireUnseenShelf(t, teach(t, "Show a shelf", site.visit(t, "rope", shown).get("/").get("/search?q=rope")))
}
