package learn_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

func TestAFurtherValueOfTheSignInIsTheCallersOwnInLaterRequests(t *testing.T) {
	t.Parallel()
	withOneAndTwo(t, func(t *testing.T, some func(...*browser) []*browser) {
		notes := given{}
		site := newPlannedSite(t, sessionRoutes{
			"GET /enter": showPage(`<form method=post><input name=user><input type=password name=pass><input name="auth[book]"></form>`),
			"POST /enter": func(w http.ResponseWriter, r *http.Request, _ given) {
				http.SetCookie(w, &http.Cookie{Name: "key", Value: token()})
				http.Redirect(w, r, "/notes?book="+r.FormValue("auth[book]"), http.StatusFound)
			},
			// The page has a second form, whose field is called as the address's parameter is.
			"/notes": func(w http.ResponseWriter, r *http.Request, _ given) {
				book := r.URL.Query().Get("book")
				notes[book] = r.PostFormValue("text")
				writePage(w, `<form><input name=book value="`+book+`"></form><p class=notes>`+notes[book]+`</p><form method=post><input name=text></form>`)
			},
		})
		add := func(text string) *browser {
			return site.browse(text, given{"text": text}).get("/enter").
				send("/enter", "user="+username+"&pass="+password+"&auth[book]=harbour.db").send("/notes?book=harbour.db", "text="+text)
		}
		s := teach(t, "Add a note", some(add("Sweep"), add("Scrub"))...)
		shared, err := sharing.ShapeOf(s).Marshal()
		require.NoError(t, err)
		require.NotContains(t, string(shared), "harbour.db")

		runner := replay.Runner{Credentials: savedSecrets{"username": username, "password": password, "auth_book": "quarry.db"}}
		result := runner.Run(t.Context(), s, replay.Call{Inputs: given{"text": "Blast"}, Confirm: true})
		require.Equal(t, replay.Succeeded, result.Status, result.Reason)
		require.Equal(t, "Blast", notes["quarry.db"])
	})
}

func TestATableOfTwoColumnsWithAHeadIsRows(t *testing.T) {
	t.Parallel()
	site := newPlannedSite(t, sessionRoutes{"GET /tables/{name}": func(w http.ResponseWriter, r *http.Request, _ given) {
		name := r.PathValue("name")
		writePage(w, `<table class=columns><thead><tr><th>Column<td>Type</thead><tr><th>`+name+`key<td>integer<tr><th>`+name+`note<td>text</table>`)
	}})
	show := func(name string) *browser {
		return site.browse("Column Type "+name+"key integer "+name+"note text", given{"table": name}).get("/tables/" + name)
	}
	s := teach(t, "Show the columns of a table", show("berths"), show("crews"))
	require.JSONEq(t, `[{"Column": "shipskey", "Type": "integer"}, {"Column": "shipsnote", "Type": "text"}]`,
		accountOf("").read(t, s, given{"table": "ships"}))
}

// newTracker has a page for each issue, whose form holds the priority and takes a note.
func newTracker(t *testing.T, prefix string, priorities, notes given) (addNote func(id, note string) *browser) {
	site := newPlannedSite(t, sessionRoutes{"/tracker/{page}": func(w http.ResponseWriter, r *http.Request, _ given) {
		id := strings.TrimPrefix(r.PathValue("page"), prefix)
		if r.Method == http.MethodPost {
			priorities[id], notes[id] = r.FormValue("priority"), r.FormValue("note")
		}
		writePage(w, `<h2>Issue `+id+`</h2><p class=note>`+notes[id]+`</p><form method=post><input name=priority value=`+priorities[id]+`><textarea name=note></textarea></form>`)
	}})
	return func(id, note string) *browser {
		page := "/tracker/" + prefix + id
		return site.browse(note, given{"issue": id, "note": note}).get(page).send(page, "priority="+priorities[id]+"&note="+note)
	}
}

func TestAFieldThatEqualsAnInputByChanceKeepsItsRecordsValue(t *testing.T) {
	t.Parallel()
	priorities, notes := given{"120": "120", "7": "30"}, given{}
	s := teach(t, "Add a note to an issue", newTracker(t, "", priorities, notes)("120", "Ordered"))
	result := accountOf("").run(t, s, given{"issue": "7", "note": "Waiting"}, true)
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	require.Equal(t, "Waiting", notes["7"])
	require.Equal(t, "30", priorities["7"])
}

func TestAnInputThatOnlyAnUntouchedFieldHoldsIsRefused(t *testing.T) {
	t.Parallel()
	recorded := newTracker(t, "x", given{"2": "2"}, given{})("2", "Ordered")
	_, err := learn.Learn([]learn.Recording{recorded.recording}, "Add a note to an issue")
	require.ErrorContains(t, err, "no request carries the input issue")
}

func TestAShortNumberAfterItsOwnNameIsTheInput(t *testing.T) {
	t.Parallel()
	priorities, notes := given{"2": "2", "7": "3"}, given{}
	s := teach(t, "Add a note to an issue", newTracker(t, "issue", priorities, notes)("2", "Ordered"))
	result := accountOf("").run(t, s, given{"issue": "7", "note": "Waiting"}, true)
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	require.Equal(t, given{"2": "Ordered", "7": "Waiting"}, notes)
	require.Equal(t, given{"2": "2", "7": "3"}, priorities)
}

func TestATokenIsFoundUnderAnotherInstallationsName(t *testing.T) {
	t.Parallel()
	tag, secret := "RUT3U", token()
	site := newPlannedSite(t, sessionRoutes{
		"GET /{$}": func(w http.ResponseWriter, _ *http.Request, _ given) {
			http.SetCookie(w, &http.Cookie{Name: "CSRF-Token-" + tag, Value: secret})
			writePage(w, "")
		},
		"GET /rest/folders/{name}": func(w http.ResponseWriter, r *http.Request, _ given) {
			if r.Header.Get("X-CSRF-Token-"+tag) != secret {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			writeJSON(w, given{"path": r.PathValue("name") + "shelf"})
		},
	})
	b := site.browse("aldershelf", given{"folder": "alder"}).get("/")
	b.header.Set("X-CSRF-Token-"+tag, secret)
	s := teach(t, "Show where a folder is", b.get("/rest/folders/alder"))
	tag, secret = "FS6HC", token()
	require.JSONEq(t, `{"path": "firshelf"}`, accountOf("").read(t, s, given{"folder": "fir"}))
}

func TestASelectorsSyntaxIsNotWithheldAsTheUsersData(t *testing.T) {
	t.Parallel()
	site := newPlannedSite(t, sessionRoutes{
		"GET /{$}":     showPage(`<a href=/logout>Log out</a>`),
		"GET /columns": func(w http.ResponseWriter, _ *http.Request, _ given) { writeJSON(w, []string{"name", "value"}) },
		"/notes": func(w http.ResponseWriter, r *http.Request, _ given) {
			writePage(w, `<p class=note>`+r.FormValue("text")+`</p><form method=post><input type=hidden name=guard value=`+token()+`><input name=text></form>`)
		},
	})
	b := site.browse("Sweep", given{"text": "Sweep"}).signedIn().get("/columns").get("/notes")
	form := string(b.recording.Exchanges[len(b.recording.Exchanges)-1].ResponseBody)
	guard := regexp.MustCompile(`value=(\w+)`).FindStringSubmatch(form)[1]
	shape := sharing.ShapeOf(teach(t, "Add a note", b.send("/notes", "guard="+guard+"&text=Sweep"))).Skill()
	require.Equal(t, skill.Selector{In: skill.HTML, Path: `input[name="guard"]`, Attr: "value"}, shape.Steps[0].Bind[0].From)
}
