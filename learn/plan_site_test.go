package learn_test

import (
	"encoding/json"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

type given = map[string]string

// A plannedSite is a small site made of routes. Anybody can sign in to it, and it keeps a session for each visitor.
type plannedSite struct {
	t        *testing.T
	url      string
	sessions map[string]given
}

type sessionRoutes map[string]func(w http.ResponseWriter, r *http.Request, session given)

func newPlannedSite(t *testing.T, routes sessionRoutes) *plannedSite {
	site := &plannedSite{t: t, sessions: map[string]given{}}
	routes["GET /login"] = func(w http.ResponseWriter, _ *http.Request, _ given) {
		writePage(w, `<form method=post><input name=a><input type=password name=b></form>`)
	}
	routes["POST /login"] = func(w http.ResponseWriter, r *http.Request, _ given) {
		site.startSession(w)["user"] = r.FormValue("a")
		http.Redirect(w, r, "/", http.StatusFound)
	}
	mux, mu := http.NewServeMux(), new(sync.Mutex)
	for pattern, handle := range routes {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			if cookie, err := r.Cookie("sid"); err == nil {
				handle(w, r, site.sessions[cookie.Value])
			} else {
				handle(w, r, site.startSession(w))
			}
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	site.url = server.URL
	return site
}

func (s *plannedSite) startSession(w http.ResponseWriter) given {
	id := token()
	s.sessions[id] = given{}
	http.SetCookie(w, &http.Cookie{Name: "sid", Value: id, Path: "/", HttpOnly: true})
	return s.sessions[id]
}

func (s *plannedSite) browse(answer string, inputs given) *browser {
	jar, err := cookiejar.New(nil)
	require.NoError(s.t, err)
	b := &browser{t: s.t, base: s.url, header: http.Header{}, recording: trace.Recording{Inputs: inputs, Answer: answer}}
	b.client = &http.Client{Jar: jar, Transport: b}
	return b
}

func (b *browser) signedIn() *browser {
	return b.get("/login").send("/login", "a="+username+"&b="+password)
}

func (b *browser) sendValue(method, path string, value any) *browser {
	body, err := json.Marshal(value)
	require.NoError(b.t, err)
	r, err := http.NewRequestWithContext(b.t.Context(), method, b.base+path, strings.NewReader(string(body)))
	require.NoError(b.t, err)
	r.Header.Set("Content-Type", "application/json")
	response, err := b.client.Do(r)
	require.NoError(b.t, err)
	require.NoError(b.t, response.Body.Close())
	return b
}

func showPage(content string) func(http.ResponseWriter, *http.Request, given) {
	return func(w http.ResponseWriter, _ *http.Request, _ given) { writePage(w, content) }
}

// An account is somebody's login, with the sessions that it keeps.
type keptAccount struct {
	name string
	kept map[string][]byte
}

func accountOf(name string) *keptAccount { return &keptAccount{name: name, kept: map[string][]byte{}} }

func (a *keptAccount) Secret(_, name string) (string, bool, error) {
	value, ok := given{"username": a.name, "password": password}[name]
	return value, ok, nil
}

func (a *keptAccount) LoadSession(_, key string) ([]byte, error) { return a.kept[key], nil }

func (a *keptAccount) SaveSession(_, key string, session []byte) error {
	a.kept[key] = session
	return nil
}

func (a *keptAccount) run(t *testing.T, s *skill.Skill, inputs given, confirm bool) replay.Result {
	return (&replay.Runner{Credentials: a, Sessions: a}).Run(t.Context(), s, replay.Call{Inputs: inputs, Confirm: confirm})
}

// read returns the result of a run that must succeed with no confirmation.
func (a *keptAccount) read(t *testing.T, s *skill.Skill, inputs given) string {
	t.Helper()
	result := a.run(t, s, inputs, false)
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	return string(result.Result)
}

func requireRefusal(t *testing.T, naming, intent string, browsers ...*browser) {
	t.Helper()
	var recordings []trace.Recording
	for _, b := range browsers {
		recordings = append(recordings, b.recording)
	}
	_, err := learn.Learn(recordings, intent)
	var refused *refusal.Error
	require.ErrorAs(t, err, &refused)
	require.Contains(t, refused.Reason, naming)
	require.Contains(t, refused.Reason, "record the task again")
}

// withOneAndTwo runs a test on the first recording alone, and then on both.
func withOneAndTwo(t *testing.T, test func(t *testing.T, some func(...*browser) []*browser)) {
	for name, count := range map[string]int{"one recording": 1, "two recordings": 2} {
		t.Run(name, func(t *testing.T) { test(t, func(all ...*browser) []*browser { return all[:count] }) })
	}
}
