package agent

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/replay"
)

func (r *reader) signIn() {
	r.t.Helper()
	r.act("login", "", "")
	r.act("click", r.ref(`button "Sign in"`), "")
}

func (r *reader) close() { require.NoError(r.t, r.agent.Sessions.Close(r.Session)) }

// restarted returns another agent in the same home, which shares no memory with the first.
func restarted(t *testing.T, a *Agent) *Agent {
	next, err := Open(a.Home.Dir)
	require.NoError(t, err)
	t.Cleanup(next.Sessions.CloseAll)
	return next
}

func requireInNoFile(t *testing.T, dir, secret string) {
	require.NoError(t, filepath.WalkDir(dir, func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		require.NotContains(t, string(data), secret, path)
		return err
	}))
}

func runFor(t *testing.T, a *Agent, id, word string) replay.Result {
	result, err := a.Runner.Run(t.Context(), id, replay.Call{Inputs: map[string]string{"word": word}})
	require.NoError(t, err)
	return result
}

func TestASessionCookieLastsUntilItsSignOut(t *testing.T) {
	t.Parallel()
	a, site, neighbour := browsingAgent(t), membersShop(t), newPageSite(t)
	echo := func(w http.ResponseWriter, r *http.Request) { writePage(w, "sent [%s]", r.Header.Get("Cookie")) }
	site.HandleFunc("/echo", echo)
	neighbour.HandleFunc("/", echo)
	// The site does not revoke the session, so only the vault can make the sign-out last.
	site.HandleFunc("/leave", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Set-Cookie", "sid=; Max-Age=0")
		writePage(w, "Goodbye")
	})
	require.NoError(t, a.Vault.SetLogin(site.url, "mara", clubPassword))
	leftOpen := readPage(t, a, teach.PageRequest{URL: site.url})
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	page.signIn()
	page.close()
	leftOpen.close()
	requireInNoFile(t, a.Home.Dir, clubSession)

	a = restarted(t, a)
	page = readPage(t, a, teach.PageRequest{URL: site.url + "/echo"})
	require.Contains(t, page.Snapshot, "sent [sid="+mask.Mark+"]", "no clearance comes with it")
	page.act("goto", "", neighbour.url)
	require.Contains(t, page.Snapshot, "sent []", "another port is another site")
	page.act("goto", "", site.url)
	require.Equal(t, 1, site.count("/login"))
	learned := page.search("kale")
	require.Contains(t, string(runFor(t, a, learned.Skill, "leek").Result), "leek")

	forSeller, err := a.Teacher.OpenSession(t.Context(), teach.PageRequest{URL: site.url},
		library.Source{MendedFrom: "http://127.0.0.1:1"})
	require.NoError(t, err)
	require.Equal(t, replay.CodeLoginRequired, forSeller.Page(0).Wall)

	readPage(t, a, teach.PageRequest{URL: site.url + "/leave"}).close()
	require.Equal(t, replay.CodeLoginRequired, readPage(t, a, teach.PageRequest{URL: site.url}).Wall)
}

func TestATaskInAPageThatBeganSignedInRunsSignedIn(t *testing.T) {
	t.Parallel()
	// Nothing here tells a session by its looks: the cookie's name is odd, its value short, and no link signs out.
	const cookie = "i_like_seeds=5f3a9c1e7b2d8046"
	a, site := browsingAgent(t), newPageSite(t)
	site.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Cookie") != cookie {
			writePage(w, "%s", signInForm("/login"))
			return
		}
		writePage(w, "%s", searchPage(fetching("/api/packets", "")))
	})
	site.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", cookie)
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	site.HandleFunc("/api/packets", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Cookie") != cookie {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		writePackets(w, r)
	})
	require.NoError(t, a.Vault.SetLogin(site.url, "mara", clubPassword))
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	page.signIn()
	page.close()

	result := runFor(t, a, readPage(t, a, teach.PageRequest{URL: site.url}).search("kale").Skill, "leek")
	require.Contains(t, string(result.Result), "leek", result.Reason)
	require.Equal(t, replay.ViaHTTP, result.Via)
}

func TestATokenInLocalStorageLastsUntilItsSignOut(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	var token atomic.Value
	token.Store("tk7Qm2Zx9LpR4vBn8sWd3Yc6")
	site.page("/{$}", `<body><script>
		const held = JSON.parse(localStorage.account ?? 'null');
		const signIn = async (form) => {
			localStorage.account = await (await fetch('/api/enter', {method: 'POST', body: form.pass.value})).text();
			location.reload();
		};
		if (held) location.replace('/app');
		else document.write('<form onsubmit="signIn(this); return false"><input name=user>' +
			'<input type=password name=pass><button>Sign in</button></form>');
	</script>`)
	site.page("/app", `<button onclick="localStorage.clear(); location = '/'">Leave</button><p id=held></p>
		<script>held.innerText = 'holding ' + JSON.parse(localStorage.account).access_token</script>`+
		searchPage(fetching("/api/packets", `headers: {Authorization: 'Bearer ' + JSON.parse(localStorage.account).access_token}`)))
	site.HandleFunc("POST /api/enter", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"name": "mara", "access_token": "` + token.Load().(string) + `"}`))
	})
	site.HandleFunc("/api/packets", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token.Load().(string) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		writePackets(w, r)
	})
	require.NoError(t, a.Vault.SetLogin(site.url, "mara", clubPassword))
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	page.signIn()
	page.act("wait", "", "holding")
	page.close()
	requireInNoFile(t, a.Home.Dir, token.Load().(string))

	a = restarted(t, a)
	page = readPage(t, a, teach.PageRequest{URL: site.url + "/app"})
	require.Contains(t, page.Snapshot, "holding "+mask.Mark)
	learned := page.search("kale")
	result := runFor(t, a, learned.Skill, "leek")
	require.Contains(t, string(result.Result), "leek", result.Reason)
	require.Equal(t, replay.ViaHTTP, result.Via)

	page = readPage(t, a, teach.PageRequest{URL: site.url + "/app"})
	page.act("click", page.ref(`button "Leave"`), "")
	page.act("wait", "", "Sign in")
	page.close()
	require.Equal(t, replay.CodeLoginRequired, runFor(t, a, learned.Skill, "leek").Code)
	page = readPage(t, a, teach.PageRequest{URL: site.url})
	require.Equal(t, replay.CodeLoginRequired, page.Wall)

	// A new sign-in's token reaches the skill that was learned with the old one.
	token.Store("tk2Hs8Jw5NfK1gTa6uEe9Xb4")
	page.signIn()
	page.act("wait", "", "holding")
	page.close()
	require.Contains(t, string(runFor(t, a, learned.Skill, "chard").Result), "chard")
}

func TestAGuestsCookiesAreNotKeptButASignInByLinkIs(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "visit=Zq81Lm40Xc72Pv63Ba95")
		writePage(w, "sent [%s]", r.Header.Get("Cookie"))
	})
	site.HandleFunc("/link", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Set-Cookie", "sid="+clubSession+"; HttpOnly; Secure; Partitioned; SameSite=Strict")
		writePage(w, `<a href="/logout">Log out</a>`)
	})
	readPage(t, a, teach.PageRequest{URL: site.url}).close()
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	require.Contains(t, page.Snapshot, "sent []")
	page.act("goto", "", site.url+"/link")
	page.close()
	page = readPage(t, a, teach.PageRequest{URL: site.url})
	require.Contains(t, page.Snapshot, "sid="+mask.Mark)

	// What the user removes from the vault is not put back by a tab that is still open.
	require.NoError(t, a.Vault.RemoveEntry(site.url))
	page.act("goto", "", site.url+"/link")
	page.close()
	kept, err := a.Vault.Cookies(strings.TrimPrefix(site.url, "http://"))
	require.NoError(t, err)
	require.Empty(t, kept)
}
