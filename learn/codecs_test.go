package learn_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/encoded"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

const (
	asJSON   = "application/json"
	asFlight = "text/x-component"
	asHTML   = "text/html"
)

func TestAnAnswerIsFoundThroughItsCodecAndAnErrorThereIsNone(t *testing.T) {
	t.Parallel()
	const record, records = `{"shelf":"east63"}`, `[{"shelf":"east63"}]`
	for name, c := range map[string]struct{ media, found, missing, want string }{
		"guard prefix":   {"text/javascript", `for (;;);{"shelf":"SHELF"}`, `for (;;);{"error":"none"}`, record},
		"in a string":    {asJSON, `{"d":"[{\"shelf\":\"SHELF\"}]"}`, `{"d":"none"}`, records},
		"encoded twice":  {asJSON, `"{\"shelf\":\"SHELF\"}"`, `"none"`, record},
		"NDJSON":         {"application/x-ndjson", `{"shelf":"SHELF"}` + "\n", `{"error":"none"}`, records},
		"variable":       {asHTML, `<p>Wait</p><script>var state = {rows: [{shelf: 'SHELF'}]}</script>`, `<p>No`, records},
		"list variable":  {asHTML, `<p>Wait</p><script>var rows = [{shelf: 'SHELF'}]</script>`, `<p>Sign in`, records},
		"attribute":      {asHTML, `<div data-page='{"props":{"shelf":"SHELF"}}'></div>`, `<p>No`, record},
		"comment":        {asHTML, `<code><!--{"shelf":"SHELF"}--></code>`, `<p>No`, record},
		"flight's props": {asFlight, "1:I[1]\n0:[\"$\",\"$L1\",null,{\"rows\":[{\"shelf\":\"SHELF\"}]}]\n", "0:E{}\n", records},
		"Nuxt": {
			asHTML, `<script type="application/json" id="__NUXT_DATA__">[["ShallowReactive",1],{"data":2},{"shelf":3},"SHELF"]</script>`,
			`<p>No`, record,
		},
		"SvelteKit": {
			asJSON, `{"type":"data","nodes":[{"type":"data","data":[{"ware":1},{"shelf":2},"SHELF"]}]}`,
			`{"type":"data","nodes":[{"type":"error","error":{"message":"Unknown"},"status":404}]}`, record,
		},
		"turbo-stream": {
			"text/x-script", `[{"_1":2},"routes/ware",{"_3":4},"data",{"_5":6},"shelf","SHELF"]` + "\n",
			`[{"_1":2},"routes/ware",{"_3":4},"error","none"]` + "\n", record,
		},
		"tRPC": {
			asJSON, `[{"result":{"data":{"json":["ad"]}}},{"result":{"data":{"json":{"shelf":"SHELF"}}}}]`,
			`[{"result":{"data":{"json":["ad"]}}},{"error":{"json":{"data":{"httpStatus":404}}}}]`, record,
		},
	} {
		fromOneAndTwo(t, name, func(t *testing.T, recordings int) {
			site := newStore(t)
			site.HandleFunc("/find", func(w http.ResponseWriter, r *http.Request) {
				body := c.missing
				for _, item := range wares {
					if item.name == r.FormValue("q") {
						body = item.fill(c.found)
					}
				}
				w.Header().Set("Content-Type", c.media)
				fmt.Fprint(w, body)
			})
			s := site.teach(t, recordings, func(b *browser, w ware) { b.get("/find?q=" + w.name) })
			require.JSONEq(t, c.want, string(requireUnseenShelf(t, s).Result))
			require.Equal(t, replay.Failed, run(t, s, "name", "oakum").Status)
		})
	}
}

func TestAnIDIsTracedThroughACodec(t *testing.T) {
	t.Parallel()
	for name, list := range map[string]string{
		"devalue": `{"type":"data","nodes":[{"type":"data","data":[{"rows":1},[2,5,8],{"id":3,"title":4},17,"rope",` +
			`{"id":6,"title":7},23,"canvas",{"id":9,"title":10},38,"pitch"]}]}`,
		"string":   `{"d":"[«{\"id\":NUMBER,\"title\":\"NAME\"}»]"}`,
		"variable": `<script>start({rows: [«{id: NUMBER, title: "NAME"},»]})</script>`,
	} {
		fromOneAndTwo(t, name, func(t *testing.T, recordings int) {
			site := newStore(t)
			site.serve("/list", list)
			site.serveWare("/wares/", "/wares/NUMBER", `{"shelf":"SHELF"}`, wholeRequest)
			requireUnseenShelf(t, site.teach(t, recordings, func(b *browser, w ware) { b.get("/list").get("/wares/" + w.number) }))
		})
	}
}

func TestAnInputIsEscapedForEachValueAroundIt(t *testing.T) {
	t.Parallel()
	const awkward = `"tar" & 5% +more`
	member := func(text, key string) string {
		var members map[string]string
		_ = json.Unmarshal([]byte(text), &members)
		return members[key]
	}
	parameter := func(text, name string) string {
		pairs, _ := url.ParseQuery(text)
		return pairs.Get(name)
	}
	for name, c := range map[string]struct {
		sent string
		read func(string) string
	}{
		"pairs":         {`query=NAME&page=0`, func(v string) string { return parameter(v, "query") }},
		"JSON in pairs": {`page=0&f=%7B%22q%22%3A%22NAME%22%7D`, func(v string) string { return member(parameter(v, "f"), "q") }},
		"encoded JSON":  {`%7B%22q%22%3A%22NAME%22%7D`, func(v string) string { return member(parameter("v="+v, "v"), "q") }},
	} {
		fromOneAndTwo(t, name, func(t *testing.T, recordings int) {
			site := newStore(t)
			site.HandleFunc("/find", func(w http.ResponseWriter, r *http.Request) {
				shelves := map[string]string{"rope": "north41", "canvas": "south52", awkward: "loft74"}
				writeJSON(w, map[string]string{"shelf": shelves[c.read(member(wholeRequest(r)[len("/find"):], "params"))]})
			})
			s := site.teach(t, recordings, func(b *browser, w ware) { b.post("/find", asJSON, w.fill(`{"params":"`+c.sent+`"}`)) })
			require.JSONEq(t, `{"shelf":"loft74"}`, string(run(t, s, "name", awkward).Result))
		})
	}
}

func TestAServerActionIsFoundAgainAfterANewBuild(t *testing.T) {
	t.Parallel()
	fromOneAndTwo(t, "form", func(t *testing.T, recordings int) {
		site := newStore(t)
		var action atomic.Value
		action.Store(strings.Repeat("60eb", 10))
		site.HandleFunc("GET /shelve", func(w http.ResponseWriter, _ *http.Request) {
			writePage(w, fmt.Sprintf(`<form><input type=hidden name="$ACTION_ID_%s"><button>Empty all</button></form>`+
				`<form><input type=hidden name="$ACTION_ID_%s"><input name=title></form>`, strings.Repeat("7f", 20), action.Load()))
		})
		site.HandleFunc("POST /shelve", func(w http.ResponseWriter, r *http.Request) {
			for _, item := range wares {
				if r.Header.Get("Next-Action") == action.Load() && r.FormValue("1_title") == item.name && r.FormValue("0") == `["$K1"]` {
					w.Header().Set("Content-Type", asFlight)
					w.Header().Set("X-Action-Redirect", "/shelves;push")
					w.WriteHeader(http.StatusSeeOther)
					fmt.Fprint(w, item.fill(`0:{"f":["$","main",null,{"children":"NAME is on SHELF"}]}`+"\n"))
					return
				}
			}
			http.NotFound(w, r)
		})
		s := site.teach(t, recordings, func(b *browser, w ware) {
			id, body := action.Load().(string), ""
			for _, field := range [][2]string{{"1_$ACTION_ID_" + id, ""}, {"1_title", w.name}, {"0", `["$K1"]`}} {
				body += "--b\r\nContent-Disposition: form-data; name=\"" + field[0] + "\"\r\n\r\n" + field[1] + "\r\n"
			}
			b.get("/shelve").header.Set("Next-Action", id)
			b.header.Set("Next-Router-State-Tree", url.QueryEscape(`["",{"children":["`+token()+`",{}]}]`))
			b.post("/shelve", "multipart/form-data; boundary=b", body+"--b--\r\n")
		})
		action.Store(strings.Repeat("40c1", 10))
		requireUnseenShelf(t, s)
		require.Empty(t, s.Secrets())
		require.Equal(t, "wayfare/v2", s.NeededFormat())
	})
}

func TestFlightThatARecorderMisreadStillHoldsItsAnswer(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	page := func(shelf string) string { return `0:["$","main",null,{"children":"` + shelf + `"}]` + "\n" }
	shelves := map[string]string{"rope": "Süd", "canvas": "Höhe", "pitch": "Tür"}
	site.HandleFunc("/find", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", asFlight)
		fmt.Fprint(w, page(shelves[r.FormValue("q")]))
	})
	var browsers []*browser
	for name, misread := range map[string]string{"rope": "SÃ¼d", "canvas": "HÃ¶he"} {
		b := site.visit(t, name, shelves[name])
		b.header.Set("Rsc", "1")
		b.get("/find?q=" + name + "&_rsc=" + token()).recording.Exchanges[0].ResponseBody = []byte(page(misread))
		browsers = append(browsers, b)
	}
	require.Contains(t, string(run(t, teach(t, "Show a shelf", browsers...), "name", "pitch").Result), "Tür")
}

func TestAnInputIsFoundInsideBase64(t *testing.T) {
	t.Parallel()
	type place struct {
		send func(b *browser, encoded string)
		read func(r *http.Request) string
	}
	inQuery := place{
		func(b *browser, encoded string) { b.get("/find/?f=" + url.QueryEscape(encoded)) },
		func(r *http.Request) string { return r.FormValue("f") },
	}
	inPath := place{
		func(b *browser, encoded string) { b.get("/find/" + url.PathEscape(encoded)) },
		func(r *http.Request) string { return strings.TrimPrefix(r.URL.Path, "/find/") },
	}
	inBody := place{
		func(b *browser, encoded string) {
			b.post("/find/", asJSON, `{"all":true,"filters":[{"state":"`+encoded+`"}]}`)
		},
		func(r *http.Request) string {
			var body struct{ Filters [1]struct{ State string } }
			_ = json.NewDecoder(r.Body).Decode(&body)
			return body.Filters[0].State
		},
	}
	const filter = `{"page":1,"q":"NAME"} `
	for name, c := range map[string]struct {
		place
		encoding *base64.Encoding
		plain    string
	}{
		"padded":          {inQuery, base64.StdEncoding, filter},
		"for URLs":        {inQuery, base64.RawURLEncoding, filter},
		"in a path":       {inPath, base64.RawURLEncoding, filter},
		"alone in a path": {inPath, base64.StdEncoding, "NAME"},
		"in a JSON body":  {inBody, base64.StdEncoding, filter},
	} {
		fromOneAndTwo(t, name, func(t *testing.T, recordings int) {
			site := newStore(t)
			site.serveWare("/find/", c.plain, `{"shelf":"SHELF"}`, func(r *http.Request) string {
				plain, _ := c.encoding.DecodeString(c.read(r))
				return string(plain)
			})
			s := site.teach(t, recordings, func(b *browser, w ware) { c.send(b, c.encoding.EncodeToString([]byte(w.fill(c.plain)))) })
			requireUnseenShelf(t, s)
			require.NoError(t, sharing.ShapeOf(s).Complete())
			requireUnseenShelf(t, sharing.ShapeOf(s).Skill())
		})
	}
}

func TestAValueOfUnknownOriginInsideAnEncodedPathIsNotShared(t *testing.T) {
	t.Parallel()
	const filter = `{"town":"Orbeck","q":"NAME"}`
	site := newStore(t)
	site.serveWare("/find/", filter, `{"shelf":"SHELF"}`, func(r *http.Request) string {
		plain, _ := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(r.URL.Path, "/find/"))
		return string(plain)
	})
	s := site.teach(t, 2, func(b *browser, w ware) {
		b.get("/find/" + base64.RawURLEncoding.EncodeToString([]byte(w.fill(filter))))
	})
	requireUnseenShelf(t, s)
	shared, err := sharing.ShapeOf(s).Marshal()
	require.NoError(t, err)
	require.NotContains(t, strings.Join(encoded.Readings(string(shared)), " "), "Orbeck")
}

func TestATokenIsTakenFromTheJSONInACookie(t *testing.T) {
	t.Parallel()
	for name, encode := range map[string]func(string) string{
		"percent-encoded": url.QueryEscape,
		"from Express":    func(text string) string { return url.QueryEscape("j:" + text) },
		"in base64":       func(text string) string { return "base64-" + base64.RawURLEncoding.EncodeToString([]byte(text)) },
	} {
		fromOneAndTwo(t, name, func(t *testing.T, recordings int) {
			site := newStore(t)
			var current atomic.Value
			site.HandleFunc("/start", func(w http.ResponseWriter, _ *http.Request) {
				current.Store(token())
				w.Header().Add("Set-Cookie", "theme=dark")
				w.Header().Add("Set-Cookie", "app.state="+encode(fmt.Sprintf(`{"guard":{"csrf":%q}}`, current.Load())))
				writePage(w, "<p>Welcome")
			})
			site.serveWare("/find", "NAME", `{"shelf":"SHELF"}`, func(r *http.Request) string {
				if r.Header.Get("X-Guard") != current.Load() {
					return ""
				}
				return r.FormValue("q")
			})
			s := site.teach(t, recordings, func(b *browser, w ware) {
				b.get("/start").header.Set("X-Guard", current.Load().(string))
				b.get("/find?q=" + w.name)
			})
			current.Store(token())
			requireUnseenShelf(t, s)
			require.Empty(t, s.Secrets())
		})
	}
}
