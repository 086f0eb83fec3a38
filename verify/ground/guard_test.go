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
	}).Guards(g)[0]
	g.decoy, _, _ = g.guard.Secret(origin, "password")
	return g
}

func (g *guarded) RoundTrip(r *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(r.Body)
	g.got = append(g.got, string(body))
	return httptest.NewRecorder().Result(), err
}

func (g *guarded) post(t *testing.T, path, contentType, body string) error {
	r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, origin+path, strings.NewReader(body))
	r.Header.Set("Content-Type", contentType)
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
