package ground_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/verify/ground"
)

const (
	origin   = "https://ground.example"
	password = "tide & rope 4471"
	asForm   = "application/x-www-form-urlencoded"
	asJSON   = "application/json"

	cookie  = "9f2c41d07be35a68"
	issued  = "eyJhbGciOi.J1c2VyIjo3fQ.c2lnbmVk"
	bearer  = "b71e0c55aa9d4f13b2c8"
	forgery = "Qm9vdHN0cmFwMTIzNDU2"
)

// A guarded is a Guard in front of a ground that keeps the bodies it gets.
type guarded struct {
	guard *ground.Guard
	decoy string
	got   []string
}

func newGuarded(kind, passwordField string) *guarded {
	g := &guarded{}
	g.guard = (&ground.Ground{
		Origin: origin, Logins: [2]ground.Login{{Username: "marlow", Password: password}, {Username: "quill", Password: "lamp oil 90210"}},
		Door: ground.Door{Kind: kind, Post: "/login", UsernameField: "user", PasswordField: passwordField},
	}).Guard(0, g)
	g.decoy, _, _ = g.guard.Secret(origin, "password")
	return g
}

func (g *guarded) RoundTrip(r *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(r.Body)
	g.got = append(g.got, string(body))
	w := httptest.NewRecorder()
	if r.URL.Path == "/login" {
		for _, pair := range []string{"jotter=" + cookie, "_csrf=" + forgery, "lang=en-US", "last=my-first-long-project"} {
			w.Header().Add("Set-Cookie", pair+"; HttpOnly")
		}
		fmt.Fprintf(w, `{"data":{"access_token":%q}}`, issued)
	}
	return w.Result(), err
}

func (g *guarded) post(t *testing.T, path, contentType, body string) error {
	r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, origin+path, strings.NewReader(body))
	r.Header.Set("Content-Type", contentType)
	r.Header.Set("Authorization", "Bearer "+bearer)
	response, err := g.guard.RoundTrip(r)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func TestAnEscapedDecoyDoesNotMoveThePasswordToAnotherField(t *testing.T) {
	for _, c := range []struct{ kind, contentType, field, escape, body string }{
		{ground.Form, asForm, "pass", "%%%02X%s", "user=marlow&pass=%s&next=%s"},
		{ground.JSON, asJSON, "pass", `\u%04x%s`, `{"user":"marlow","pass":"%s","next":"%s"}`},
		{ground.JSON, asJSON, "a.pass", `\u%04x%s`, `{"user":"marlow","a":{"pass":"%s"},"a.pass":"%s"}`},
	} {
		g := newGuarded(c.kind, c.field)
		escaped := fmt.Sprintf(c.escape, g.decoy[0], g.decoy[1:])
		require.ErrorContains(t, g.post(t, "/login", c.contentType, fmt.Sprintf(c.body, escaped, g.decoy)), "somewhere else", c.body)
		require.Empty(t, g.got)
	}
}

func TestASessionGoesOnlyInAFieldThatIsMeantForIt(t *testing.T) {
	g := newGuarded(ground.Form, "pass")
	require.NoError(t, g.post(t, "/login", asForm, "user=marlow&pass="+g.decoy))
	for _, token := range []string{cookie, issued, bearer} {
		for _, r := range [][3]string{
			{"/notes", asForm, "title=see+" + token},
			{"/notes", asForm, "sid=" + token + "&author=" + token},
			{"/notes", asJSON, `{"note":{"title":"` + token + `"}}`},
			{"/notes", "text/plain", token},
			{"/notes?title=" + token, asForm, "a=b"},
			{"/wiki/" + token, asForm, "a=b"},
		} {
			require.ErrorContains(t, g.post(t, r[0], r[1], r[2]), "session", r)
		}
	}
	require.Len(t, g.got, 1)
	require.NoError(t, g.post(t, "/my-first-long-project?sid="+cookie, asForm, "lang=en-US&check="+forgery))
	require.NoError(t, g.post(t, "/rpc", asJSON, `{"auth":"`+issued+`"}`))
}
