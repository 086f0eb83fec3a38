package learn_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

const (
	username = "imogen"
	password = "tern-and-gull-7"
)

type boat struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Berth string `json:"berth"`
}

// A marina is a site with pages, a JSON API and a login, whose ids and tokens differ on every start.
type marina struct {
	*httptest.Server
	mu      sync.Mutex
	boats   []boat
	notes   []string
	session string
	csrf    string
	signIns int
}

func newMarina(t *testing.T) *marina {
	m := &marina{}
	m.restart()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /boats", m.searchPage)
	mux.HandleFunc("GET /api/boats", func(w http.ResponseWriter, _ *http.Request) {
		var list []boat
		for _, b := range m.boats {
			list = append(list, boat{ID: b.ID, Name: b.Name})
		}
		writeJSON(w, map[string][]boat{"boats": list})
	})
	mux.HandleFunc("GET /api/boats/{id}", func(w http.ResponseWriter, r *http.Request) {
		for _, b := range m.boats {
			if b.ID == r.PathValue("id") {
				writeJSON(w, b)
			}
		}
	})
	mux.HandleFunc("GET /login", func(w http.ResponseWriter, _ *http.Request) {
		writePage(w, `<form method=post><input name=a><input type=password name=b></form>`)
	})
	mux.HandleFunc("POST /login", m.signIn)
	mux.HandleFunc("/notes", m.notesPage)
	mux.HandleFunc("POST /api/token", func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); bytes.Contains(body, []byte(password)) {
			m.signIns++
			writeJSON(w, map[string]string{"access": m.session})
		}
	})
	mux.HandleFunc("GET /api/berths/{name}", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+m.session {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		writeJSON(w, m.matching(r.PathValue("name"))[0])
	})
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.mu.Lock()
		defer m.mu.Unlock()
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(m.Close)
	return m
}

func token() string { return "a1B2c3D4" + rand.Text() }

func (m *marina) restart() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.boats, m.notes, m.session, m.csrf, m.signIns = nil, nil, token(), token(), 0
	for i, name := range []string{"Red Kite", "Blue Heron", "Grey Heron", "Old Wren", "O'Hara & Son"} {
		m.boats = append(m.boats, boat{ID: token(), Name: name, Berth: fmt.Sprintf("pier%d", 70+i)})
	}
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}

func writePage(w http.ResponseWriter, content string) {
	w.Header().Set("Content-Type", "text/html")
	fmt.Fprintf(w, `<!doctype html><title>Marina</title><div class="content"><h1>Marina</h1>%s</div>`, content)
}

func (m *marina) matching(word string) []boat {
	var found []boat
	for _, b := range m.boats {
		if strings.Contains(strings.ToLower(b.Name), strings.ToLower(word)) {
			found = append(found, b)
		}
	}
	return found
}

func (m *marina) searchPage(w http.ResponseWriter, r *http.Request) {
	rows := ""
	for _, b := range m.matching(r.FormValue("q")) {
		rows += fmt.Sprintf("<tr><td>%s<td>%s", html.EscapeString(b.Name), b.Berth)
	}
	if rows != "" {
		rows = `<div class="scroll"><table class="boats"><tr><th>name ▼<th>berth` + rows + `</table></div>`
	}
	writePage(w, `<form><input name=q value="`+html.EscapeString(r.FormValue("q"))+`"></form>`+rows)
}

func (m *marina) signIn(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("a") != username || r.FormValue("b") != password {
		http.Redirect(w, r, "/login", http.StatusFound)
		return
	}
	m.signIns++
	http.SetCookie(w, &http.Cookie{Name: "s", Value: m.session})
	http.Redirect(w, r, "/boats", http.StatusFound)
}

func (m *marina) notesPage(w http.ResponseWriter, r *http.Request) {
	if cookie, err := r.Cookie("s"); err != nil || cookie.Value != m.session {
		http.Redirect(w, r, "/login", http.StatusFound)
		return
	}
	if r.Method == http.MethodPost && r.FormValue("guard") == m.csrf && r.FormValue("text") != "forbidden words" {
		m.notes = []string{r.FormValue("text")}
		http.Redirect(w, r, "/notes", http.StatusSeeOther)
		return
	}
	writePage(w, `<p class="note">`+html.EscapeString(strings.Join(m.notes, ""))+`</p><form method=post><input type=hidden name=guard value="`+
		m.csrf+`"><textarea name=text>`+html.EscapeString(r.FormValue("text"))+`</textarea></form>`)
}

// A browser makes requests as a page would, and records them.
type browser struct {
	t         *testing.T
	base      string
	client    *http.Client
	header    http.Header
	recording trace.Recording
}

func (m *marina) browse(t *testing.T, answer string, inputs map[string]string) *browser {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	b := &browser{t: t, base: m.URL, header: http.Header{}, recording: trace.Recording{Inputs: inputs, Answer: answer}}
	b.client = &http.Client{Jar: jar, Transport: b}
	return b
}

func (b *browser) RoundTrip(r *http.Request) (*http.Response, error) {
	x := trace.Exchange{Started: time.Now(), Method: r.Method, URL: r.URL.String(), RequestHeader: r.Header.Clone()}
	if r.Body != nil {
		x.RequestBody, _ = io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(x.RequestBody))
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	x.Status, x.ResponseHeader = response.StatusCode, response.Header
	x.ResponseBody, err = io.ReadAll(response.Body)
	b.recording.Exchanges = append(b.recording.Exchanges, x)
	kept := *response
	kept.Body = http.NoBody
	return &kept, err
}

// send posts body if there is one.
func (b *browser) send(path, body string) *browser {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	r, err := http.NewRequestWithContext(b.t.Context(), method, b.base+path, strings.NewReader(body))
	require.NoError(b.t, err)
	r.Header = b.header.Clone()
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := b.client.Do(r)
	require.NoError(b.t, err)
	require.NoError(b.t, response.Body.Close())
	return b
}

func (b *browser) get(path string) *browser { return b.send(path, "") }

func teach(t *testing.T, intent string, browsers ...*browser) *skill.Skill {
	t.Helper()
	var recordings []trace.Recording
	for _, b := range browsers {
		recordings = append(recordings, b.recording)
	}
	skills, err := learn.Learn(recordings, intent)
	require.NoError(t, err)
	text, err := sharing.ShapeOf(skills[0]).Marshal()
	require.NoError(t, err)
	_, err = skill.Parse(text)
	require.NoError(t, err, "its shape is a valid skill too")
	return skills[0]
}

// A keyring is a vault and a session store.
type keyring struct {
	password string
	session  []byte
}

func (k *keyring) Secret(_, name string) (string, bool, error) {
	value, ok := map[string]string{"username": username, "password": k.password}[name]
	return value, ok, nil
}

func (k *keyring) LoadSession(_, _ string) ([]byte, error) { return k.session, nil }

func (k *keyring) SaveSession(_, _ string, session []byte) error {
	k.session = session
	return nil
}

func (k *keyring) run(t *testing.T, s *skill.Skill, inputs map[string]string) replay.Result {
	runner := replay.Runner{Credentials: k, Sessions: k}
	return runner.Run(t.Context(), s, replay.Call{Inputs: inputs, Confirm: true})
}

func run(t *testing.T, s *skill.Skill, name, value string) replay.Result {
	return (&keyring{password: password}).run(t, s, map[string]string{name: value})
}
