package learn_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
)

func TestTheTeachersNameFollowsTheLoginOnlyOnEvidence(t *testing.T) {
	t.Parallel()
	for intent, owner := range map[string]string{
		"Add a remark to a chart":                     username,
		"Add a remark to a chart of " + username:      username,
		"Add my remark to a chart of " + username:     username,
		"Add a remark to one of my charts":            "piers",
		"Eine Notiz zu einer meiner Karten speichern": "piers",
	} {
		var landed string
		site := newPlannedSite(t, sessionRoutes{
			"GET /{$}": showPage(`<a href="/logout">Leave</a>`),
			"POST /{owner}/{chart}/remarks": func(w http.ResponseWriter, r *http.Request, _ given) {
				landed = r.URL.Path
				writeJSON(w, given{"remark": r.FormValue("remark")})
			},
		})
		record := func(chart, remark string) *browser {
			return site.browse(remark, given{"chart": chart, "remark": remark}).signedIn().send("/"+username+"/"+chart+"/remarks", "remark="+remark)
		}
		s := teach(t, intent, record("sound", "shoaling"), record("firth", "wreckage"))
		result := accountOf("piers").run(t, s, given{"chart": "inlet", "remark": "unlit"}, true)
		require.Equal(t, replay.Succeeded, result.Status, result.Reason)
		require.Equal(t, "/"+owner+"/inlet/remarks", landed, intent)
		requireAbsent(t, s, username)
	}
}

func TestTheTeachersNameInAFormIsWhateverTheFormHas(t *testing.T) {
	t.Parallel()
	var signed string
	site := newPlannedSite(t, sessionRoutes{
		"GET /{$}": showPage(`<a href="/logout">Leave</a>`),
		"GET /charts/{chart}": func(w http.ResponseWriter, r *http.Request, _ given) {
			keeper := map[bool]string{true: "odile", false: username}[r.PathValue("chart") == "inlet"]
			writePage(w, `<form method="post"><input name="user" value="`+keeper+`"><input name="remark"><button>Save</button></form>`)
		},
		"POST /charts/{chart}": func(w http.ResponseWriter, r *http.Request, _ given) {
			signed = r.FormValue("user")
			writeJSON(w, given{"remark": r.FormValue("remark")})
		},
	})
	record := func(chart, remark string) *browser {
		return site.browse(remark, given{"chart": chart, "remark": remark}).signedIn().get("/charts/"+chart).
			send("/charts/"+chart, "user="+username+"&remark="+remark)
	}
	s := teach(t, "Set my remark", record("sound", "shoaling"), record("firth", "wreckage"))
	result := accountOf("piers").run(t, s, given{"chart": "inlet", "remark": "unlit"}, true)
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	require.Equal(t, "odile", signed, "the write keeps what it was not asked to change")
	requireAbsent(t, s, username)
}

func TestTheAccountsOwnIDIsTracedHoweverSmall(t *testing.T) {
	t.Parallel()
	for _, markup := range []string{
		`<script>start({version: 1, benutzer: %d})</script>`,
		`<script>state = {"build": {"id": 1}, "me": {"id": %d}}</script>`,
		`<div data-step="1" data-member="%d"></div>`,
	} {
		site := newPlannedSite(t, sessionRoutes{
			"GET /{$}": func(w http.ResponseWriter, _ *http.Request, session given) {
				writePage(w, fmt.Sprintf(markup, map[string]int{username: 1, "piers": 2}[session["user"]]))
			},
			"GET /boats": func(w http.ResponseWriter, r *http.Request, _ given) {
				writeJSON(w, []given{{"name": given{"1": "Curlew", "2": "Dunlin"}[r.FormValue("owner")]}})
			},
		})
		record := func() *browser { return site.browse("Curlew", nil).signedIn().get("/boats?owner=1") }
		s := teach(t, "List my boats", record(), record())
		require.JSONEq(t, `[{"name":"Dunlin"}]`, accountOf("piers").read(t, s, nil), markup)
	}
}

func TestAShortInputThatIsAWholeValueIsThatInput(t *testing.T) {
	t.Parallel()
	site := newPlannedSite(t, sessionRoutes{"GET /": func(w http.ResponseWriter, r *http.Request, _ given) {
		writeJSON(w, given{"asked": r.URL.String(), "depth": "fathomless"})
	}})
	for recorded, want := range map[string]string{"/piers/1?full=1": "/piers/22?full=1", "/piers?n=1&page=1": "/piers?n=22&page=1"} {
		s := teach(t, "Show a pier", site.browse("fathomless", given{"number": "1"}).get(recorded))
		require.JSONEq(t, `{"asked":"`+want+`","depth":"fathomless"}`, accountOf("").read(t, s, given{"number": "22"}))
	}
}

func TestTheSitesValueIsPreferredToALabel(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ menu, first, second string }{
		"a link's parameter": {`<a href="/tides?at=dover">Dover</a><a href="/tides?at=leith">Leith</a><a href="/tides?at=p7">St Ives</a>`, "at=dover", "at=leith"},
		"a radio button's value": {
			`<p><input type=radio name=at id=a value=Dover><label for=a>Dover</label><p><input type=radio name=at id=b value=Leith>` +
				`<label for=b>Leith</label><p><input type=radio name=at id=c value=p7><label for=c>St Ives</label>`, "at=Dover", "at=Leith",
		},
		"an option's value": {`<select name=at><option value=Dover>Dover<option value=Leith>Leith<option value=p7>St Ives</select>`, "at=Dover", "at=Leith"},
	} {
		t.Run(name, func(t *testing.T) {
			withOneAndTwo(t, func(t *testing.T, some func(...*browser) []*browser) {
				site := newPlannedSite(t, sessionRoutes{
					"GET /{$}": showPage(c.menu),
					"GET /tides": func(w http.ResponseWriter, r *http.Request, _ given) {
						writeJSON(w, given{"high": given{"dover": "noon", "leith": "dusk", "p7": "dawn"}[strings.ToLower(r.FormValue("at"))]})
					},
				})
				s := teach(t, "Show the tides of a port", some(
					site.browse("noon", given{"port": "Dover"}).get("/").get("/tides?"+c.first),
					site.browse("dusk", given{"port": "Leith"}).get("/").get("/tides?"+c.second))...)
				require.JSONEq(t, `{"high":"dawn"}`, accountOf("").read(t, s, given{"port": "St Ives"}))
			})
		})
	}
}

func TestOpeningAHitKeepsTheClick(t *testing.T) {
	t.Parallel()
	hits := map[string][]string{"sails": {"mizzen", "spinnaker"}, "knots": {"bowline", "hitch"}, "masts": {"foremast", "masts"}}
	routes := func() sessionRoutes {
		return sessionRoutes{
			"GET /find": func(w http.ResponseWriter, r *http.Request, _ given) {
				list := ""
				for _, hit := range hits[r.FormValue("q")] {
					list += `<li class=hit><a href="/terms/` + hit + `">` + hit + `</a> All about ` + hit + `lore`
				}
				writePage(w, `<ul class=hits>`+list+`</ul>`)
			},
			"GET /api/find": func(w http.ResponseWriter, r *http.Request, _ given) {
				var list []given
				for _, hit := range hits[r.FormValue("q")] {
					list = append(list, given{"slug": hit, "kind": "terms", "summary": "All about " + hit + "lore"})
				}
				writeJSON(w, list)
			},
			"GET /terms/{term}": func(w http.ResponseWriter, r *http.Request, _ given) {
				writePage(w, `<p class=entry>All about `+r.PathValue("term")+`lore, in full</p>`)
			},
		}
	}
	for _, search := range []string{"/find", "/api/find"} {
		for _, intent := range []string{"Search, then open the first hit", "Look up a term"} {
			t.Run(search+" "+intent, func(t *testing.T) {
				withOneAndTwo(t, func(t *testing.T, some func(...*browser) []*browser) {
					site := newPlannedSite(t, routes())
					record := func(word string) *browser {
						top := hits[word][0]
						return site.browse("All about "+top+"lore", given{"word": word}).get(search + "?q=" + word).get("/terms/" + top)
					}
					s := teach(t, intent, some(record("sails"), record("knots"))...)
					require.Contains(t, accountOf("").read(t, s, given{"word": "masts"}), "foremastlore, in full")
					require.Equal(t, replay.Failed, accountOf("").run(t, s, given{"word": "oars"}, false).Status)
				})
			})
		}
	}
}

func TestAWriteDoesNotFollowTheLoginToAnotherPlace(t *testing.T) {
	t.Parallel()
	var landed string
	site := newPlannedSite(t, sessionRoutes{
		"GET /{$}": showPage(`<form method=post action=/notes><select name=user><option>piers<option>` + username + `</select><input name=t></form>`),
		"POST /notes": func(w http.ResponseWriter, r *http.Request, _ given) {
			landed = r.FormValue("user") + r.FormValue("board")
			writeJSON(w, given{"t": r.FormValue("t")})
		},
	})
	record := func(field string) *browser {
		return site.browse("shoaling", given{"t": "shoaling"}).signedIn().send("/notes", field+"="+username+"&t=shoaling")
	}
	picked := teach(t, "Send a note to the harbour master", record("user"))
	require.Equal(t, replay.Succeeded, accountOf("piers").run(t, picked, given{"t": "unlit"}, true).Status)
	require.Equal(t, username, landed, "the name was picked from a menu")

	unclear := teach(t, "Add my note to the crew's board", record("board"))
	require.Equal(t, replay.CodeMissingInput, accountOf("piers").run(t, unclear, given{"t": "unlit"}, true).Code)
}

func TestATokenInACookiesJSONAndAReleasesHashAreFoundAgain(t *testing.T) {
	t.Parallel()
	release := "r7f3a91c"
	site := newPlannedSite(t, sessionRoutes{
		"GET /{$}": func(w http.ResponseWriter, _ *http.Request, session given) {
			session["key"] = token()
			http.SetCookie(w, &http.Cookie{Name: "ctx", Value: url.QueryEscape(`{"app":{"key":"` + session["key"] + `"}}`)})
			writePage(w, `<meta name="release" content="`+release+`">`)
		},
		"GET /data/{release}/depth": func(w http.ResponseWriter, r *http.Request, session given) {
			if r.PathValue("release") == release && r.Header.Get("X-Key") == session["key"] {
				writeJSON(w, given{"depth": r.FormValue("q") + "deep"})
			}
		},
	})
	b := site.browse("quaydeep", given{"q": "quay"}).get("/")
	for _, session := range site.sessions {
		b.header.Set("X-Key", session["key"])
	}
	s := teach(t, "Show the depth", b.get("/data/"+release+"/depth?q=quay"))
	release = "r02bd44e"
	require.Contains(t, accountOf("").read(t, s, given{"q": "weir"}), "weirdeep")
}

func TestAWholePageIsNoRowThatAnInputPicks(t *testing.T) {
	t.Parallel()
	for _, wrapper := range []string{`<body data-csrf=%s>`, `<body><div id=app data-csrf=%s>`, `<body><div data-csrf=%s><main></main>`} {
		site := newPlannedSite(t, sessionRoutes{
			"GET /charts/{number}": func(w http.ResponseWriter, _ *http.Request, session given) {
				session["csrf"] = token()
				w.Header().Set("Content-Type", "text/html")
				_, _ = fmt.Fprintf(w, wrapper+`<footer>Made in 31 ms</footer>`, session["csrf"])
			},
			"POST /charts/{number}/remarks": func(w http.ResponseWriter, r *http.Request, session given) {
				if r.Header.Get("X-Csrf-Token") != session["csrf"] {
					w.WriteHeader(http.StatusForbidden)
				}
				writeJSON(w, given{"remark": r.FormValue("remark")})
			},
		})
		b := site.browse("shoaling", given{"number": "3", "remark": "shoaling"}).get("/charts/3")
		for _, session := range site.sessions {
			b.header.Set("X-Csrf-Token", session["csrf"])
		}
		s := teach(t, "Add a remark to a chart", b.send("/charts/3/remarks", "remark=shoaling"))
		result := accountOf("").run(t, s, given{"number": "8", "remark": "unlit"}, true)
		require.Equal(t, replay.Succeeded, result.Status, "%s: %s", wrapper, result.Reason)
	}
}
