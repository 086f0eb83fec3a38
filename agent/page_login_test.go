package agent

import (
	"errors"
	"fmt"
	"html"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/internal/chromium"
	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/replay"
)

func signInForm(action string) string {
	return `<form method=post action="` + action + `"><input name=user><input type=password name=pass>
		<button type=button onclick="form.pass.type = 'text'">Show</button><button>Sign in</button></form>`
}

// membersShop is a seedShop behind a login, and careless enough to repeat the password.
func membersShop(t *testing.T) *pageSite {
	s := newPageSite(t)
	member := func(r *http.Request) bool {
		cookie, err := r.Cookie("sid")
		return err == nil && cookie.Value == clubSession
	}
	s.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		if !member(r) {
			writePage(w, "%s", signInForm("/login"))
			return
		}
		writePage(w, "<title>%[1]s</title><p>Welcome, with %[1]s</p>%s", html.EscapeString(r.FormValue("with")),
			searchPage(fetching("/api/packets", "")))
	})
	s.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("user") == "mara" && r.FormValue("pass") == clubPassword {
			w.Header().Set("Set-Cookie", "sid="+clubSession+"; HttpOnly")
			w.Header().Add("Set-Cookie", "cf_clearance=passed; Max-Age=3600")
			w.Header().Add("Set-Cookie", "datadome=passed; Max-Age=3600; Secure; SameSite=None; Partitioned")
		}
		http.Redirect(w, r, "/?with="+url.QueryEscape(r.FormValue("pass")), http.StatusSeeOther)
	})
	s.HandleFunc("/api/packets", func(w http.ResponseWriter, r *http.Request) {
		if !member(r) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		writePackets(w, r)
	})
	return s
}

func TestALoginIsFilledFromTheVaultAndNeverShown(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), membersShop(t)
	require.NoError(t, a.Vault.SetLogin(site.url, "mara", clubPassword))
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	require.Equal(t, replay.CodeLoginRequired, page.Wall)
	page.act("login", "", "")
	page.act("click", page.ref(`button "Show"`), "")
	require.Contains(t, page.Snapshot, `text "pass" = [secret]`)
	page.act("click", page.ref(`button "Sign in"`), "")
	require.Contains(t, page.Snapshot, "Welcome, with "+mask.Mark)
	require.Equal(t, mask.Mark, page.Title)
	require.Equal(t, site.url+"/?with="+mask.Mark, page.URL)
	err := page.try("press", "", clubPassword)
	require.ErrorContains(t, err, mask.Mark)
	require.NotContains(t, err.Error(), "gull")

	page.search("kale")
	requirePackets(t, resolved(t, a, wanting(packetSearch, "leek")), replay.ViaHTTP, "leek")
	require.NoError(t, filepath.WalkDir(a.Home.Dir, func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if filepath.Base(filepath.Dir(filepath.Dir(path))) != "recordings" {
			require.NotContains(t, string(data), "gull", path)
		}
		return err
	}))
}

func TestALoginIsFilledOnlyForTheOriginThatItWasSavedFor(t *testing.T) {
	t.Parallel()
	a, saved, other := browsingAgent(t), newPageSite(t), membersShop(t)
	require.NoError(t, a.Vault.SetLogin(saved.url, "mara", clubPassword))
	saved.page("/posts-elsewhere", signInForm(other.url+"/login"))
	saved.page("/frames-another", `<iframe src="`+other.url+`"></iframe>`)
	requireMissing := func(err error) {
		t.Helper()
		missing, _ := errors.AsType[*browser.MissingLoginError](err)
		require.Equal(t, &browser.MissingLoginError{Origin: other.url}, missing, err)
	}
	page := readPage(t, a, teach.PageRequest{URL: other.url})
	requireMissing(page.try("login", "", ""))
	page.act("goto", "", saved.url+"/frames-another")
	requireMissing(page.try("login", page.ref(`password "pass"`), ""))
	page.act("goto", "", saved.url+"/posts-elsewhere")
	require.ErrorContains(t, page.try("login", "", ""), "signs in to its own origin")

	// A button can send its form elsewhere too.
	saved.page("/button",
		`<form method=post><input name=user><input type=password name=pass><button formaction="`+other.url+`/login">Go</button></form>`)
	page.act("goto", "", saved.url+"/button")
	require.ErrorContains(t, page.try("login", "", ""), "signs in to its own origin")
}

func TestAPageSendsImportedCookiesByTheirPathAndDoesNotUndoARenewal(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.HandleFunc("/news/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "turn=second; Path=/")
		writePage(w, "sent %s.", r.Header.Get("Cookie"))
	})
	file := filepath.Join(t.TempDir(), "cookies.txt")
	require.NoError(t, os.WriteFile(file, []byte("127.0.0.1\tFALSE\t/news\tFALSE\t0\tsid\t"+clubSession+
		"\n127.0.0.1\tFALSE\t/\tFALSE\t0\tturn\tfirst\n127.0.0.1\tFALSE\t/admin\tFALSE\t0\telsewhere\tx\n"), 0o600))
	_, err := a.Vault.ImportCookies(t.Context(), site.url, file)
	require.NoError(t, err)
	page := readPage(t, a, teach.PageRequest{URL: site.url + "/news/1"})
	require.Contains(t, page.Snapshot, "sent sid="+mask.Mark+"; turn=first.")
	page.act("goto", "", site.url+"/news/2")
	require.Contains(t, page.Snapshot, "sent sid="+mask.Mark+"; turn=second.")
}

// withoutDisplay has a person's browser run as it always does, but draw nothing.
func withoutDisplay(t *testing.T) {
	browser, err := chromium.Find()
	require.NoError(t, err)
	script := filepath.Join(t.TempDir(), "browser")
	require.NoError(t, os.WriteFile(script,
		fmt.Appendf(nil, "#!/bin/sh\nunset DISPLAY\nexec %q --headless --disable-gpu \"$@\"\n", browser), 0o700))
	t.Setenv("WAYFARE_CHROMIUM", script)
	t.Setenv("DISPLAY", "none")
}

func TestASignInInTheWindowServesLaterWindowsAndPages(t *testing.T) {
	withoutDisplay(t)
	a, site := browsingAgent(t), membersShop(t)
	site.page("/visits",
		`<body><script>document.write('visit ' + (localStorage.visits = Number(localStorage.visits ?? 0) + 1), ' ', document.cookie)</script>`)
	left := make(chan struct{})
	close(left)
	window := func(steps ...capture.Step) string {
		browsed, err := a.Teacher.Browse(t.Context(), teach.Demonstration{
			URL: site.url, Person: func() <-chan struct{} { return left },
			Steps: append(steps, capture.Step{Action: capture.Wait, Selector: "[name=q]"},
				capture.Step{Action: capture.Goto, Value: site.url + "/visits"}),
		})
		require.NoError(t, err)
		return browsed.Answer
	}
	const passes = " cf_clearance=passed; datadome=passed"
	require.Equal(t, "visit 1"+passes, window(
		capture.Step{Action: capture.Fill, Selector: "[name=user]", Value: "mara"},
		capture.Step{Action: capture.Fill, Selector: "[name=pass]", Value: clubPassword},
		capture.Step{Action: capture.Press, Value: "Enter"},
	))

	// An agent's page starts from the profile, without its clearances. The next window goes on from the page.
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	require.Contains(t, page.Snapshot, "Welcome")
	page.act("goto", "", site.url+"/visits")
	require.Contains(t, page.Snapshot, "visit 2")
	require.NotContains(t, page.Snapshot, "passed")
	require.NotContains(t, page.Snapshot, mask.Mark, "the session's cookie stays hidden from scripts")
	forRuns, err := a.Vault.Cookies(strings.TrimPrefix(site.url, "http://"))
	require.NoError(t, err)
	require.Len(t, forRuns, 1)
	require.Equal(t, clubSession, forRuns[0].Value)
	require.NoError(t, a.Sessions.Close(page.Session))
	require.Equal(t, "visit 3"+passes, window())
	require.Equal(t, 1, site.count("/login"))
}

func TestALoginIsNotFilledIntoAFormThatWouldPassItOn(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	require.NoError(t, a.Vault.SetLogin(site.url, "mara", clubPassword))
	const login = `<input name=user><input type=password name=pass>`
	page := readPage(t, a, teach.PageRequest{URL: membersShop(t).url})
	for name, want := range map[string]struct {
		body  string
		fills bool
	}{
		"mail":    {`<form><input name=relay>` + login + `</form>`, false},
		"import":  {`<div>` + login + `<input type=url name=from></div>`, false},
		"no-user": {`<form><input name=smtp_host><input type=password name=pass></form>`, false},
		"captcha": {`<form>` + login + `<input name=captcha><input type=checkbox name=remember></form>`, true},
		"honeypot": {
			`<form><input name=q><input name=website style="position: absolute; left: -9999px">` + login + `</form>`, true,
		},
		"formless": {`<input name=search><div>` + login + `</div>`, true},
	} {
		site.page("/"+name, want.body)
		page.act("goto", "", site.url+"/"+name)
		err := page.try("login", "", "")
		require.Equal(t, want.fills, err == nil, "%s: %v", name, err)
	}
}
