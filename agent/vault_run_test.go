package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/vault"
	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

const (
	clubPassword = "tern & gull 7"
	clubSession  = "Zk3vQ9pLm2Xw8RtB4c"
)

// A club is a site for members, which repeats to them their cookies and whatever it is set to say.
type club struct {
	*Agent
	t            *testing.T
	origin, site string
	says         atomic.Pointer[string]
	cookies      atomic.Pointer[string]
	signIns      atomic.Int64
	ahead        atomic.Int64
}

// newClub installs two skills: signs-in, and has-cookie, which cannot sign in.
func newClub(t *testing.T) *club {
	t.Helper()
	c := &club{t: t}
	c.says.Store(new("welcome"))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch c.cookies.Store(new(r.Header.Get("Cookie"))); {
		case string(body) == "mara "+clubPassword:
			c.signIns.Add(1)
			w.Header().Set("Set-Cookie", "sid="+clubSession)
		case strings.Contains(r.Header.Get("Cookie"), "sid="+clubSession):
			_ = json.NewEncoder(w).Encode([]map[string]string{{"name": *c.says.Load()}})
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	t.Cleanup(server.Close)
	c.origin, c.site = server.URL, server.Listener.Addr().String()
	c.reopen(t.TempDir())
	read := skill.Skill{
		Format: skill.Format, Name: "news", Site: c.site,
		Steps: []skill.Step{{Method: http.MethodGet, Origin: c.origin, Path: "/news"}},
		Outcome: skill.Outcome{
			As: skill.AsData, From: skill.Selector{In: skill.JSON, Rows: "/*"},
			Fields: []skill.Field{{Path: "/*/name", Type: skill.TypeString}},
		},
	}
	signsIn, hasCookie := read, read
	signsIn.ID, hasCookie.ID = "signs-in", "has-cookie"
	signsIn.SignIn = []skill.Step{
		{
			Method: http.MethodPost, Origin: c.origin, Path: "/login",
			Body: &skill.Body{Kind: skill.Text, Text: "${vault.username} ${vault.password}"},
		},
	}
	hasCookie.Auth = &skill.Auth{Kinds: []string{"cookie"}, Cookies: []string{"sid"}}
	require.NoError(t,
		errors.Join(c.Library.Install(&signsIn, library.Source{}), c.Library.Install(&hasCookie, library.Source{})))
	return c
}

// reopen stands for a new process.
func (c *club) reopen(dir string) {
	a, err := Open(dir)
	require.NoError(c.t, err)
	a.Vault.WorkFactor = 4
	a.Home.Now = func() time.Time { return time.Now().Add(time.Duration(c.ahead.Load())) }
	c.Agent = a
}

func (c *club) run(id string) replay.Result {
	c.t.Helper()
	result, err := c.Runner.Run(c.t.Context(), id, replay.Call{})
	require.NoError(c.t, err)
	return result
}

func (c *club) requireStatus(login, session string) {
	c.t.Helper()
	sites, err := c.Logins.Sites()
	require.NoError(c.t, err)
	require.NotEmpty(c.t, sites)
	require.Equal(c.t, []string{c.site, login, session}, []string{sites[0].Site, sites[0].Login, sites[0].Session})
	require.ElementsMatch(c.t, []string{"signs-in", "has-cookie"}, sites[0].Skills)
}

func (c *club) importCookies() (vault.ImportedCookies, error) {
	path := filepath.Join(c.t.TempDir(), "cookies.txt")
	require.NoError(c.t, os.WriteFile(path, fmt.Appendf(nil, "127.0.0.1\tFALSE\t/news\tFALSE\t%[1]d\tsid\t%[2]s\n"+
		"127.0.0.1\tFALSE\t/\tFALSE\t%[1]d\tprefs\t{\"a\": 1}\n127.0.0.1\tFALSE\t/admin\tFALSE\t%[1]d\telsewhere\tx\n"+
		"127.0.0.1\tFALSE\t/\tFALSE\t1\told\tx\nother.example\tFALSE\t/\tFALSE\t0\tsid\tx\n", time.Now().Add(time.Hour).Unix(), clubSession), 0o600))
	return c.Vault.ImportCookies(c.t.Context(), c.origin, path)
}

func TestARunUsesImportedCookiesUntilTheyExpire(t *testing.T) {
	t.Parallel()
	for _, id := range []string{"has-cookie", "signs-in"} {
		c := newClub(t)
		c.requireStatus(vault.LoginNone, vault.SessionNone)
		require.Equal(t, replay.CodeLoginRequired, c.run(id).Code)
		imported, err := c.importCookies()
		require.NoError(t, err)
		require.Equal(t, []int{3, 1}, []int{imported.Saved, imported.Expired})
		c.requireStatus(vault.LoginNone, vault.SessionImported)

		c.says.Store(new("you are " + clubSession))
		require.JSONEq(t, `[{"name":"you are [from vault]"}]`, string(c.run(id).Result))
		require.Equal(t, "sid="+clubSession+`; prefs={"a": 1}`, *c.cookies.Load())

		c.ahead.Store(int64(2 * time.Hour))
		c.requireStatus(vault.LoginNone, vault.SessionExpired)
		require.Equal(t, replay.CodeLoginRequired, c.run(id).Code)
	}
}

func TestASavedCookieHeaderIsSentAsItWasGiven(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	header := "sid=" + clubSession + `; prefs={"a": 1}; quoted="x y"`
	require.NoError(t, c.Vault.SetSecret(c.origin, "cookie", "Cookie: "+header))
	require.Equal(t, replay.Succeeded, c.run("has-cookie").Status)
	require.Equal(t, header, *c.cookies.Load())
	forPage, err := c.Vault.CookiesFor(c.origin)
	require.NoError(t, err)
	require.Contains(t, forPage, cookies.Cookie{Name: "prefs", Value: `{"a": 1}`, Domain: "127.0.0.1", Path: "/"})
}

func TestAResultHoldsNoneOfItsSitesSecrets(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	require.NoError(t, errors.Join(
		c.Vault.SetLogin(c.origin, "ines", "spare-password-1"), c.Vault.SetLogin(c.origin, "mara", clubPassword),
		c.Vault.SetSecret(c.origin, "api_key", "unused-key-2"), c.Vault.SetLogin("https://other.example", "mara", "spring-2026"),
	))
	c.says.Store(new("mara, " + clubPassword + ", tern+%26+gull+7, tern &amp; gull 7, spare-password-1, unused-key-2, " +
		clubSession + ", spring-2026"))
	// The second run is on the kept session, and sends no password.
	for range 2 {
		require.JSONEq(t, `[{"name":"mara, `+strings.Repeat("[from vault], ", 6)+`spring-2026"}]`,
			string(c.run("signs-in").Result))
		c.reopen(c.Home.Dir)
	}
	require.EqualValues(t, 1, c.signIns.Load())
	c.requireStatus(vault.LoginSaved, vault.SessionKept)
	require.Equal(t, "mara [from vault] [from vault]", c.Vault.Masker().Text("mara spring-2026 "+clubPassword),
		"a page may be any site's")
}

func TestAnOwnerOnlyLoginServesOnlyTheProcessThatHasItsPassphrase(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	require.NoError(t, c.Vault.SetLogin(c.origin, "mara", clubPassword))
	require.Equal(t, replay.Succeeded, c.run("signs-in").Status)
	require.ErrorContains(t, c.Vault.LockEntry(c.origin, "short"), "at least 8")
	require.NoError(t, c.Vault.LockEntry(c.origin, "correct horse"))
	requireShut := func() {
		c.reopen(c.Home.Dir)
		c.requireStatus(vault.LoginOwnerOnly, vault.SessionNone)
		require.Contains(t, c.run("signs-in").Reason, "owner-only")
	}
	requireShut()
	require.ErrorIs(t, c.Vault.SetLogin(c.origin, "mara", "another"), vault.ErrOwnerOnly)
	_, err := c.importCookies()
	require.ErrorContains(t, err, "owner-only")

	typed := "wrong horse"
	c.Vault.AskOwner(vault.Owner{Passphrase: func(string) (string, error) { return typed, nil }})
	_, err = c.Runner.Run(t.Context(), "signs-in", replay.Call{})
	require.ErrorContains(t, err, "passphrase is wrong")
	typed = "correct horse"
	c.says.Store(new(clubPassword))
	require.JSONEq(t, `[{"name":"[from vault]"}]`, string(c.run("signs-in").Result))
	requireShut()

	require.Error(t, c.Vault.UnlockEntry(c.origin, "wrong horse"))
	require.NoError(t, c.Vault.UnlockEntry(c.origin, "correct horse"))
	require.Equal(t, replay.Succeeded, c.run("signs-in").Status)
}

func TestTheOwnerIsAskedForALoginOnlyWhileItIsMissing(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	typed := []string{"", clubPassword}
	c.Vault.AskOwner(vault.Owner{Login: func(origin string) (username, password string, _ error) {
		require.Equal(t, c.origin, origin)
		require.NotEmpty(t, typed, "asked once too often")
		password, typed = typed[0], typed[1:]
		return "mara", password, nil
	}})
	codes := []replay.Code{c.run("has-cookie").Code, c.run("signs-in").Code, c.run("signs-in").Code, c.run("signs-in").Code}
	require.Equal(t, []replay.Code{replay.CodeLoginRequired, replay.CodeLoginRequired, "", ""}, codes)
}
