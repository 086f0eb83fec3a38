package learn_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn/trace"
)

// newTariffSite quotes a fare as "ITEM-costs-ZONE", for the zone in the visitor's cookie or session.
func newTariffSite(t *testing.T, counted *int) *plannedSite {
	inSession := func(w http.ResponseWriter, r *http.Request, session given) {
		session["zone"] = given{"4": "coast", "5": "hills", "6": "moors"}[r.FormValue("z")]
		w.WriteHeader(http.StatusNoContent)
	}
	return newPlannedSite(t, sessionRoutes{
		"GET /{$}": showPage(`<a href="/z/coast">By the sea</a> <a href="/back?z=coast">Sea</a> <a href="/about">About</a>
			<form method=post action="/z"><select name=z><option value=4>Coast<option value=5>Hills<option value=6>Moors</select></form>`),
		"GET /about": showPage("We have been ferrying people for a long time."),
		"GET /z/{zone}": func(w http.ResponseWriter, r *http.Request, _ given) {
			http.SetCookie(w, &http.Cookie{Name: "z", Value: r.PathValue("zone"), Path: "/"})
			writePage(w, "Welcome")
		},
		"GET /back": func(w http.ResponseWriter, r *http.Request, session given) {
			session["zone"] = r.FormValue("z")
			http.Redirect(w, r, "/", http.StatusFound)
		},
		"POST /z": inSession,
		"GET /near": func(w http.ResponseWriter, r *http.Request, session given) {
			session["zone"] = r.FormValue("p")
			writeJSON(w, map[string]bool{"open": true})
		},
		"POST /seen": func(http.ResponseWriter, *http.Request, given) { *counted++ },
		"GET /fares": func(w http.ResponseWriter, r *http.Request, session given) {
			zone := cmp.Or(session["zone"], "town")
			if cookie, err := r.Cookie("z"); err == nil {
				zone = cookie.Value
			}
			writeJSON(w, []given{{"fare": r.FormValue("q") + "costs" + zone}})
		},
	})
}

func TestAChoiceStaysInThePlanWhereverTheSiteKeepsIt(t *testing.T) {
	t.Parallel()
	for name, choose := range map[string]func(*browser){
		"a page sets a cookie":            func(b *browser) { b.get("/z/coast") },
		"a link sets the session":         func(b *browser) { b.get("/back?z=coast") },
		"a menu's script posts its value": func(b *browser) { b.send("/z", "z=4") },
	} {
		t.Run(name, func(t *testing.T) {
			withOneAndTwo(t, func(t *testing.T, some func(...*browser) []*browser) {
				counted := 0
				site := newTariffSite(t, &counted)
				record := func(item string) *browser {
					b := site.browse(item+"costscoast", given{"item": item}).get("/")
					choose(b)
					return b.get("/about").send("/seen", "page=about").get("/fares?q=" + item)
				}
				s := teach(t, "Show the fare", some(record("bike"), record("horse"))...)
				counted = 0
				require.JSONEq(t, `[{"fare":"cartcostscoast"}]`, accountOf("").read(t, s, given{"item": "cart"}))
				require.Len(t, s.Steps, 2, "a page that was only looked at is no choice")
				require.Zero(t, counted, "a script's counter is no choice")
			})
		})
	}
}

func TestAChoiceFollowsItsInputAndLeaksIntoNoOtherSkill(t *testing.T) {
	t.Parallel()
	site := newTariffSite(t, new(int))
	pick := func(label, value, zone string) *browser {
		return site.browse("bikecosts"+zone, given{"zone": label}).signedIn().send("/z", "z="+value).get("/fares?q=bike")
	}
	plain := func(item string) *browser {
		return site.browse(item+"coststown", given{"item": item}).signedIn().get("/fares?q=" + item)
	}
	byZone := teach(t, "Show the fare in a zone", pick("Coast", "4", "coast"), pick("Hills", "5", "hills"))
	byItem := teach(t, "Show the fare", plain("bike"), plain("horse"))
	me := accountOf(username)
	require.Contains(t, me.read(t, byZone, given{"zone": "Moors"}), "bikecostsmoors")
	require.Contains(t, me.read(t, byItem, given{"item": "cart"}), "cartcoststown")
	require.Contains(t, me.read(t, byZone, given{"zone": "Hills"}), "bikecostshills")
	require.Contains(t, me.read(t, byZone, given{"zone": "Moors"}), "bikecostsmoors")
	require.Len(t, me.kept, 3, "each choice has a session of its own, so runs side by side cannot change each other's")
}

func TestAnInputThatOnlyTheSessionKeepsIsSent(t *testing.T) {
	t.Parallel()
	site := newTariffSite(t, new(int))
	record := func(place, item string) *browser {
		return site.browse(item+"costs"+place, given{"place": place, "item": item}).get("/").get("/near?p=" + place).get("/fares?q=" + item)
	}
	s := teach(t, "Show the fare at a place", record("quay", "bike"), record("weir", "horse"))
	require.Contains(t, accountOf("").read(t, s, given{"place": "lock", "item": "cart"}), "cartcostslock")
}

func (b *browser) withCookie(name, value string) *browser {
	address, err := url.Parse(b.base)
	require.NoError(b.t, err)
	b.client.Jar.SetCookies(address, []*http.Cookie{{Name: name, Value: value}})
	return b
}

func TestAChoiceThatNoRequestMadeIsSentAsItsCookie(t *testing.T) {
	t.Parallel()
	site := newTariffSite(t, new(int))
	me, bike := accountOf(""), given{"item": "bike"}
	for name, b := range map[string]*browser{
		"a script wrote it":      site.browse("bikecostsNOK", bike).get("/").withCookie("z", "NOK"),
		"the browser had it yet": site.browse("bikecostsNOK", bike).withCookie("z", "NOK").get("/"),
	} {
		s := teach(t, "Show the fare", b.withCookie("timezone", "UTC").get("/fares?q=bike"))
		require.Contains(t, me.read(t, s, given{"item": "cart"}), "cartcostsNOK", name)
		require.NotContains(t, fmt.Sprint(s.Steps), "timezone", "what a script notes by itself is no choice")
	}

	typed := site.browse("bikecostsquay", given{"item": "bike", "place": "quay"}).get("/").withCookie("z", "quay").get("/fares?q=bike")
	answer := me.read(t, teach(t, "Show the fare at a place", typed), given{"item": "cart", "place": "a;b"})
	require.Contains(t, answer, "cartcostsa%3Bb", "an input cannot begin another cookie")
}

func TestRecordingsThatDisagreeOnAChoiceAreRefused(t *testing.T) {
	t.Parallel()
	site := newPlannedSite(t, sessionRoutes{
		"GET /{$}": showPage(`<a href="/view?vat=net">Net</a>`),
		"GET /view": func(w http.ResponseWriter, r *http.Request, _ given) {
			http.SetCookie(w, &http.Cookie{Name: "vat", Value: "net"})
			http.Redirect(w, r, "/", http.StatusFound)
		},
		"GET /api/fares": func(w http.ResponseWriter, r *http.Request, _ given) {
			writeJSON(w, given{"fare": r.FormValue("q") + "fare"})
		},
	})
	plain := site.browse("bikefare", given{"item": "bike"}).get("/").get("/api/fares?q=bike")
	chosen := site.browse("cartfare", given{"item": "cart"}).get("/").get("/view?vat=net").get("/api/fares?q=cart")
	requireRefusal(t, "cookie vat", "Show the fare", plain, chosen)
	requireRefusal(t, "cookie vat", "Show the fare", chosen, plain)
}

func TestWhatAGuestsScriptStoresInTheSessionStays(t *testing.T) {
	t.Parallel()
	site := newPlannedSite(t, sessionRoutes{
		"GET /{$}":  showPage(""),
		"PUT /view": func(_ http.ResponseWriter, _ *http.Request, session given) { session["in"] = "fathoms" },
		"GET /depth": func(w http.ResponseWriter, r *http.Request, session given) {
			writeJSON(w, given{"depth": r.FormValue("q") + cmp.Or(session["in"], "metres")})
		},
	})
	b := site.browse("quayfathoms", given{"q": "quay"}).get("/").sendValue(http.MethodPut, "/view", given{"scale": "old"}).get("/depth?q=quay")
	require.Contains(t, string(accountOf("").run(t, teach(t, "Show the depth", b), given{"q": "weir"}, true).Result), "weirfathoms")
}

func TestAChoiceWhoseIDNothingMapsNeedsAnotherExample(t *testing.T) {
	t.Parallel()
	site := newTariffSite(t, new(int))
	taught := site.browse("bikecostscoast", given{"zone": "coast"}).get("/about").send("/z", "z=4").get("/fares?q=bike")
	taught.recording.Clicks = []trace.Click{{At: taught.recording.Exchanges[1].Started, Label: "Coast", Value: "4", MayBeName: true}}
	taught.recording.Exchanges[0].Started = taught.recording.Exchanges[0].Started.Add(-time.Second)
	requireRefusal(t, "different zone", "Show the fare in a zone", taught)
}

func TestATrackerThatReportsAClickIsNoChoice(t *testing.T) {
	t.Parallel()
	site := newTariffSite(t, new(int))
	taught := site.browse("bikecoststown", given{"item": "bike"}).get("/about").send("/seen", "event=click").get("/fares?q=bike")
	clicked, sent := time.Now().Add(time.Second), taught.recording.Exchanges
	sent[1].Started, sent[2].Started, taught.recording.Clicks = clicked, clicked, []trace.Click{{At: clicked, Label: "Find"}}
	require.Len(t, teach(t, "Show the fare", taught).Steps, 1)
}

func TestAConsentStaysWhateverItsButtonSays(t *testing.T) {
	t.Parallel()
	site := newPlannedSite(t, sessionRoutes{
		"GET /notices/{name}": func(w http.ResponseWriter, r *http.Request, _ given) {
			if _, err := r.Cookie("tc"); err != nil {
				http.Redirect(w, r, "/wall", http.StatusFound)
				return
			}
			writePage(w, `<p class=notice-text>Beware of `+r.PathValue("name")+`ledge</p>`)
		},
		"GET /wall": showPage(`<form method=post action="/wall/save"><button name=all value=yes>Save</button></form>`),
		"POST /wall/save": func(w http.ResponseWriter, _ *http.Request, _ given) {
			http.SetCookie(w, &http.Cookie{Name: "tc", Value: token(), Path: "/"})
		},
	})
	record := func(name string) *browser {
		b := site.browse("Beware of "+name+"ledge", given{"name": name})
		return b.get("/notices/"+name).send("/wall/save", "all=yes").get("/notices/" + name)
	}
	result := accountOf("").run(t, teach(t, "Read a notice", record("north"), record("south")), given{"name": "east"}, true)
	require.Contains(t, string(result.Result), "Beware of eastledge", result.Reason)
}

func TestAChoiceMadeBesideASearchStays(t *testing.T) {
	t.Parallel()
	site := newPlannedSite(t, sessionRoutes{
		"GET /{$}": showPage(`<form method=post action="/ask"><input name=q><select name=z><option>town<option>coast</select><button>Go</button></form>`),
		"POST /ask": func(w http.ResponseWriter, r *http.Request, session given) {
			session["zone"] = r.FormValue("z")
			http.Redirect(w, r, "/fares?q="+r.FormValue("q"), http.StatusSeeOther)
		},
		"GET /fares": func(w http.ResponseWriter, r *http.Request, session given) {
			writeJSON(w, []given{{"fare": r.FormValue("q") + "costs" + cmp.Or(session["zone"], "town")}})
		},
	})
	record := func(item string) *browser {
		return site.browse(item+"costscoast", given{"item": item}).get("/").send("/ask", "z=coast&q="+item)
	}
	s := teach(t, "Show the fare", record("bike"), record("horse"))
	require.Contains(t, accountOf("").read(t, s, given{"item": "cart"}), "cartcostscoast")
}

func TestAFilterThatWasPickedStaysAlthoughTheWholeListShowsItsRows(t *testing.T) {
	t.Parallel()
	site := newPlannedSite(t, sessionRoutes{"GET /boats": func(w http.ResponseWriter, r *http.Request, _ given) {
		rows := given{"": "<li class=boat>Curlew<li class=boat>Dunlin", "sail": "<li class=boat>Curlew"}[r.FormValue("rig")]
		writePage(w, `<a href="/boats?rig=sail">Under sail</a><ul class=boats>`+rows+`</ul>`)
	}})
	s := teach(t, "List the sailing boats", site.browse("Curlew", nil).get("/boats").get("/boats?rig=sail"))
	result := accountOf("").read(t, s, nil)
	require.Contains(t, result, "Curlew")
	require.NotContains(t, result, "Dunlin")
}
