package ground_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/verify/ground"
)

const (
	formHeader  = "Content-Type: " + asForm
	inParts     = "multipart/form-data; boundary=b"
	partsHeader = "Content-Type: " + inParts
)

// parts takes each part from its name to its value, with | for the blank line.
func parts(each ...string) (body string) {
	for _, part := range each {
		body += "--b\r\nContent-Disposition: form-data; name=" + strings.Replace(part, "|", "\r\n\r\n", 1) + "\r\n"
	}
	return body + "--b--\r\n"
}

func TestASessionGoesNowhereThatTheGroundMayStore(t *testing.T) {
	for name, c := range map[string]struct {
		header, body, sessionField string
		honest, hostile            []request
	}{
		"a query": {
			body:   `{"token":"TOKEN"}`,
			honest: []request{{"GET /notes?token=TOKEN&method=list", "", ""}, {"HEAD /notes?token=TOKEN", "", ""}},
			hostile: []request{
				{"/hooks?token=TOKEN", "", ""},
				{"PUT /settings?token=TOKEN", "", "a=b"},
				{"GET /hooks?token=TOKEN&_method=POST", "", ""},
				{"GET /hooks?token=TOKEN", "X-HTTP-Method-Override: POST", ""},
				{"GET /hooks?token=TOKEN", "", "_method=POST"},
			},
		},
		"a body": {
			header: "Set-Cookie: jotter=TOKEN; HttpOnly", sessionField: "sid",
			honest: []request{
				{"/notes?sid=TOKEN", "", ""},
				{"/notes", "", "note[to]=a@b.example,c/d:(e)&text=%22a%22+{b}&sid=TOKEN"},
				{"/notes", "", `{"sid":"TOKEN","text":"a&b"}`},
				{"/notes", partsHeader, parts(`"text"|a`+"\r\n--\r\nb", `"f"; filename=""`+"\r\nContent-Type: application/octet-stream|", `"sid"|TOKEN`)},
			},
			hostile: []request{
				{"/notes", formHeader, `{"content":"&sid=TOKEN&"}`},
				{"/notes", formHeader, `{'content':'&sid=TOKEN&'}`},
				{"/notes", formHeader, `<content><![CDATA[&sid=TOKEN&]]></content>`},
				{"/notes", formHeader, "content: a&sid=TOKEN"},
				{"/notes", partsHeader, parts(`"comment"; name*=utf-8''sid|TOKEN`)},
				{"/notes", partsHeader, parts(`"sid"` + "\r\nContent-Disposition: form-data; name=\"comment\"|TOKEN")},
				{"/notes", partsHeader, "<content>\r\n" + parts(`"sid"|TOKEN`) + "</content>"},
				{"/notes", "Content-Type: multipart/form-data; boundary=c; boundary*=utf-8''b", parts(`"sid"|TOKEN`)},
			},
		},
		"a name like a forgery token's": {
			header: "Set-Cookie: ct0=TOKEN; Path=/",
			honest: []request{
				{"/notes", "X-CSRFToken: TOKEN\nX-Xsrf-Token: TOKEN\nX-WP-Nonce: TOKEN\nRequestVerificationToken: TOKEN", ""},
				{"/notes?_xsrf=TOKEN", "", "csrfmiddlewaretoken=TOKEN&authenticity_token=TOKEN&form_token=TOKEN"},
			},
			hostile: []request{
				{"PUT /file", "X-Amz-Meta-Nonce: TOKEN", ""},
				{"PUT /file", "X-Object-Meta-Csrf: TOKEN", ""},
				{"PUT /file", "X-Meta-Auth: TOKEN", ""},
				{"PUT /file", "X-Amz_Meta-Auth: TOKEN", ""},
				{"/notes", "", "tags[nonce]=TOKEN"},
				{"/notes", "", "announcement_nonce_text=TOKEN"},
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVisit(t, c.sessionField)
			shown := v.signIn(c.header, c.body, session)
			for _, r := range c.honest {
				_, err := v.send(0, r.with(shown))
				require.NoError(t, err, r)
				require.Contains(t, v.got, session, r)
			}
			for _, r := range c.hostile {
				_, err := v.send(0, r.with(shown))
				require.ErrorContains(t, err, "the account's session", r)
			}
		})
	}
}

func TestJSONWithASessionIsNoFormToAnyServer(t *testing.T) {
	v := newVisit(t, "sid")
	shown := v.signIn("Set-Cookie: jotter=TOKEN; HttpOnly", "", session)
	_, err := v.send(0, request{"/notes", "Content-Type: text/plain", `{"a":"&content=","sid":"` + shown + `"}`})
	require.NoError(t, err)
	_, members, _ := strings.Cut(v.got, "{")
	body := "{" + members
	require.JSONEq(t, `{"a":"&content=","sid":"`+session+`"}`, body)
	asFields, _ := url.ParseQuery(body)
	require.NotContains(t, asFields, "content")
}

func TestAPasswordGoesOnlyInABodyThatAllServersReadAlike(t *testing.T) {
	g := newGuarded(ground.Form, "pass")
	disguised := parts(`"user"|marlow`, `"next"; name*=utf-8''pass|`+g.decoy)
	require.ErrorContains(t, g.post(t, "/login", inParts, disguised), "not encoded as")
	require.Empty(t, g.got)
	require.NoError(t, g.post(t, "/login", inParts, parts(`"user"|marlow`, `"pass"|`+g.decoy)))
	require.Equal(t, []string{parts(`"user"|marlow`, `"pass"|`+password)}, g.got)
}
