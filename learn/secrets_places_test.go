package learn_test

import (
	"cmp"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/learn/trace"
)

// A privateVisit signs in, searches, and opens the item that it found. Its
// fields are the parts in which a value can be planted.
type privateVisit struct {
	values     privateValues
	id, answer string

	// These make the item's request.
	userInfo, path, query, fragment, contentType, body string
	header                                             http.Header
	// These make the item's response: a page if there is one, and otherwise JSON.
	page, members, redirect, refusal string
	responseHeader                   http.Header
	// These make the earlier responses.
	home, search string
	frames       []trace.Frame
	storage      []trace.StorageChange
}

func newPrivateVisit(values privateValues, nth int) *privateVisit {
	return &privateVisit{
		values: values, id: strconv.Itoa(4100 + 37*nth), answer: []string{"oak shelf north", "pine crate south", "iron hook west"}[nth],
		header: http.Header{}, responseHeader: http.Header{},
	}
}

func (v *privateVisit) recording(task bool) trace.Recording {
	const origin, asJSON, asHTML = "https://shop.example", "application/json", "text/html"
	r := trace.Recording{Storage: v.storage}
	add := func(method, address, contentType, body string) *trace.Exchange {
		x := trace.Exchange{
			Started: time.Date(2031, 3, 4, 5, 6, len(r.Exchanges), 0, time.UTC), Kind: "fetch", Method: method, URL: address, Status: http.StatusOK,
			RequestHeader: http.Header{}, ResponseHeader: http.Header{"Content-Type": {contentType}}, ResponseBody: []byte(body),
		}
		if contentType == asHTML {
			x.Kind = "document"
		}
		if len(r.Exchanges) > 1 {
			x.RequestHeader.Set("Cookie", "sid="+v.values["cookie"])
			x.RequestHeader.Set("Authorization", "Bearer "+v.values["bearer"])
		}
		r.Exchanges = append(r.Exchanges, x)
		return &r.Exchanges[len(r.Exchanges)-1]
	}
	add("GET", origin+"/", asHTML, `<form method=post action=/login><input name=user><input type=password name=pass></form>`+v.home)
	login := add("POST", origin+"/login", asJSON, `{"token":"`+v.values["bearer"]+`"}`)
	login.RequestHeader.Set("Content-Type", "application/x-www-form-urlencoded")
	login.RequestBody = []byte("user=" + v.values["username"] + "&pass=" + v.values["password"])
	login.ResponseHeader.Set("Set-Cookie", "sid="+v.values["cookie"]+"; HttpOnly")
	hits := fmt.Sprintf(`[{"id":%s,"title":%q},{"id":9,"title":"other"}]`, v.id, v.values["input"])
	add("GET", origin+"/api/find?q="+v.values["input"], asJSON, strings.Replace(cmp.Or(v.search, `{"hits":HITS}`), "HITS", hits, 1))
	if len(v.frames) > 0 {
		socket := add("GET", "wss://shop.example/live", "", "")
		socket.Kind, socket.Status, socket.Frames = "websocket", http.StatusSwitchingProtocols, v.frames
	}

	address := "https://" + v.userInfo + "shop.example/api/search" + v.path + "/" + v.id + "?view=full" + v.query + v.fragment
	ask := func(status int, contentType, body string) *trace.Exchange {
		x := add("GET", address, contentType, body)
		x.Status = status
		if v.body != "" {
			x.Method, x.RequestBody = "POST", []byte(v.body)
			x.RequestHeader.Set("Content-Type", v.contentType)
		}
		for name, values := range v.header {
			x.RequestHeader[name] = values
		}
		return x
	}
	if v.refusal != "" {
		ask(http.StatusConflict, asJSON, v.refusal)
	}
	if v.redirect != "" {
		ask(http.StatusTemporaryRedirect, asJSON, "").ResponseHeader.Set("Location", v.redirect)
		address = origin + v.redirect
	}
	contentType, body := asJSON, fmt.Sprintf(`{%s"place":%q,"count":3}`, v.members, v.answer)
	if v.page != "" {
		contentType, body = asHTML, "<h1>Found "+v.values["input"]+"</h1>"+strings.ReplaceAll(v.page, "ANSWER", v.answer)
	}
	item := ask(http.StatusOK, contentType, body)
	for name, values := range v.responseHeader {
		item.ResponseHeader[name] = values
	}
	if task {
		r.Inputs, r.Answer = map[string]string{"word": v.values["input"]}, v.answer
	}
	return r
}

// formToken is a value that the item's request must take from an earlier response.
const formToken = "c81Xq0Zr7Lw2Vt9Kb4Nd6Hs3"

// hidingPlaces are the ways to plant a value in a visit.
var hidingPlaces = func() map[string]func(*privateVisit, string) {
	type plant = func(*privateVisit, string)
	with := func(pattern, value string) string { return strings.ReplaceAll(pattern, "VALUE", value) }
	query := func(pattern string) plant {
		return func(v *privateVisit, s string) {
			name, value, _ := strings.Cut(pattern, "=")
			value = strings.ReplaceAll(with(value, s), "INPUT", v.values["input"])
			v.query += "&" + url.QueryEscape(with(name, s)) + "=" + url.QueryEscape(value)
		}
	}
	body := func(contentType, pattern string, escape func(string) string) plant {
		return func(v *privateVisit, s string) { v.contentType, v.body = contentType, with(pattern, escape(s)) }
	}
	json := func(pattern string) plant { return body("application/json", pattern, strings.Clone) }
	xml := func(pattern string) plant { return body("application/xml", pattern, html.EscapeString) }
	form := func(pattern string) plant { return body("application/x-www-form-urlencoded", pattern, url.QueryEscape) }
	multipart := func(name, value string) plant {
		return body("multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=\""+name+"\"\r\n\r\n"+value+"\r\n--b--\r\n", strings.Clone)
	}
	members := func(pattern string) plant {
		return func(v *privateVisit, s string) { v.members += with(pattern, s) + "," }
	}
	page := func(pattern string) plant { return func(v *privateVisit, s string) { v.page = with(pattern, s) } }
	tokenIn := func(pattern string) plant {
		return func(v *privateVisit, s string) {
			v.home = strings.ReplaceAll(with(pattern, s), "TOKEN", formToken)
			v.header.Set("X-Csrf", formToken)
		}
	}
	places := map[string]plant{
		"url user info": func(v *privateVisit, s string) { v.userInfo = url.UserPassword(s, s).String() + "@" },
		"url fragment":  func(v *privateVisit, s string) { v.fragment = "#" + url.PathEscape(s) },
		"path":          func(v *privateVisit, s string) { v.path += "/" + url.PathEscape(s) },
		"path part":     func(v *privateVisit, s string) { v.path += "/list;for=" + url.PathEscape(s) },
		"header name":   func(v *privateVisit, s string) { v.header.Set("X-"+url.QueryEscape(s), "1") },
		"cookie": func(v *privateVisit, s string) {
			v.header.Set("Cookie", "sid="+v.values["cookie"]+"; pref="+url.QueryEscape(s))
		},
		"cookie name": func(v *privateVisit, s string) {
			v.header.Set("Cookie", "sid="+v.values["cookie"]+"; csrf_"+url.QueryEscape(s)+"="+formToken)
			v.header.Set("X-Csrf", formToken)
		},

		"query value":           query("ref=VALUE"),
		"query name":            query("VALUE=1"),
		"query name part":       query("seen[VALUE]=1"),
		"query beside an input": query("filter=owner:VALUE INPUT"),
		"query language":        query("where=owner eq 'VALUE' and kind eq 'box'"),
		"query option":          query("sort=VALUE"),
		"query holding a url":   query("back=/list?for=VALUE"),
		"query holding json":    query(`state={"a":{"b":"VALUE"}}`),
		"query json key":        query(`state={"VALUE":true}`),
		"query document id":     query("doc_id=VALUE"),

		"json at depth":     json(`{"a":[{"b":{"c":["VALUE"]}}]}`),
		"json in prose":     json(`{"note":"sent for VALUE today"}`),
		"json in a string":  json(`{"state":"{\"a\":\"{\\\"b\\\":\\\"VALUE\\\"}\"}"}`),
		"json key":          json(`{"seen":{"VALUE":true}}`),
		"json last key":     json(`{"a":1,"VALUE":null}`),
		"graphql literal":   json(`{"query":"query Item { item(owner: \"VALUE\") { place } }"}`),
		"graphql comment":   json(`{"query":"query Item { item { place } } # VALUE"}`),
		"graphql variable":  json(`{"query":"query Item($a: String) { item(a: $a) { place } }","variables":{"a":"VALUE"}}`),
		"graphql operation": json(`{"operationName":"VALUE","query":"{ item { place } }"}`),
		"form value":        form("ref=VALUE"),
		"form name":         form("VALUE=on"),
		"multipart value":   multipart("ref", "VALUE"),
		"multipart name":    multipart("VALUE", "on"),
		"xml text":          xml(`<find><ref>VALUE</ref></find>`),
		"xml attribute":     xml(`<find ref="VALUE"/>`),
		"xml comment":       xml(`<find><!-- VALUE --><all>1</all></find>`),
		"xml namespace":     xml(`<find xmlns="urn:VALUE"><all>1</all></find>`),
		"xml cdata":         xml(`<find><![CDATA[VALUE]]></find>`),
		"text body":         body("text/plain", "VALUE", strings.Clone),

		"response value":     members(`"owner":{"tags":["VALUE"]}`),
		"response key":       members(`"VALUE":{"seen":true}`),
		"response key part":  members(`"owners":{"by:VALUE":1}`),
		"key above the rows": func(v *privateVisit, s string) { v.search = with(`{"VALUE":HITS}`, s) },
		"refusal":            func(v *privateVisit, s string) { v.refusal = with(`{"error":"VALUE","fields":{"VALUE":"taken"}}`, s) },
		"redirect":           func(v *privateVisit, s string) { v.redirect = with("/moved/VALUE?for=VALUE", url.PathEscape(s)) },
		"response header": func(v *privateVisit, s string) {
			v.responseHeader = http.Header{"Etag": {s}, "X-Owner": {s}, "Set-Cookie": {"pref=" + url.QueryEscape(s)}}
		},

		"html text":         page(`<title>VALUE</title><main><p>VALUE</p><p>ANSWER</p></main>`),
		"html attribute":    page(`<ul data-owner="VALUE"><li><a href="/u/VALUE" title="VALUE">ANSWER</a></ul>`),
		"html id":           page(`<ul id="VALUE"><li>ANSWER</ul>`),
		"html class":        page(`<ul><li class="for-VALUE">ANSWER</ul>`),
		"html table header": page(`<table class=stock><tr><th>VALUE<th>Count<tr><td>ANSWER<td>3</table>`),
		"token's element":   tokenIn(`<div id="VALUE" data-csrf="TOKEN"></div>`),
		"token's field":     tokenIn(`<input type=hidden name="csrf_VALUE" value="TOKEN">`),
		"token's link":      tokenIn(`<a class=out href="/VALUE/TOKEN">out</a>`),
		"token's script":    tokenIn(`<script>keys = {"VALUE": "TOKEN"}</script>`),

		"storage": func(v *privateVisit, s string) {
			v.storage = append(v.storage, trace.StorageChange{Origin: "https://shop.example", Area: "local", Key: s, Value: s})
		},
		"storage key of a token": func(v *privateVisit, s string) {
			v.storage = append(v.storage, trace.StorageChange{Origin: "https://shop.example", Area: "local", Key: "auth." + s, Value: formToken})
			v.header.Set("X-Csrf", formToken)
		},
		"socket frame": func(v *privateVisit, s string) { v.frames = append(v.frames, trace.Frame{Sent: true, Data: []byte(s)}) },
	}
	for name, pattern := range map[string]string{
		"Authorization": "Token VALUE", "X-Api-Key": "VALUE", "X-Context": "VALUE", "X-Content": "VALUE", "Referer": "https://shop.example/VALUE",
		"User-Agent": "VALUE", "If-Match": `"VALUE"`, "Accept": "application/json; for=VALUE", "Proxy-Authorization": "Basic VALUE",
	} {
		places["header "+name] = func(v *privateVisit, s string) { v.header.Set(name, with(pattern, s)) }
	}
	return places
}()
