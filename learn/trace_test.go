package learn_test

import (
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"

	"github.com/wayfare-market/wayfare/skill"
)

func wholeRequest(r *http.Request) string {
	body, _ := io.ReadAll(r.Body)
	address, _ := url.QueryUnescape(r.URL.RequestURI())
	return address + string(body)
}

func TestAnIDIsTracedToTheRowThatTheInputPicks(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ list, path, body string }{
		"JSON":            {list: `{"total":17,"rows":[«{"id":NUMBER,"title":"NAME"}»]}`, path: "/wares/NUMBER"},
		"JSON key":        {list: `{"rows":{«"UUID":{"title":"NAME"}»}}`, path: "/wares/UUID"},
		"JSON by name":    {list: `{«"NAME":"UUID"»}`, path: "/wares/UUID"},
		"link in JSON":    {list: `[«{"url":"/wares/NUMBER/view","title":"NAME"}»]`, path: "/wares/NUMBER"},
		"XML":             {list: `<?xml version="1.0"?><all>«<ware id="NUMBER"><title>NAME</title></ware>»</all>`, path: "/wares/NUMBER"},
		"link":            {list: `<ul>«<li><a href="/wares/NUMBER">NAME</a>»</ul>`, path: "/wares/NUMBER"},
		"link in a card":  {list: `<div>«<div class="card"><h3>NAME</h3><p><a href="/wares/NUMBER">Open</a></p></div>»</div>`, path: "/wares/NUMBER"},
		"cell":            {list: `<table>«<tr><td>NUMBER<td>NAME»</table>`, path: "/wares/NUMBER"},
		"checkbox":        {list: `<table>«<tr><td><input type=checkbox name=id value=NUMBER><td>NAME»</table>`, path: "/wares/search?id=NUMBER"},
		"option":          {list: `<select name=other><option value=1>pitch</select><select name=kind>«<option value=NUMBER>NAME»</select>`, path: "/wares/search?kind=NUMBER"},
		"radio button":    {list: `<form>«<label><input type=radio name=kind value=NUMBER> NAME</label>»</form>`, path: "/wares/search?kind=NUMBER"},
		"JSON in a page":  {list: `<script id=state type="application/json">{"rows":[«{"id":"UUID","title":"NAME"},»{}]}</script>`, path: "/wares/UUID"},
		"slug":            {list: `<ul>«<li><a href="/wares/lot-NUMBER">NAME</a>»</ul>`, path: "/wares/lot-NUMBER"},
		"any name":        {list: `[«{"code":"kNUMBER","title":"NAME"}»]`, path: "/wares/search?k=kNUMBER"},
		"inside a value":  {list: `[«{"id":"UUID","title":"NAME"}»]`, path: "/wares/search?q=ware:UUID+is:open"},
		"beside an input": {list: `[«{"id":"UUID","title":"NAME"}»]`, path: "/wares/NAME.UUID.json"},
		"as a sent key":   {list: `[«{"id":"UUID","title":"NAME"}»]`, path: "/wares/search", body: `{"want":{"UUID":true}}`},
	} {
		fromOneAndTwo(t, name, func(t *testing.T, recordings int) {
			site := newStore(t)
			site.serve("/list", c.list)
			site.serveWare("/wares/", strings.ReplaceAll(c.path, "+", " ")+c.body, `{"shelf":"SHELF"}`, wholeRequest)
			s := site.teach(t, recordings, func(b *browser, w ware) { b.get("/list").send(w.fill(c.path), w.fill(c.body)) })
			requireUnseenShelf(t, s)
			require.Equal(t, replay.CodeNoMatch, run(t, s, "name", "oakum").Code)
		})
	}
}

func TestAWordOfARouteIsNoTokenWhateverComesBeforeIt(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	site.serve("/start", `<html><body><p id="menu"><a href="/auth/group/">Groups</a></p></body></html>`)
	site.serveWare("/auth/group/", "/auth/group/?q=NAME", `[{"title":"NAME","shelf":"SHELF"}]`, wholeRequest)
	s := site.teach(t, 2, func(b *browser, w ware) { b.get("/start").get("/auth/group/?q=" + w.name) })
	require.Len(t, s.Steps, 1)
	require.Equal(t, "/auth/group/", s.Steps[0].Path)
}

func TestAShortIDAfterLettersIsTraced(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	site.serve("/list", `[«{"id":NUMBER,"title":"NAME"}»]`)
	site.serveWare("/", "/wareNUMBER", `{"shelf":"SHELF"}`, wholeRequest)
	requireUnseenShelf(t, site.teach(t, 2, func(b *browser, w ware) { b.get("/list").get(w.fill("/wareNUMBER")) }))
}

func TestATokenIsTakenFromWhereThePageGotIt(t *testing.T) {
	t.Parallel()
	for name, page := range map[string]string{
		"meta tag":      `<meta name="csrf-token" content="TOKEN">`,
		"inline script": `<!-- TOKEN --><script>window.config = {csrfToken:  'TOKEN'}</script>`,
		"attribute":     `<div class="app" data-headers='{"X-Guard": "TOKEN"}'></div>`,
		"JSON":          `{"session":{"guard":"TOKEN"}}`,
		"XML":           `<?xml version="1.0"?><session guard="TOKEN"/>`,
		"header":        `{}`,
	} {
		fromOneAndTwo(t, name, func(t *testing.T, recordings int) {
			site := newStore(t)
			var guard atomic.Value
			site.HandleFunc("/start", func(w http.ResponseWriter, _ *http.Request) {
				fresh := token()
				if guard.Store(fresh); name == "header" {
					w.Header().Set("X-Guard", fresh)
				}
				answer(w, strings.ReplaceAll(page, "TOKEN", fresh))
			})
			site.serveWare("/search", "true NAME", `{"shelf":"SHELF"}`, func(r *http.Request) string {
				return strconv.FormatBool(r.Header.Get("X-Guard") == guard.Load()) + " " + r.FormValue("q")
			})
			requireUnseenShelf(t, site.teach(t, recordings, func(b *browser, w ware) {
				b.get("/start").header.Set("X-Guard", guard.Load().(string))
				b.get("/search?q=" + w.name)
			}))
		})
	}
}

func TestAnIDIsTakenFromWhereARedirectLed(t *testing.T) {
	t.Parallel()
	fromOneAndTwo(t, "lookup", func(t *testing.T, recordings int) {
		site := newStore(t)
		for _, w := range wares {
			site.Handle("/go/"+w.name, http.RedirectHandler("/app/"+w.id, http.StatusFound))
		}
		site.serve("/app/", `<div id=root></div>`)
		site.serveWare("/api/", "/api/UUID", `{"shelf":"SHELF"}`, wholeRequest)
		requireUnseenShelf(t, site.teach(t, recordings, func(b *browser, w ware) { b.get("/go/" + w.name).get("/api/" + w.id) }))
	})
}

func TestEachFormSendsItsOwnTokenAndKeepsWhatItHeld(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	var guard, held atomic.Value
	held.Store([2]string{"", "1"})
	site.HandleFunc("GET /edit", func(w http.ResponseWriter, _ *http.Request) {
		fresh, state := token(), held.Load().([2]string)
		guard.Store(fresh)
		answer(w, `<form><input type=hidden name="@csrf" value="`+token()+`"><input name=number></form>
			<form><input type=hidden name="@csrf" value="`+fresh+`"><input name=title><textarea name=notes>`+state[0]+`</textarea>
			<select name=rank><option value=0>None<option selected value=`+state[1]+`>Kept</select></form>`)
	})
	site.HandleFunc("POST /edit", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("@csrf") == guard.Load() {
			writeJSON(w, map[string]string{"title": r.FormValue("title"), "notes": r.FormValue("notes"), "rank": r.FormValue("rank")})
		}
	})
	edit := func(title string) *browser {
		b := site.visit(t, title, title).get("/edit")
		return b.send("/edit", "%40csrf="+guard.Load().(string)+"&notes=&rank=1&title="+title)
	}
	s := teach(t, "Rename a ware", edit("rope"), edit("canvas"))
	held.Store([2]string{"  Dry it\nfirst ", "4"})
	result := run(t, s, "name", "pitch")
	require.JSONEq(t, `{"title":"pitch","notes":"  Dry it\r\nfirst ","rank":"4"}`, string(result.Result), result.Reason)
}

func TestANewIDIsNotTracedToANumberThatEqualsItByChance(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	var title atomic.Value
	site.serve("GET /new", `<div class="upload" data-max-files="5"></div><form><input name=title><input type=hidden name=draft value=0></form>`)
	site.HandleFunc("POST /new", func(w http.ResponseWriter, r *http.Request) {
		title.Store(r.FormValue("title"))
		answer(w, `{"limit":5,"redirect":"/wares/`+map[bool]string{false: "5", true: "6"}[r.FormValue("title") == "pitch"]+`"}`)
	})
	site.HandleFunc("/wares/{id}", func(w http.ResponseWriter, r *http.Request) {
		writeJSON(w, map[string]any{"title": title.Load(), "id": r.PathValue("id")})
	})
	create := func(name string) *browser {
		return site.visit(t, name, name).get("/new").send("/new", "draft=0&title="+name).get("/wares/5")
	}
	s := teach(t, "Create a ware", create("rope"), create("canvas"))
	require.JSONEq(t, `{"title":"pitch","id":"6"}`, string(run(t, s, "name", "pitch").Result))

	first, second := create("rope"), create("canvas")
	first.recording.Exchanges[1].ResponseBody, second.recording.Exchanges[1].ResponseBody = nil, nil
	s = teach(t, "Create a ware", first, second)
	require.Equal(t, []string{"name"}, s.Outcome.Shows)
	require.JSONEq(t, `{"title":"pitch","id":"6"}`, string(run(t, s, "name", "pitch").Result), "though the browser dropped the write's response")
}

func TestAKeptSessionDoesNotKeepAnEarlierCallersRow(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	site.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "s", Value: token()})
		http.Redirect(w, r, "/home", http.StatusFound)
	})
	site.serve("/home", `<ul>«<li><a href="/wares/NUMBER">NAME</a>»</ul>`)
	site.serveWare("/wares/", "/wares/NUMBER", `{"shelf":"SHELF"}`, wholeRequest)
	s := site.teach(t, 2, func(b *browser, w ware) {
		b.send("/login", "user="+username+"&password="+password).get("/wares/" + w.number)
	})
	vault := &keyring{password: password}
	for _, w := range wares {
		require.Contains(t, string(vault.run(t, s, map[string]string{"name": w.name}).Result), w.shelf)
	}
}

func TestALoneRecordIsChosenByItsIDAndNotByAFilter(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	site.serve("/list", `[«{"n":NUMBER,"title":"NAME"}»]`)
	site.serveWare("/show", "/show?n=NUMBER", `[{"title":"NAME","shelf":"SHELF"}]`, wholeRequest)
	requireUnseenShelf(t, site.teach(t, 1, func(b *browser, w ware) { b.get("/list").get("/show?n=" + w.number) }))
}

func TestARowsIDIsNotTracedToTheUsersOwnThatEqualsIt(t *testing.T) {
	t.Parallel()
	for _, me := range []string{`{"id":17}`, `<script>config = {"uid":17}</script>`} {
		site := newStore(t)
		site.serve("/me", me)
		site.serve("/list", `<ul>«<li><a href="/wares/NUMBER">NAME</a>»</ul>`)
		site.serveWare("/wares/", "/wares/NUMBER", `<div class="ware"><h1>NAME</h1><p>SHELF</p></div>`, wholeRequest)
		requireUnseenShelf(t, site.teach(t, 1, func(b *browser, w ware) { b.get("/list").get("/me").get("/wares/" + w.number) }))
	}
}

func TestASignInsThirdFieldIsASecretThatLearningHandsToTheVault(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	session := token()
	site.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("auth[realm]") == "stores" && r.FormValue("auth[password]") == password {
			http.SetCookie(w, &http.Cookie{Name: "s", Value: session})
		}
	})
	site.serveWare("/search", "s="+session+" NAME", `{"shelf":"SHELF"}`, func(r *http.Request) string { return r.Header.Get("Cookie") + " " + r.FormValue("q") })
	s := site.teach(t, 2, func(b *browser, w ware) {
		b.send("/login", "auth[realm]=stores&auth[username]="+username+"&auth[password]="+password).get("/search?q=" + w.name)
	})
	requireAbsent(t, s, username, password, "stores")
	require.Equal(t, []skill.RecordedSecret{{Origin: site.url, Name: "auth_realm", Value: "stores"}}, s.Local.Recorded)
	require.Equal(t, []string{"auth_realm", "password", "username"}, s.Secrets())
}

func TestOfTwoIDsThatAgreedInTheRecordingsTheLinksIsUsed(t *testing.T) {
	t.Parallel()
	for _, row := range []string{`<li><b data-id="ROW"></b><a href="/wares/NUMBER">NAME</a>`, `{"id":ROW,"url":"/wares/NUMBER","title":"NAME"},`} {
		list := ""
		for i, id := range []string{wares[0].number, wares[1].number, "99"} {
			list += wares[i].fill(strings.Replace(row, "ROW", id, 1))
		}
		if row[0] == '{' {
			list = "[" + list + "{}]"
		}
		site := newStore(t)
		site.serve("/list", list)
		site.serveWare("/wares/", "/wares/NUMBER", `{"shelf":"SHELF"}`, wholeRequest)
		requireUnseenShelf(t, site.teach(t, 2, func(b *browser, w ware) { b.get("/list").get("/wares/" + w.number) }))
	}
}
