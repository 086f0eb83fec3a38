package agent

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/replay"
)

// A lapsingShop has one session at a time, which a test can end.
type lapsingShop struct {
	*pageSite
	session, order atomic.Value
}

func (s *lapsingShop) endSession() { s.session.Store("a1B2c3D4" + rand.Text()) }

// newLapsingShop asks for a code after the password, if there is one.
func newLapsingShop(t *testing.T, code string) *lapsingShop {
	s := &lapsingShop{pageSite: newPageSite(t)}
	s.endSession()
	forMembers := func(pattern string, handle http.HandlerFunc) {
		s.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if cookie, err := r.Cookie("sid"); err != nil || cookie.Value != s.session.Load() {
				http.Redirect(w, r, "/login", http.StatusSeeOther)
				return
			}
			handle(w, r)
		})
	}
	admit := func(w http.ResponseWriter, r *http.Request) {
		s.endSession()
		w.Header().Set("Set-Cookie", fmt.Sprint("sid=", s.session.Load()))
		http.Redirect(w, r, "/", http.StatusSeeOther)
	}
	s.page("GET /login", signInForm("/login"))
	s.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.FormValue("pass") != clubPassword:
			w.WriteHeader(http.StatusUnauthorized)
		case code == "":
			admit(w, r)
		default:
			w.Header().Set("Set-Cookie", "sid=a1B2c3D4"+rand.Text())
			writePage(w, `<form method=post action=/next><input name=c aria-label=Code><button>Go on</button></form>`)
		}
	})
	s.HandleFunc("POST /next", admit)
	forMembers("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		writePage(w, `<a href=/logout>Sign out</a>%s<form method=post action=/orders><input name=seed aria-label=Wanted>`+
			`<button>Order</button></form>`, searchPage(fetching("/api/packets", "")))
	})
	forMembers("/api/packets", writePackets)
	forMembers("POST /orders", func(w http.ResponseWriter, r *http.Request) {
		s.order.Store(r.FormValue("seed"))
		writePage(w, "<main><h1>Order saved</h1><p>We will send %s</p></main>", r.FormValue("seed"))
	})
	return s
}

// teachOrder teaches a write in a new page, and returns a run of it.
func (s *lapsingShop) teachOrder(t *testing.T, a *Agent) func(word string) replay.Result {
	page := readPage(t, a, teach.PageRequest{URL: s.url, Inputs: map[string]string{"word": "chard"}})
	page.act("fill", page.ref(`text "Wanted"`), "{word}")
	page.click(`button "Order"`)
	learned, err := a.Sessions.Finish(t.Context(), page.Session, teach.Finish{Description: "Order a packet"})
	require.NoError(t, err)
	return func(word string) replay.Result {
		result, err := a.Runner.Run(t.Context(), learned.Skill, replay.Call{Inputs: map[string]string{"word": word}, Confirm: true})
		require.NoError(t, err)
		return result
	}
}

func TestASkillFromAPageThatBeganSignedInSignsInAgain(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newLapsingShop(t, "")
	require.NoError(t, a.Vault.SetLogin(site.url, "mara", clubPassword))
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	page.signIn()
	page.close()

	a = restarted(t, a)
	order := site.teachOrder(t, a)
	search := readPage(t, a, teach.PageRequest{URL: site.url}).search("kale").Skill
	requireInNoFile(t, a.Home.Dir, clubPassword)

	site.endSession()
	found := runFor(t, a, search, "leek")
	require.Contains(t, string(found.Result), "early leek", found.Reason)
	require.Equal(t, replay.ViaHTTP, found.Via)
	site.endSession()
	ordered := order("sorrel")
	require.Equal(t, replay.Succeeded, ordered.Status, ordered.Reason)
	require.Equal(t, "sorrel", site.order.Load())
}

func TestASkillKeepsToThePagesSessionIfThePasswordIsNotEnough(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newLapsingShop(t, "482913")
	require.NoError(t, a.Vault.SetLogin(site.url, "mara", clubPassword))
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	page.signIn()
	page.act("fill", page.ref(`text "Code"`), "482913")
	page.click(`button "Go on"`)
	page.close()

	ordered := site.teachOrder(t, a)("sorrel")
	require.Equal(t, replay.Succeeded, ordered.Status, ordered.Reason)
	require.Equal(t, "sorrel", site.order.Load())
}
