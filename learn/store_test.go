package learn_test

import (
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// A ware is one thing in a store. Only a request that names it rightly learns its shelf.
type ware struct{ name, id, number, shelf string }

var wares = []ware{
	{"rope", "c1f0e2d4-0b1a-4c3d-8e5f-1a2b3c4d5e61", "17", "north41"},
	{"canvas", "7a9b8c6d-1e2f-4a3b-9c4d-5e6f7a8b9c02", "23", "south52"},
	{"pitch", "0d1c2b3a-4f5e-4d6c-8b7a-9f8e7d6c5b43", "38", "east63"},
}

// fill puts the ware in place of NAME, UUID, NUMBER and SHELF.
func (w ware) fill(text string) string {
	return strings.NewReplacer("NAME", w.name, "UUID", w.id, "NUMBER", w.number, "SHELF", w.shelf).Replace(text)
}

// forEachWare repeats the part of text between « and » for every ware.
func forEachWare(text, separator string) string {
	before, rest, _ := strings.Cut(text, "«")
	item, after, found := strings.Cut(rest, "»")
	if !found {
		return text
	}
	var items []string
	for _, w := range wares {
		items = append(items, w.fill(item))
	}
	return before + strings.Join(items, separator) + after
}

// A store is a site made of the handlers that one test needs.
type store struct {
	*http.ServeMux
	url string
}

func newStore(t *testing.T) store {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return store{mux, server.URL}
}

// answer writes text as the kind of document that it looks like.
func answer(w http.ResponseWriter, text string) {
	switch {
	case strings.HasPrefix(text, "<?xml"):
		w.Header().Set("Content-Type", "application/xml")
		text = forEachWare(text, "")
	case strings.HasPrefix(text, "<"):
		writePage(w, forEachWare(text, ""))
		return
	default:
		w.Header().Set("Content-Type", "application/json")
		text = forEachWare(text, ",")
	}
	_, _ = w.Write([]byte(text))
}

func (s store) serve(pattern, text string) {
	s.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { answer(w, text) })
}

// serveWare answers about the ware whose key the request gives.
func (s store) serveWare(pattern, key, text string, given func(*http.Request) string) {
	s.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		got := given(r)
		for _, item := range wares {
			if got == item.fill(key) {
				answer(w, item.fill(text))
				return
			}
		}
		http.NotFound(w, r)
	})
}

func (s store) visit(t *testing.T, name, shown string) *browser {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	b := &browser{t: t, base: s.url, header: http.Header{}}
	b.recording.Inputs, b.recording.Answer = map[string]string{"name": name}, shown
	b.client = &http.Client{Jar: jar, Transport: b}
	return b
}

// teach performs a task for the first wares, whose answer is the shelf.
func (s store) teach(t *testing.T, recordings int, perform func(*browser, ware)) *skill.Skill {
	t.Helper()
	var browsers []*browser
	for _, w := range wares[:recordings] {
		b := s.visit(t, w.name, w.shelf)
		perform(b, w)
		browsers = append(browsers, b)
	}
	return teach(t, "Show a shelf", browsers...)
}

func (b *browser) post(path, contentType, body string) {
	r, err := http.NewRequestWithContext(b.t.Context(), http.MethodPost, b.base+path, strings.NewReader(body))
	require.NoError(b.t, err)
	r.Header = b.header.Clone()
	r.Header.Set("Content-Type", contentType)
	response, err := b.client.Do(r)
	require.NoError(b.t, err)
	require.NoError(b.t, response.Body.Close())
}

// requireUnseenShelf asks for the ware that no recording showed.
func requireUnseenShelf(t *testing.T, s *skill.Skill) replay.Result {
	t.Helper()
	text, err := sharing.ShapeOf(s).Marshal()
	require.NoError(t, err)
	result := run(t, s, "name", wares[2].name)
	require.Equal(t, replay.Succeeded, result.Status, "%s\n%s", result.Reason, text)
	require.Contains(t, string(result.Result), wares[2].shelf, "%s", text)
	require.NotContains(t, string(result.Result), wares[0].shelf, "%s", text)
	return result
}

// fromOneAndTwo runs a test with one recording and with two.
func fromOneAndTwo(t *testing.T, name string, test func(t *testing.T, recordings int)) {
	for i, count := range []string{"one recording", "two recordings"} {
		t.Run(name+"/"+count, func(t *testing.T) {
			t.Parallel()
			test(t, i+1)
		})
	}
}
