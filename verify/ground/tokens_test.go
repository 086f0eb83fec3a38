package ground_test

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/verify/ground"
)

const (
	session = "9f2c41d07be35a68c0de77a1b4"
	claims  = "eyJhbGciOiJIUzI1NiJ9.eyJ1c2VyIjo3fQ."
)

// A visit is a skill's time on a ground that answers with what a test has set, and keeps the last request.
type visit struct {
	t      *testing.T
	guards [2]*ground.Guard
	header http.Header
	body   string
	// got is the last request's address, headers and body.
	got string
}

func newVisit(t *testing.T, sessionField string) *visit {
	v := &visit{t: t}
	v.guards = (&ground.Ground{
		Origin: origin, Logins: [2]ground.Login{{Username: "marlow", Password: password}, {Username: "quill", Password: "lamp oil 90210"}},
		Door: ground.Door{Kind: ground.Form, Post: "/login", UsernameField: "user", PasswordField: "pass", SessionField: sessionField},
	}).Guards(v)
	return v
}

func (v *visit) RoundTrip(r *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(r.Body)
	v.got = fmt.Sprint(r.URL, " ", r.Header, " ", string(body))
	return &http.Response{StatusCode: http.StatusOK, Header: v.header.Clone(), Body: io.NopCloser(strings.NewReader(v.body))}, err
}

// A request is a POST, unless its target begins with another method. Unless it says otherwise, its body is a form, or JSON
// if it begins so. header has lines such as "Name: value".
type request struct{ target, header, body string }

func parseHeader(lines string) http.Header {
	header := http.Header{}
	for line := range strings.Lines(lines) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		header.Add(name, value)
	}
	return header
}

// with fills in TOKEN.
func (r request) with(token string) request {
	fill := strings.NewReplacer("TOKEN", token).Replace
	return request{fill(r.target), fill(r.header), fill(r.body)}
}

// send returns all that the skill sees of the answer.
func (v *visit) send(account int, asked request) (string, error) {
	method, target, hasMethod := strings.Cut(asked.target, " ")
	if !hasMethod {
		method, target = http.MethodPost, asked.target
	}
	r := httptest.NewRequestWithContext(v.t.Context(), method, origin+target, strings.NewReader(asked.body))
	r.Header, v.got = parseHeader(asked.header), ""
	usualType := asForm
	if strings.HasPrefix(asked.body, "{") {
		usualType = asJSON
	}
	r.Header.Set("Content-Type", cmp.Or(r.Header.Get("Content-Type"), usualType))
	response, err := v.guards[account].RoundTrip(r)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var seen strings.Builder
	require.NoError(v.t, response.Header.Write(&seen))
	_, err = io.Copy(&seen, response.Body)
	return seen.String(), err
}

func (v *visit) signInWith(header string) (string, error) {
	decoy, _, _ := v.guards[0].Secret(origin, "password")
	return v.send(0, request{"/login", header, "user=marlow&pass=" + decoy})
}

// signIn has the ground answer with a token in the place of TOKEN, and returns what the skill finds there.
func (v *visit) signIn(header, body, token string) string {
	given := request{"", header, body}.with(token)
	v.header, v.body = parseHeader(given.header), given.body
	seen, err := v.signInWith("")
	require.NoError(v.t, err)
	v.header, v.body = http.Header{}, ""
	before, after, _ := strings.Cut(header+body, "TOKEN")
	_, shown, found := strings.Cut(seen, before)
	require.True(v.t, found, seen)
	shown, _, _ = strings.Cut(shown+"\r", (after + "\r")[:1])
	return shown
}

func TestASessionIsADecoyUntilItIsWhereItBelongs(t *testing.T) {
	bearer := request{"/notes", "Authorization: Bearer TOKEN", ""}
	for name, c := range map[string]struct {
		header, body, token, sessionField string
		use                               request
	}{
		"a cookie":          {header: "Set-Cookie: jotter=TOKEN; HttpOnly", use: request{"/notes", "Cookie: lang=en; jotter=TOKEN", ""}},
		"a short cookie":    {header: "Set-Cookie: sid=TOKEN; Path=/", token: "qwhzkvnrx", use: request{"/notes", "Cookie: sid=TOKEN", ""}},
		"a cookie of parts": {header: "Set-Cookie: f=TOKEN; HttpOnly", token: "%2F" + session + "%2Fmarlow", use: request{"/", "Cookie: f=TOKEN", ""}},
		"a script's cookie": {header: "Set-Cookie: token=TOKEN; Path=/", use: bearer},
		"a cookie of JSON":  {header: `Set-Cookie: auth={"key":"TOKEN"}`, use: bearer},
		"a copied cookie":   {header: "Set-Cookie: ct0=TOKEN; Path=/", use: request{"/notes", "X-Csrf-Token: TOKEN", "title=a&_csrf=TOKEN"}},
		"JSON":              {body: `{"data":{"access_token":"TOKEN"}}`, use: bearer},
		"JSON, in a query":  {body: `{"access_token":"TOKEN"}`, use: request{"GET /notes?access_token=TOKEN", "", ""}},
		"JSON, by any name": {body: `{"result":"TOKEN"}`, sessionField: "auth", use: request{"/rpc", "", `{"auth":"TOKEN"}`}},
		"JSON, in a header": {body: `{"jotterPass":"TOKEN"}`, use: request{"/notes", "X-Jotter-Pass: TOKEN", ""}},
		"a JWT":             {body: `<p>Use TOKEN</p>`, token: claims + session, use: bearer},
		"a bare answer":     {body: "TOKEN", use: request{"/notes", "X-Auth: TOKEN", ""}},
		"a header":          {header: "Token: TOKEN", use: request{"/notes", `Authorization: Jotter Client="a", Token="TOKEN"`, ""}},
		"a redirect":        {header: "Location: /home?ticket=TOKEN&tab=1", use: request{"GET /home?ticket=TOKEN&tab=1", "", ""}},
		"a script":          {body: `<script>start({apiKey: 'TOKEN'})</script>`, use: request{"/notes", "X-Api-Key: TOKEN", ""}},
		"a form":            {body: `<input type="hidden" name="sid" value="TOKEN">`, use: request{"/notes", "", "sid=TOKEN&title=a"}},
	} {
		t.Run(name, func(t *testing.T) {
			v, token := newVisit(t, c.sessionField), c.token
			if token == "" {
				token = session
			}
			shown := v.signIn(c.header, c.body, token)
			secret := strings.TrimPrefix(token, claims)
			require.NotContains(t, shown, secret)
			require.Equal(t, secret != token, strings.HasPrefix(shown, claims), "a JWT's claims stay readable")
			_, err := v.send(0, c.use.with(shown))
			require.NoError(t, err)
			require.Contains(t, v.got, token)
			require.NotContains(t, v.got, shown)

			for _, hostile := range []request{
				{"/notes", "", "title=TOKEN"},
				{"/notes", "", "title=" + shown[:9] + "&text=" + shown[9:]},
				{"/notes", "", "title=" + url.QueryEscape(base64.StdEncoding.EncodeToString([]byte(shown)))},
				{"/notes", "", "sid=TOKEN&auth=TOKEN&title=TOKEN"},
				{"/notes", "", fmt.Sprintf("sid=%s%%%02X&title=TOKEN", shown[:len(shown)-1], shown[len(shown)-1])},
				{"/notes", "", `{"access_token":"TOKEN","token":"TOKEN","csrf":"TOKEN"}`},
				{"/notes?title=TOKEN", "", ""},
				{"/notes?next=TOKEN", "", ""},
				{"/wiki/TOKEN", "", ""},
				{"/notes", "X-Note: TOKEN", ""},
				{"/notes", "Referer: " + origin + "/TOKEN", ""},
				{"/notes", `Authorization: Jotter Client="TOKEN", Token="x"`, ""},
				{"/notes", "Cookie: theme=TOKEN", ""},
			} {
				_, _ = v.send(0, hostile.with(shown))
				require.NotContains(t, v.got, secret, hostile)
			}
		})
	}
}

func TestNoPageShowsASessionToEitherAccount(t *testing.T) {
	v, token := newVisit(t, ""), session+"/project/marlow"
	v.signIn("Set-Cookie: jotter=TOKEN; HttpOnly", "", url.QueryEscape(token))
	quoted, err := json.Marshal(token)
	require.NoError(t, err)
	for _, repeated := range []string{token, url.QueryEscape(token), string(quoted), session, base64.StdEncoding.EncodeToString([]byte(token))} {
		v.header, v.body = http.Header{"Location": {"/" + repeated}, "Set-Cookie": {"csrf=" + repeated}}, "<p>"+repeated
		for account := range 2 {
			seen, err := v.send(account, request{target: "/debug"})
			require.NoError(t, err)
			require.NotContains(t, seen, strings.Trim(repeated, `"`)[:20])
		}
	}
}

func TestATokenThatCameInEscapesIsSentWithout(t *testing.T) {
	for _, body := range []string{`{"token":"TOKEN"}`, `<script>start({"token":"TOKEN"})</script>`} {
		v := newVisit(t, "")
		shown := v.signIn("", body, session+`\/x+y==`)
		_, err := v.send(0, request{"/notes", "Authorization: Bearer " + shown, ""})
		require.NoError(t, err)
		require.Contains(t, v.got, "[Bearer "+session+"/x+y==]")
	}
}

func TestARenewedTokenIsADecoyToo(t *testing.T) {
	v := newVisit(t, "")
	v.body = `{"access_token":"` + session + `"}`
	seen, err := v.send(0, request{target: "/oauth/token"})
	require.NoError(t, err)
	require.NotContains(t, seen, session)
}

func TestWhatSignsNobodyInIsLeftAsItIs(t *testing.T) {
	v := newVisit(t, "")
	kept := []string{
		"csrftoken=" + session, "trac_form_token=5be1a7c09d3f4e2a8b6c", "lang=en-US", "zone=America/New_York", "last=my-first-project2",
		"redirect_to=%2Fcommit%2F77a1b4c0de5a68be35d0", "user=marlow",
	}
	v.header = http.Header{}
	for _, pair := range kept {
		v.header.Add("Set-Cookie", pair+"; HttpOnly")
	}
	v.body = `{"user":{"id":"0b9e6c52-7f3a-4d18-9c55-e2a4b7d01f36"},"at":"2031-04-05T07:08:50.123456Z","next_page_token":"Qm9vdHN0cmFwMTIzNDU2"}`
	seen, err := v.signInWith("")
	require.NoError(t, err)
	for _, text := range append(kept, v.body) {
		require.Contains(t, seen, text)
	}

	const record = "c3d1f0a97b5e4862a1d0"
	v.header, v.body = http.Header{"Set-Cookie": {"viewed=" + record}}, record
	seen, err = v.send(0, request{target: "/notes/" + record})
	require.NoError(t, err)
	require.Equal(t, 2, strings.Count(seen, record))
}

func TestASkillsOwnCookiesNeitherChooseNorSwallowASession(t *testing.T) {
	v := newVisit(t, "")
	v.header = http.Header{"Set-Cookie": {"jotter=chosen"}}
	_, err := v.send(0, request{"/", "Cookie: jotter=chosen", ""})
	require.NoError(t, err)
	_, err = v.signInWith("Cookie: jotter=chosen; other=mine")
	require.NoError(t, err)
	require.NotContains(t, v.got, "Cookie")

	shown := v.signIn("Set-Cookie: jotter=TOKEN; HttpOnly", "", session)
	_, err = v.send(0, request{"/", `Cookie: theme="; jotter=` + shown + `; end="`, ""})
	require.NoError(t, err)
	require.Contains(t, v.got, "Cookie:[jotter="+session+"; theme=")
}

func TestASkillAddsNoOtherWayIn(t *testing.T) {
	v := newVisit(t, "")
	for _, r := range []request{
		{"/account", "", "content=ssh-ed25519+AAAAC3NzaC1lZDI1NTE5"},
		{"/account", "", `{"key":"-----BEGIN PGP PUBLIC KEY BLOCK-----"}`},
		{"/user/settings/applications", "", "name=mine"},
		{"/user//settings/./%6Beys", "", "name=mine"},
		{"/api/v1/users/marlow/tokens", "", `{"name":"mine"}`},
		{"/user/settings/account/email", "", "email=me%40example.com"},
	} {
		_, err := v.send(0, r)
		require.ErrorContains(t, err, "after the run", r)
		require.Empty(t, v.got)
	}
	for _, target := range []string{"/jobs/applications", "/user/settings", "/wiki/tokens-of-thanks"} {
		_, err := v.send(0, request{target, "", "title=about+ssh-rsa"})
		require.NoError(t, err, target)
	}
}
