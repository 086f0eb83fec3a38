package capture

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn/trace"
)

// A site is a server that keeps its own log, for recordings to be compared with.
type site struct {
	*http.ServeMux
	url string
	// otherURL reaches the same server as another site, which the browser isolates.
	otherURL string

	mu  sync.Mutex
	log []call
}

type call struct{ Method, URI, Cookie, Body string }

// isBackgroundFetch reports whether the browser fetches an address by itself, at no fixed time.
func isBackgroundFetch(uri string) bool { return uri == "/favicon.ico" || uri == "/service.js" }

// brief keeps a long body from drowning a failure's message.
func brief(body []byte) string {
	if len(body) > 500 {
		return fmt.Sprintf("%x", sha256.Sum256(body))
	}
	return string(body)
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{ServeMux: http.NewServeMux()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if !isBackgroundFetch(r.RequestURI) {
			s.mu.Lock()
			s.log = append(s.log, call{r.Method, r.RequestURI, r.Header.Get("Cookie"), brief(body)})
			s.mu.Unlock()
		}
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.url, s.otherURL = server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	s.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		_, _ = io.WriteString(w, apiAnswer(r.RequestURI))
	})
	return s
}

func apiAnswer(uri string) string { return `{"for":"` + uri + `"}` }

func (s *site) serve(pattern, contentType, body string) {
	s.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body)
	})
}

func (s *site) page(pattern, body string) {
	s.serve(pattern, "text/html; charset=utf-8", "<!doctype html><body>"+body)
}

// script serves a page that runs a module, and then shows an element with the id done.
func (s *site) script(pattern, module string) {
	s.page(pattern, `<script type=module>`+module+`
		document.body.insertAdjacentHTML('beforeend', '<p id=done>done</p>')</script>`)
}

// requireLogged checks that the recording holds exactly the calls that the server saw.
func (s *site) requireLogged(t *testing.T, recording trace.Recording) {
	t.Helper()
	var recorded []call
	for _, e := range recording.Exchanges {
		if uri := requestURI(e); !isBackgroundFetch(uri) {
			recorded = append(recorded, call{e.Method, uri, e.RequestHeader.Get("Cookie"), brief(e.RequestBody)})
			if strings.HasPrefix(uri, "/api/") {
				require.Equal(t, apiAnswer(uri), string(e.ResponseBody), e.Kind)
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	require.ElementsMatch(t, s.log, recorded)
}

func requestURI(e trace.Exchange) string {
	u, _ := url.Parse(e.URL)
	return u.RequestURI()
}

func exchange(t *testing.T, recording trace.Recording, uri string) trace.Exchange {
	t.Helper()
	i := slices.IndexFunc(recording.Exchanges, func(e trace.Exchange) bool { return requestURI(e) == uri })
	require.GreaterOrEqual(t, i, 0, "%s was not recorded", uri)
	return recording.Exchanges[i]
}

func start(t *testing.T, options Options) *Session {
	t.Helper()
	session, err := Open(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(session.Close)
	return session
}

func do(t *testing.T, session *Session, steps ...string) {
	t.Helper()
	for _, text := range steps {
		step, err := ParseStep(text)
		require.NoError(t, err)
		require.NoError(t, session.Do(t.Context(), step))
	}
}

func finish(t *testing.T, session *Session, selector string) Result {
	t.Helper()
	result, err := session.Finish(t.Context(), selector)
	require.NoError(t, err)
	return result
}

// visit records a page up to its element with the id done.
func visit(t *testing.T, address string) Result {
	t.Helper()
	session := start(t, Options{})
	do(t, session, "goto "+address)
	return finish(t, session, "#done")
}
