package learn_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

func nameAsked(r *http.Request) string { return r.FormValue("q") }

// teachShown is store.teach for an answer of several values, which shown gives with the ware's placeholders.
func teachShown(t *testing.T, site store, recordings int, shown string, perform func(*browser, ware)) *skill.Skill {
	t.Helper()
	var browsers []*browser
	for _, w := range wares[:recordings] {
		b := site.visit(t, w.name, w.fill(shown))
		perform(b, w)
		browsers = append(browsers, b)
	}
	return teach(t, "Show a shelf", browsers...)
}

func TestAPersistedQueryWorksAfterTheServerHasForgottenIt(t *testing.T) {
	t.Parallel()
	const document = `query Ware($name: String!) { ware(name: $name) { shelf } }`
	extensions := fmt.Sprintf(`{"persistedQuery":{"version":1,"sha256Hash":"%x"}}`, sha256.Sum256([]byte(document)))
	for _, hashedBy := range []string{http.MethodGet, http.MethodPost} {
		fromOneAndTwo(t, hashedBy, func(t *testing.T, recordings int) {
			site := newStore(t)
			var isCached atomic.Bool
			site.HandleFunc("/graphql", func(w http.ResponseWriter, r *http.Request) {
				sent := wholeRequest(r)
				if strings.Contains(sent, document) {
					isCached.Store(true)
				}
				for _, item := range wares {
					if isCached.Load() && strings.Contains(sent, item.name) {
						answer(w, item.fill(`{"data":{"ware":{"shelf":"SHELF"}}}`))
						return
					}
				}
				answer(w, `{"errors":[{"message":"PersistedQueryNotFound"}]}`)
			})
			s := site.teach(t, recordings, func(b *browser, w ware) {
				variables := w.fill(`{"name":"NAME"}`)
				members := `"operationName":"Ware","variables":` + variables + `,"extensions":` + extensions
				if hashedBy == http.MethodGet {
					b.get("/graphql?" + url.Values{"operationName": {"Ware"}, "variables": {variables}, "extensions": {extensions}}.Encode())
				} else {
					b.post("/graphql", asJSON, "{"+members+"}")
				}
				if !isCached.Load() {
					b.post("/graphql", asJSON, "{"+members+`,"query":"`+document+`"}`)
				}
			})
			isCached.Store(false)
			require.Len(t, s.Steps, 1)
			requireUnseenShelf(t, s)
		})
	}
}

func TestAnInputInCapitalsLosesItsSpacesOnlyInAnEnum(t *testing.T) {
	t.Parallel()
	for declared, want := range map[string]string{"Kind": "PINE_TAR", "String": "PINE TAR"} {
		fromOneAndTwo(t, declared, func(t *testing.T, recordings int) {
			site := newStore(t)
			shelves := map[string]string{"ROPE": wares[0].shelf, "CANVAS": wares[1].shelf, want: "west74"}
			site.HandleFunc("/graphql", func(w http.ResponseWriter, r *http.Request) {
				var sent struct{ Variables struct{ Kind string } }
				_ = json.NewDecoder(r.Body).Decode(&sent)
				answer(w, `{"data":{"shelf":"`+shelves[sent.Variables.Kind]+`"}}`)
			})
			s := site.teach(t, recordings, func(b *browser, w ware) {
				b.post("/graphql", asJSON, `{"query":"query Shelf($kind: `+declared+`!) { shelf(kind: $kind) }",`+
					`"variables":{"kind":"`+strings.ToUpper(w.name)+`"}}`)
			})
			require.Contains(t, string(run(t, s, "name", "Pine tar").Result), "west74")
		})
	}
}

func TestAHitIsOpenedAtTheAddressOfItsData(t *testing.T) {
	t.Parallel()
	for _, address := range []string{"/wares/40NUMBER.data", "/wares/lot-NAME.json"} {
		fromOneAndTwo(t, address, func(t *testing.T, recordings int) {
			site := newStore(t)
			site.serveWare("/search", "all NAME", `{"hits":[{"id":40NUMBER,"slug":"lot-NAME"},{"id":4099,"slug":"other"}]}`, nameAsked)
			site.serveWare("/wares/", address, `{"shelf":"SHELF"}`, wholeRequest)
			requireUnseenShelf(t, site.teach(t, recordings, func(b *browser, w ware) { b.get("/search?q=all+" + w.name).get(w.fill(address)) }))
		})
	}
}

func TestACardIsPickedByItsHeadingAmongLongerOnes(t *testing.T) {
	t.Parallel()
	fromOneAndTwo(t, "cards", func(t *testing.T, recordings int) {
		site := newStore(t)
		site.serve("/list", `<div class="grid">«<a class="block" href="/wares/e9NUMBER0"><div><h2>NAME oil</h2><p>£4</p></div></a>`+
			`<a class="block" href="/wares/e9NUMBER1"><div><h2>NAME</h2><p>£3</p></div></a>»</div>`)
		site.serveWare("/wares/", "/wares/e9NUMBER1", `{"shelf":"SHELF"}`, wholeRequest)
		requireUnseenShelf(t, site.teach(t, recordings, func(b *browser, w ware) { b.get("/list").get(w.fill("/wares/e9NUMBER1")) }))
	})
}

func TestAnIslandIsAskedForWithTheParametersThatItsPagePreloads(t *testing.T) {
	t.Parallel()
	fromOneAndTwo(t, "Astro", func(t *testing.T, recordings int) {
		site := newStore(t)
		site.HandleFunc("/ware", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", asHTML)
			for _, item := range wares {
				if item.name == nameAsked(r) {
					fmt.Fprint(w, item.fill(`<head><link rel=preload href="/_server-islands/Basket?p=1">`+
						`<link rel=preload href="/_server-islands/Shelf?p=UUID"></head><p>Looking`))
				}
			}
		})
		site.serveWare("/_server-islands/Shelf", "UUID", `<p class="shelf">SHELF</p>`, func(r *http.Request) string { return r.FormValue("p") })
		requireUnseenShelf(t, site.teach(t, recordings, func(b *browser, w ware) { b.get("/ware?q=" + w.name).get("/_server-islands/Shelf?p=" + w.id) }))
	})
}

func TestASelectorOfTheFirstReleaseStillFindsWhatIsInLooseRows(t *testing.T) {
	t.Parallel()
	rows := extract.NewDoc(&url.URL{}, http.StatusOK, http.Header{"Content-Type": {asHTML}}, []byte(`<tr><td><a href="/7">Rope</a></td></tr>`))
	require.Len(t, rows.Rows(skill.Selector{In: skill.HTML, Rows: "body > a"}), 1)
	require.Len(t, rows.Rows(skill.Selector{In: skill.HTML, Rows: "tr > td"}), 1)
}

func TestTheOpenedRecordIsToldFromThoseThatThePageFetchedAhead(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	site.serveWare("/search", "NAME", `[{"id":"40NUMBER"}]`, nameAsked)
	site.serveWare("/wares/", "/wares/40NUMBER.json", `{"shelf":"SHELF"}`, wholeRequest)
	requireUnseenShelf(t, site.teach(t, 2, func(b *browser, w ware) {
		for _, ahead := range wares {
			b.get(ahead.fill("/wares/40NUMBER.json"))
		}
		b.get("/search?q=" + w.name).get(w.fill("/wares/40NUMBER.json"))
	}))
}

func TestAPlaceholderThatWasFetchedAheadIsNoPendingJob(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	site.serveWare("/ware", "NAME", `<p id="shelf">SHELF</p>`, nameAsked)
	s := site.teach(t, 2, func(b *browser, w ware) {
		b.header.Set("Rsc", "1")
		b.get("/ware?_rsc=a&q=" + w.name).get("/ware?_rsc=b&q=" + w.name)
		ahead := &b.recording.Exchanges[0]
		ahead.RequestHeader.Set("Next-Router-Prefetch", "1")
		ahead.ResponseBody = []byte(`<p class="spinner">Loading</p>`)
	})
	require.Nil(t, s.Steps[0].Poll)
	requireUnseenShelf(t, s)
}

func TestARemoteFunctionIsCalledWithTheIDThatAnotherGave(t *testing.T) {
	t.Parallel()
	fromOneAndTwo(t, "SvelteKit", func(t *testing.T, recordings int) {
		site := newStore(t)
		payload := func(argument string) string {
			return "?payload=" + base64.RawURLEncoding.EncodeToString([]byte(`["`+argument+`"]`))
		}
		argument := func(r *http.Request) string {
			plain, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(r.FormValue("payload"), "="))
			return string(plain)
		}
		site.serveWare("/remote/search", `["NAME"]`, `{"type":"result","data":"[{\"_\":1},[2],{\"id\":3},\"w40NUMBER\"]"}`, argument)
		site.serveWare("/remote/ware", `["w40NUMBER"]`, `{"type":"result","result":"[{\"shelf\":1},\"SHELF\"]"}`, argument)
		s := site.teach(t, recordings, func(b *browser, w ware) {
			b.get("/remote/search" + payload(w.name)).get("/remote/ware" + payload(w.fill("w40NUMBER")))
		})
		require.JSONEq(t, `{"shelf":"east63"}`, string(requireUnseenShelf(t, s).Result))
	})
}

func TestAHitIsTakenFromTheSearchAlthoughTheTopPageListedIt(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	site.serve("/top", `<script id="__NEXT_DATA__" type="application/json">{"buildId":"T-RDDVty8Z-T3uws69u2c"}</script>`+
		`<ul><li><a href="/wares/4017">rope</a><li><a href="/wares/4023">canvas</a></ul>`)
	const data = "/_next/data/T-RDDVty8Z-T3uws69u2c"
	site.serveWare(data+"/search.json", "NAME", `[{"id":"40NUMBER","title":"NAME"}]`, nameAsked)
	site.serveWare(data+"/wares/", data+"/wares/40NUMBER.json?id=40NUMBER", `{"shelf":"SHELF"}`, wholeRequest)
	requireUnseenShelf(t, site.teach(t, 2, func(b *browser, w ware) {
		b.get("/top").get(data + "/search.json?q=" + w.name).get(w.fill(data + "/wares/40NUMBER.json?id=40NUMBER"))
	}))
}

func TestWhatAFrameworkSaysOfAGuestsPageIsShared(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	site.serve("/top", `<input name="word"><div id="found-rows"></div>`)
	site.serve("/_dash-dependencies", `[{"output":"found.children","inputs":[{"id":"word","property":"value"}]}]`)
	site.serveWare("/find", "NAME", `{"shelf":"SHELF"}`, nameAsked)
	s := site.teach(t, 2, func(b *browser, w ware) {
		b.get("/top").get("/_dash-dependencies")
		b.header = http.Header{"Hx-Target": {"found-rows"}, "Hx-Trigger-Name": {"word"}, "Hx-Current-Url": {site.url + "/top"}, "X-Csrftoken": {"undefined"}}
		b.post("/find?q="+w.name, asJSON, `{"output":"found.children","changedPropIds":["word.value"]}`)
	})
	require.Empty(t, sharing.Unsettled(s))
}

func TestATablesHeadersDoNotMakeTheUnfilteredPageTheAnswer(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	site.serve("/list", `<table><thead><tr><th>Storage place<th>Lot number</thead>«<tr><td>SHELF<td>L40NUMBER»</table>`)
	site.serveWare("/list.data", "NAME", `[{"shelf":"SHELF","lot":"L40NUMBER"}]`, nameAsked)
	requireUnseenShelf(t, teachShown(t, site, 1, "Storage place Lot number SHELF L40NUMBER", func(b *browser, w ware) {
		b.get("/list").get("/list.data?q=" + w.name)
	}))
}

func TestAShortWordInAHeaderIsNoSecret(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	site.serveWare("/find", "app NAME", `{"shelf":"SHELF"}`, func(r *http.Request) string {
		return r.Header.Get("X-Gradio-User") + " " + nameAsked(r)
	})
	requireUnseenShelf(t, site.teach(t, 1, func(b *browser, w ware) {
		b.header.Set("X-Gradio-User", "app")
		b.get("/find?q=" + w.name)
	}))
}

func TestARecordIsTakenFromItsDataWhereThePageRunsItsValuesTogether(t *testing.T) {
	t.Parallel()
	const page = `<article><h1>Lot L40NUMBER</h1><p>Kept by Ines Falk · on shelf SHELF</p></article>`
	for name, c := range map[string]struct{ data, want string }{
		"Next.js": {
			`<script id="__NEXT_DATA__" type="application/json">{"props":{"ware":{"lot":"L40NUMBER","keeper":"Ines Falk","shelf":"SHELF"}}}</script>`,
			`{"lot":"L4038","keeper":"Ines Falk","shelf":"east63"}`,
		},
		"Nuxt": {
			`<script id="__NUXT_DATA__" type="application/json">[["ShallowReactive",1],{"data":2},{"$f9wNKRMs4GNneUxBhjMlahDUKIM9bNUMBER":3},` +
				`{"lot":4,"keeper":5,"shelf":6},"L40NUMBER","Ines Falk","SHELF"]</script>`,
			`[{"lot":"L4038","keeper":"Ines Falk","shelf":"east63"}]`,
		},
		"data of every record": {data: `<script id="all" type="application/json">{"wares":[«{"lot":"L40NUMBER","keeper":"Ines Falk","shelf":"SHELF"},»{}]}</script>`},
	} {
		fromOneAndTwo(t, name, func(t *testing.T, recordings int) {
			site := newStore(t)
			site.serveWare("/ware", "NAME", page+forEachWare(c.data, ""), nameAsked)
			s := teachShown(t, site, recordings, "Lot L40NUMBER Kept by Ines Falk · on shelf SHELF", func(b *browser, w ware) { b.get("/ware?q=" + w.name) })
			// One recording cannot show that "Kept by" is no value, which the data would lose.
			if result := requireUnseenShelf(t, s); c.want != "" && recordings > 1 {
				require.JSONEq(t, c.want, string(result.Result))
			}
			shape, err := sharing.ShapeOf(s).Marshal()
			require.NoError(t, err)
			require.NotContains(t, string(shape), "Falk", "a value that both records had is no label")
		})
	}
}

// component writes one of Dash's HTML components.
func component(kind string, children ...string) string {
	return `{"type":"` + kind + `","namespace":"dash_html_components","props":{"children":[` + strings.Join(children, ",") + `]}}`
}

func TestAPieceOfAPageGivesFields(t *testing.T) {
	t.Parallel()
	dashTable := component("Table",
		component("Tr", component("Th", `"Lot"`), component("Th", `"Shelf"`)),
		component("Tr", component("Td", `"<L40NUMBER>"`), component("Td", `"SHELF"`)))
	for name, c := range map[string]struct{ path, media, body, want string }{
		"rows":  {"/find", asHTML, `<tr><td>L40NUMBER</td><td>SHELF</td></tr>`, `"column_2":"east63"`},
		"label": {"/find", asHTML, `<div id="ware"><div><label>Lot</label>: L40NUMBER</div><div><label>Shelf</label>: SHELF</div></div>`, `"shelf":"east63"`},
		"Turbo Stream": {
			"/find", "text/vnd.turbo-stream.html",
			`<turbo-stream action="update" target="rows"><template><tr><td>L40NUMBER</td><td>SHELF</td></tr></template></turbo-stream>`, `"column_2":"east63"`,
		},
		"Dash's components": {"/_dash-update-component", asJSON, `{"response":{"found":{"children":` + dashTable + `}}}`, `"Shelf":"east63"`},
		"Dash's data": {
			"/_dash-update-component", asJSON,
			`{"response":{"found":{"children":{"type":"DataTable","props":{"data":[{"lot":"L40NUMBER","shelf":"SHELF"}]}}}}}`, `"shelf":"east63"`,
		},
	} {
		fromOneAndTwo(t, name, func(t *testing.T, recordings int) {
			site := newStore(t)
			site.HandleFunc(c.path, func(w http.ResponseWriter, r *http.Request) {
				sent, _ := io.ReadAll(r.Body)
				w.Header().Set("Content-Type", c.media)
				for _, item := range wares {
					if strings.Contains(string(sent), item.name) {
						fmt.Fprint(w, item.fill(c.body))
					}
				}
			})
			s := teachShown(t, site, recordings, "L40NUMBER SHELF", func(b *browser, w ware) { b.post(c.path, asJSON, w.fill(`{"value":"NAME"}`)) })
			require.Contains(t, string(requireUnseenShelf(t, s).Result), c.want)
			require.Equal(t, replay.Failed, run(t, s, "name", "oakum").Status)
			if name != "Dash's data" {
				require.Equal(t, skill.NewestFormat, s.NeededFormat(), "the first release cannot read it")
			}
		})
	}
}

func TestADashCallbackIsJudgedByItsControl(t *testing.T) {
	t.Parallel()
	for control, want := range map[string]effects.Effect{
		"river": effects.Reads, "submit-button": effects.Reads, "delete-btn": effects.Writes, "save_row": effects.Writes,
	} {
		step := skill.Step{
			Method: http.MethodPost, Origin: "https://river.example", Path: "/_dash-update-component",
			Body: &skill.Body{Kind: skill.JSON, Text: `{"output":"rows.data","changedPropIds":["` + control + `.n_clicks"]}`},
		}
		require.Equal(t, want, effects.OfRecordedStep(step, nil, true).Effect, control)
		require.NotEqual(t, effects.Reads, effects.OfStep(step).Effect, "only its teacher can say that it reads")
	}
}
