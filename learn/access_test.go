package learn_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// serveInTurn returns a site that handles one request at a time.
func serveInTurn(t *testing.T, handler http.HandlerFunc) *marina {
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return &marina{Server: server}
}

type savedSecrets map[string]string

func (s savedSecrets) Secret(_, name string) (string, bool, error) {
	return s[name], s[name] != "", nil
}

func writeStock(w http.ResponseWriter, r *http.Request) {
	writeJSON(w, map[string][]map[string]string{"items": {{"name": r.FormValue("q") + "line"}}})
}

func teachStock(t *testing.T, site *marina, before func(*browser), query string) *skill.Skill {
	t.Helper()
	var browsers []*browser
	for _, word := range []string{"rope", "canvas"} {
		b := site.browse(t, word+"line", map[string]string{"word": word})
		before(b)
		browsers = append(browsers, b.get("/api/stock?q="+word+query))
	}
	return teach(t, "Find stock", browsers...)
}

var findTar = replay.Call{Inputs: map[string]string{"word": "tar"}}

func TestARecordingThatBeginsSignedInRunsFromTheVault(t *testing.T) {
	t.Parallel()
	secret := token()
	for _, c := range []struct{ header, value, query, kind, name, saved, hint string }{
		{header: "Cookie", value: "_ga=GA1.2.345678; app_session=" + secret, kind: skill.AuthCookie, name: "cookie", saved: "app_session=" + secret, hint: "app_session"},
		{header: "Cookie", value: "app_session=" + secret, kind: skill.AuthCookie, name: "cookie", saved: secret},
		{header: "Authorization", value: "Bearer " + secret, kind: skill.AuthBearer, name: "authorization", saved: secret, hint: "localStorage access_token"},
		{header: "X-Api-Key", value: secret, kind: skill.AuthAPIKey, name: "x_api_key", saved: secret},
		{query: "&t=" + secret, kind: skill.AuthBearer, name: "t", saved: secret, hint: "localStorage access_token"},
	} {
		site := serveInTurn(t, func(w http.ResponseWriter, r *http.Request) {
			if !strings.Contains(r.Header.Get(c.header)+r.FormValue("t"), secret) {
				w.WriteHeader(http.StatusUnauthorized)
			}
			writeStock(w, r)
		})
		s := teachStock(t, site, func(b *browser) {
			if c.header != "" {
				b.header.Set(c.header, c.value)
			}
			b.recording.Storage = []trace.StorageChange{{Origin: site.URL, Area: "local", Key: "access_token", Value: secret}}
		}, c.query)
		requireAbsent(t, s, secret)
		require.True(t, s.NeedsLogin(), c.name)
		require.Equal(t, []string{c.kind}, s.Auth.Kinds)
		require.Equal(t, skill.Candidate, s.State())

		unsaved := new(replay.Runner).Run(t.Context(), s, findTar)
		require.Equal(t, replay.CodeLoginRequired, unsaved.Code)
		next := advice.Wording(func(r advice.Remedy) string { return "secret " + r.Secret }).Text(unsaved.Next)
		require.Contains(t, next, "secret "+c.name)
		require.Contains(t, next, c.hint)
		result := (&replay.Runner{Credentials: savedSecrets{c.name: c.saved}}).Run(t.Context(), s, findTar)
		require.Contains(t, string(result.Result), "tarline", result.Reason)
	}
}

func TestAGuestsCookieIsFetchedOnlyWhenTheSiteRequiresIt(t *testing.T) {
	t.Parallel()
	for required, requests := range map[bool][]int{true: {3, 1}, false: {1, 1}} {
		site := serveInTurn(t, func(w http.ResponseWriter, r *http.Request) {
			if _, err := r.Cookie("session"); r.URL.Path == "/" {
				http.SetCookie(w, &http.Cookie{Name: "session", Value: token()})
				writePage(w, "Welcome")
			} else if err != nil && required {
				w.WriteHeader(http.StatusForbidden)
			} else {
				writeStock(w, r)
			}
		})
		s := teachStock(t, site, func(b *browser) { b.get("/") }, "")
		require.False(t, s.NeedsLogin())
		kept := new(keyring)
		for _, want := range requests {
			result := kept.run(t, s, findTar.Inputs)
			require.Contains(t, string(result.Result), "tarline", result.Reason)
			require.Equal(t, want, result.Timing.Requests)
		}
	}
}

func TestATokenIsRefreshedBeforeSigningInAgain(t *testing.T) {
	t.Parallel()
	for _, signsIn := range []bool{true, false} {
		var access, refresh string
		var signIns, refreshes int
		site := serveInTurn(t, func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path == "/expire":
				access = token()
				return
			case r.FormValue("password") == password:
				signIns++
			case r.FormValue("refresh_token") == refresh:
				refreshes++
			case r.Header.Get("Authorization") == "Bearer "+access:
				writeStock(w, r)
				return
			default:
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			access, refresh = token(), token()
			writeJSON(w, map[string]string{"access_token": access, "refresh_token": refresh})
		})
		refresh = token()
		s := teachStock(t, site, func(b *browser) {
			if signsIn {
				b.send("/oauth/token", "grant_type=password&username="+username+"&password="+password)
			}
			b.send("/oauth/token", "grant_type=refresh_token&refresh_token="+refresh)
			b.header.Set("Authorization", "Bearer "+access)
		}, "")
		require.False(t, effects.MayWrite(s))
		require.Equal(t, []string{skill.AuthBearer, skill.AuthOAuth}, s.Auth.Kinds)
		require.Contains(t, s.Graph, skill.Edge{Kind: skill.EdgeAuth, From: "POST " + site.URL + "/oauth/token", To: "GET " + site.URL + "/api/stock"})
		requireAbsent(t, s, access, refresh)

		runner := replay.Runner{Credentials: savedSecrets{"username": username, "password": password, "refresh_token": refresh}, Sessions: new(keyring)}
		require.Equal(t, replay.Succeeded, runner.Run(t.Context(), s, findTar).Status)
		signIns, refreshes = 0, 0
		for range 2 {
			site.browse(t, "", nil).get("/expire")
			result := runner.Run(t.Context(), s, findTar)
			require.Equal(t, replay.Succeeded, result.Status, result.Reason)
		}
		require.Equal(t, []int{0, 2}, []int{signIns, refreshes})
		if signsIn {
			access, refresh = token(), token()
			require.Equal(t, replay.Succeeded, runner.Run(t.Context(), s, findTar).Status)
			require.Equal(t, 1, signIns, "a spent refresh token falls back to the login")
		}
	}
}

func TestTheSignOnProviderIsNamed(t *testing.T) {
	t.Parallel()
	for provider, address := range map[string]string{
		"google": "accounts.google.com/o/oauth2/v2/auth", "microsoft": "login.microsoftonline.com/common/oauth2/v2.0/authorize",
		"apple": "appleid.apple.com/auth/authorize", "github": "github.com/login/oauth/authorize", "gitlab": "gitlab.com/oauth/authorize",
		"facebook": "www.facebook.com/v19.0/dialog/oauth", "linkedin": "www.linkedin.com/oauth/v2/authorization", "discord": "discord.com/oauth2/authorize",
		"okta": "firm.okta.com/oauth2/v1/authorize", "auth0": "firm.eu.auth0.com/authorize", "onelogin": "firm.onelogin.com/oidc/2/auth",
		"cognito": "firm.auth.eu-west-1.amazoncognito.com/oauth2/authorize", "salesforce": "login.salesforce.com/services/oauth2/authorize",
		"keycloak": "id.shop.example/realms/staff/protocol/openid-connect/auth", "authentik": "id.firm.example/application/o/authorize/",
		"adfs": "id.firm.example/adfs/oauth2/authorize", "identityserver": "id.firm.example/connect/authorize", "": "notgithub.com/authorize",
	} {
		session := token()
		back := exchange(http.MethodGet, "https://shop.example/back?state=1&code="+token(), "", "{}")
		back.ResponseHeader.Set("Set-Cookie", "s="+session)
		read := exchange(http.MethodGet, "https://shop.example/api/stock?q=rope", "", `{"found":"ropeline"}`)
		read.RequestHeader.Set("Cookie", "s="+session)
		page := exchange(http.MethodGet, "https://shop.example/", "", "")
		page.Kind = "document"
		skills, err := learn.Learn([]trace.Recording{{Inputs: map[string]string{"word": "rope"}, Answer: "ropeline", Exchanges: []trace.Exchange{
			page, exchange(http.MethodGet, "https://"+address+"?client_id=shop&response_type=code", "", ""), back, read,
		}}}, "Find stock")
		require.NoError(t, err)
		require.Equal(t, &skill.Auth{Kinds: []string{skill.AuthCookie, skill.AuthOAuth}, Provider: provider, Cookies: []string{"s"}}, skills[0].Auth)
		require.Len(t, skills[0].Requests(), 1)
	}
}

func TestFormAndBasicLoginsAreNamed(t *testing.T) {
	t.Parallel()
	m := newMarina(t)
	write := m.browse(t, "Mend sails", map[string]string{"text": "Mend sails"}).get("/login").send("/login", "a="+username+"&b="+password).
		get("/notes").send("/notes", "guard="+m.csrf+"&text=Mend+sails")
	require.Equal(t, []string{skill.AuthCookie, skill.AuthCSRF}, teach(t, "Write a note", write).Auth.Kinds)

	basic := teachStock(t, serveInTurn(t, writeStock), func(b *browser) { b.header.Set("Authorization", "Basic aW1vZ2VuOnRlcm4tMTIzNA==") }, "")
	require.Equal(t, []string{skill.AuthBasic}, basic.Auth.Kinds)
}

func TestAWriteWithAnUnexplainedValueIsObservedAndNeverGuesses(t *testing.T) {
	t.Parallel()
	var recordings []trace.Recording
	for i, word := range []string{"rope", "canvas"} {
		x := exchange(http.MethodPost, "https://shop.example/orders", fmt.Sprintf(`{"item":%q,"depot":%d}`, word, 41+i), `{"ordered":"`+word+`"}`)
		recordings = append(recordings, trace.Recording{Exchanges: []trace.Exchange{x}, Inputs: map[string]string{"word": word}, Answer: word})
	}
	skills, err := learn.Learn(recordings, "Create an order")
	require.NoError(t, err)
	require.Equal(t, skill.Observed, skills[0].State())
	require.Equal(t, []string{"depot"}, skills[0].Unexplained)
	result := new(replay.Runner).Run(t.Context(), skills[0], replay.Call{Inputs: findTar.Inputs, DryRun: true})
	require.Equal(t, replay.CodeMissingInput, result.Code)
}
