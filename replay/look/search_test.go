package look_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay/guest"
	"github.com/wayfare-market/wayfare/replay/look"
	"github.com/wayfare-market/wayfare/skill"
)

func TestASearchRulesOutOnlyASiteThatPlainlyLacksTheProduct(t *testing.T) {
	const (
		thin   = `<html><title>Harbour works</title><p>Welcome`
		signIn = `<html><title>Sign in</title><form><input type=password name=pass></form>`
		own    = `<html><script src="/static/vellumo.js"></script>`
	)
	wanted := skill.Product{Marks: []string{"asset:/static/vellumo.js", "cookie:vellumo"}}
	// An answer is a body, or a status. The one under * is for any other path.
	for name, c := range map[string]struct {
		path    string
		answers map[string]string
		isOther bool
	}{
		"a thin site":                   {"/find", map[string]string{"/": thin}, true},
		"an input in the path":          {"/${input.word}/log", map[string]string{"/": thin}, true},
		"one page for any address":      {"/find", map[string]string{"*": thin}, true},
		"another product's sign-in":     {"/login", map[string]string{"/": thin, "/login": signIn}, true},
		"its own bare sign-in":          {"/login", map[string]string{"/": thin, "/login": strings.ReplaceAll(signIn, "=pass>", "=pw>")}, false},
		"another product's API":         {"/find", map[string]string{"/": "{}"}, true},
		"the owner's own front page":    {"/${input.word}/log", map[string]string{"/": thin, "/static/vellumo.js": "start()"}, false},
		"that, and files with hashes":   {"/find", map[string]string{"/": thin, "/find": own}, false},
		"the product's API alone":       {"/find", map[string]string{"/find": "[]"}, false},
		"that, and no route to ask for": {"/${input.word}/log", nil, false},
		"a sign-in before everything":   {"/find", map[string]string{"*": signIn}, false},
		"a closed site":                 {"/find", map[string]string{"/": thin, "*": "401"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				assert.Empty(t, r.URL.RawQuery)
				assert.NotContains(t, r.URL.Path, "input")
				switch answer := cmp.Or(c.answers[r.URL.Path], c.answers["*"]); answer {
				case "":
					http.NotFound(w, r)
				case "401":
					w.WriteHeader(http.StatusUnauthorized)
				default:
					_, _ = fmt.Fprint(w, answer)
				}
			}))
			defer site.Close()
			fetcher := guest.Fetcher{MaxBytes: 1 << 20}
			front, err := look.At(t.Context(), fetcher, site.URL)
			require.NoError(t, err)
			s := &skill.Skill{Steps: []skill.Step{{
				Method: http.MethodGet, Origin: site.URL, Path: c.path, Query: []skill.Pair{{Name: "q", Value: "${input.word}"}},
			}}}
			if c.path == "/login" {
				form := &skill.Body{Kind: skill.Form, Fields: []skill.Pair{{Name: "pw", Value: "${vault.password}"}}}
				s.SignIn = []skill.Step{s.Steps[0], {Method: http.MethodPost, Origin: site.URL, Path: c.path, Body: form}}
			}
			search, ok := look.SearchFor(wanted, s, site.URL, front)
			require.Equal(t, c.isOther, ok && search.FindsNothing(t.Context(), fetcher))
		})
	}
}
