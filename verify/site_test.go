package verify_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
)

// A site is a server that remembers what it was asked, apart from its home page.
type site struct {
	*httptest.Server
	t     *testing.T
	mu    sync.Mutex
	asked []string
}

// newSite returns a site whose home page offers its stock's search.
func newSite(t *testing.T, handler http.HandlerFunc) *site {
	t.Helper()
	return siteWithHome(t, `<form action="/stock"><input type="search" name="q"></form>`, handler)
}

func siteWithHome(t *testing.T, home string, handler http.HandlerFunc) *site {
	t.Helper()
	s := &site{t: t}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RequestURI() == "/" {
			w.Header().Set("Content-Type", "text/html")
			_, _ = io.WriteString(w, "<html>"+home)
			return
		}
		s.mu.Lock()
		s.asked = append(s.asked, r.URL.RequestURI())
		s.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		handler(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asked)
}

// answering serves what answer makes of the parameter q. An empty answer is a 404.
func answering(answer func(q string) string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body := answer(r.URL.Query().Get("q"))
		if body == "" {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, body)
	}
}

func stock(q string) string {
	var rows []string
	for i, name := range []string{"rope", "rope ladder", "lamp"} {
		if strings.Contains(name, q) {
			rows = append(rows, fmt.Sprintf(`{"name":%q,"price":%d}`, name, i+1))
		}
	}
	return "[" + strings.Join(rows, ",") + "]"
}

const (
	asRows  = `{as: data, from: {in: json, rows: /*}, fields: [{path: /*/name, type: string}, {path: /*/price, type: number}]}`
	asWhole = `{as: data, from: {in: json}}`
)

// skill sends its one input as q.
func (s *site) skill(inputType, outcome string) *skill.Skill {
	s.t.Helper()
	parsed, err := skill.Parse(fmt.Appendf(nil, `
format: wayfare/v1
id: shop
name: find
description: Find stock
site: %q
inputs: [{name: q, type: %s, required: true}]
steps: [{method: GET, origin: %q, path: /stock, query: [{name: q, value: "${input.q}"}]}]
outcome: %s`, s.Listener.Addr().String(), inputType, s.URL, outcome))
	require.NoError(s.t, err)
	return parsed
}

func q(value string) map[string]string { return map[string]string{"q": value} }

type pacerFunc func(ctx context.Context, site string) error

func (f pacerFunc) Wait(ctx context.Context, site string) error { return f(ctx, site) }
