package ground_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/verify/ground"
)

func TestASignInsAnswerShowsNoSessionInAnyFormat(t *testing.T) {
	const record = "0b9e6c52-7f3a-4d18-9c55-e2a4b7d01f36"
	for name, c := range map[string]struct{ contentType, body string }{
		"XML":              {"application/xml", `<?xml version="1.0" encoding="iso-8859-1"?><r><Id>RECORD</Id><AccessToken>TOKEN</AccessToken></r>`},
		"XML, by any name": {"text/xml", `<r id="RECORD"><result><![CDATA[TOKEN]]></result></r>`},
		"XML's attribute":  {"text/xml", `<r id="RECORD" ticket="TOKEN"/>`},
		"XML as a page":    {"text/html", `<?xml version="1.0"?><r id="RECORD"><ticket>TOKEN</ticket></r>`},
		"broken XML":       {"text/xml", `<r id="RECORD"><ticket>TOKEN</r>`},
		"YAML":             {"application/yaml", "id: RECORD\nticket: TOKEN\n"},
		"CSV":              {"text/csv", "ticket,id\nTOKEN,id=RECORD\n"},
		"JSONP":            {"text/javascript", `done({"id":"RECORD","ticket":"TOKEN"})`},
		"shown JSON":       {"text/html", `<a href="/u/RECORD"></a><pre>{<b>&quot;key&quot;</b>: <i>&quot;TOKEN&quot;</i>}</pre>`},
		"escaped JSON":     {"text/html", `<div id="RECORD" data-page="{&#34;token&#34;:&#34;TOKEN&#34;}">`},
		"quoted JSON":      {"text/html", `<script>start("RECORD", JSON.parse("{\"token\":\"TOKEN\"}"))</script>`},
		"a call":           {"text/html", `<script>show("note", "RECORD"); localStorage.setItem("token", "TOKEN")</script>`},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVisit(t, "")
			body := strings.NewReplacer("RECORD", record, "TOKEN", session).Replace(c.body)
			v.header, v.body = http.Header{"Content-Type": {c.contentType}}, body
			seen, err := v.signInWith("Accept: " + c.contentType)
			require.NoError(t, err)
			require.NotContains(t, seen, session)
			require.Contains(t, seen, record)

			shown := seen[len(seen)-len(body)+strings.Index(body, session):][:len(session)]
			_, err = v.send(0, request{"/notes", "Authorization: Bearer " + shown, ""})
			require.NoError(t, err)
			require.Contains(t, v.got, session)
		})
	}
}

func TestAPageInThePlaceOfASignInsJSONShowsNoSession(t *testing.T) {
	v := &visit{t: t, header: http.Header{"Content-Type": {"text/html"}}, body: "<table><tr><td>ticket<td>" + session + "</table>"}
	v.guards = (&ground.Ground{
		Origin: origin, Logins: [2]ground.Login{{Username: "marlow", Password: password}, {Username: "quill", Password: "lamp oil 90210"}},
		Door: ground.Door{Kind: ground.JSON, Post: "/login", UsernameField: "user", PasswordField: "pass"},
	}).Guards(v)
	decoy, _, _ := v.guards[0].Secret(origin, "password")
	seen, err := v.send(0, request{"/login", "Accept: text/html", `{"user":"marlow","pass":"` + decoy + `"}`})
	require.NoError(t, err)
	require.NotContains(t, seen, session)
}

func TestALaterAnswerShowsNoSessionInAnotherFormat(t *testing.T) {
	for _, body := range []string{"<r><AccessToken>" + session + "</AccessToken></r>", "access_token: " + session} {
		v := newVisit(t, "")
		v.body = body
		seen, err := v.send(0, request{target: "/oauth/token"})
		require.NoError(t, err)
		require.NotContains(t, seen, session)
	}
}

func TestASkillGetsNoAnswerThatTheGuardCannotRead(t *testing.T) {
	v := newVisit(t, "")
	for _, body := range []string{"\x81\xa6ticket\xba" + session, "\n\x1a" + session, strings.Join(strings.Split(session, ""), "\x00")} {
		v.body = body
		_, err := v.signInWith("Accept: application/json; charset=utf-16, */*\nAccept-Charset: utf-16")
		require.ErrorContains(t, err, "cannot guard")
		require.Contains(t, v.got, "Accept:[application/json, */*]")
		require.NotContains(t, v.got, "utf-16")
	}
}

func TestARedirectsTextKeepsItsAddress(t *testing.T) {
	const home = "/u/c3d1f0a97b5e4862a1d0"
	v := newVisit(t, "")
	v.header, v.body = http.Header{"Location": {home}}, "Found. Redirecting to "+home
	seen, err := v.signInWith("")
	require.NoError(t, err)
	require.Equal(t, 2, strings.Count(seen, home))
}
