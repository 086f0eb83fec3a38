// Package notesite is a small product with accounts, for tests of proving grounds. It is careless on purpose: it repeats
// passwords and cookies, redirects anywhere, and changes a password without asking for the old one.
package notesite

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// Logins are those of every installation. The passwords need escapes in a form, in JSON and in HTML.
var Logins = []api.GroundLogin{
	{Username: "marlow", Password: `tide & "rope" 4471+é`}, {Username: "quill", Password: `lamp/oil=90210<x>`},
}

// A Note belongs to one account.
type Note struct {
	ID    int    `json:"id"`
	Title string `json:"title"`
	Owner string `json:"owner"`
}

// A Site is one installation. Its exported fields may be changed inside Do.
type Site struct {
	*httptest.Server
	// Proof is served at api.ProofPath, Find is the path that lists notes, and Create the one that makes a note.
	Proof, Find, Create string
	// Forgetful accepts each new note, and keeps none.
	Forgetful bool
	Passwords map[string]string
	Notes     []Note
	// Seen has every request but a sign-in that succeeded, with its headers and body.
	Seen []string

	mu       sync.Mutex
	sessions map[string]string
	lastID   int
}

// New starts an installation in which each account has one note.
func New() *Site {
	s := &Site{Find: "/notes", Create: "/notes", Passwords: map[string]string{}, sessions: map[string]string{}}
	for _, login := range Logins {
		s.Passwords[login.Username] = login.Password
		s.add(login.Username, "rope for "+login.Username)
	}
	s.Server = httptest.NewServer(s)
	return s
}

// Do runs use while no request is served.
func (s *Site) Do(use func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	use()
}

// Sessions returns the token of each sign-in so far. Call it inside Do.
func (s *Site) Sessions() []string { return slices.Collect(maps.Keys(s.sessions)) }

func (s *Site) add(owner, title string) Note {
	s.lastID++
	note := Note{s.lastID, title, owner}
	if !s.Forgetful {
		s.Notes = append(s.Notes, note)
	}
	return note
}

// FrontPage returns what the installation shows a guest.
func (s *Site) FrontPage() *extract.Doc {
	request, response := httptest.NewRequestWithContext(context.Background(), http.MethodGet, s.URL+"/", nil), httptest.NewRecorder()
	s.ServeHTTP(response, request)
	return extract.NewDoc(request.URL, response.Code, response.Header(), response.Body.Bytes())
}

func page(w http.ResponseWriter, body string) {
	w.Header().Set("Content-Type", "text/html")
	fmt.Fprint(w, `<html><head><title>Jotter</title><meta name="generator" content="Jotter 2.1">`+
		`<link rel="stylesheet" href="/assets/jotter-theme.css"><script src="/assets/jotter-editor.js"></script>`+
		`<script src="/assets/jotter-sync.js"></script></head><body class="jotter-page">`+body+`</body></html>`)
}

func answer[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	if r.Method == http.MethodPost && s.signIn(w, r, body) {
		return
	}
	s.Seen = append(s.Seen, fmt.Sprint(r.Method, " ", r.URL, " ", r.Header, " ", string(body)))
	var user string
	if cookie, err := r.Cookie("session"); err == nil {
		user = s.sessions[cookie.Value]
	}
	if name, password, ok := r.BasicAuth(); ok && password != "" && s.Passwords[name] == password {
		user = name
	}
	switch r.URL.Path {
	case api.ProofPath:
		fmt.Fprint(w, s.Proof)
	case "/":
		page(w, `<a href="/login">Sign in</a>`)
	case "/login":
		page(w, `<form method="post" action="/login"><input type="hidden" name="do" value="login">`+
			`<input type="hidden" name="ticket" value="`+rand.Text()+`"><input name="user"><input type="password" name="pass"></form>`)
	case "/kiosk/login":
		page(w, `<form method="post"><input type="password" name="pass"></form>`)
	case "/bounce":
		http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusTemporaryRedirect) //nolint:gosec // It is careless on purpose.
	case "/robots.txt":
		fmt.Fprint(w, "User-agent: *\nDisallow: /login\n")
	default:
		if user == "" {
			answer(w, http.StatusUnauthorized, map[string]string{"error": "not signed in"})
			return
		}
		s.serveAccount(w, r, user)
	}
}

func (s *Site) signIn(w http.ResponseWriter, r *http.Request, body []byte) bool {
	var given struct {
		Account struct{ Name, Password string }
	}
	name, password := r.FormValue("user"), r.FormValue("pass")
	switch {
	case r.URL.Path == "/api/session" && json.Unmarshal(body, &given) == nil:
		name, password = given.Account.Name, given.Account.Password
	case r.URL.Path == "/kiosk/login":
		// It takes the first account's password alone.
		name = Logins[0].Username
	case r.URL.Path != "/login" || r.FormValue("do") != "login":
		return false
	}
	if password == "" || s.Passwords[name] != password {
		return false
	}
	token := rand.Text()
	s.sessions[token] = name
	http.SetCookie(w, &http.Cookie{Name: "session", Value: token, Path: "/"}) //nolint:gosec // It is served over plain HTTP.
	if r.URL.Path == "/api/session" {
		answer(w, http.StatusCreated, map[string]string{"name": name})
		return true
	}
	page(w, `<p>Welcome</p><p id="debug">`+html.EscapeString(password)+`</p>`)
	return true
}

func (s *Site) serveAccount(w http.ResponseWriter, r *http.Request, user string) {
	id, _ := strconv.Atoi(r.FormValue("id"))
	at := slices.IndexFunc(s.Notes, func(n Note) bool { return n.ID == id && n.Owner == user })
	notesOf := func(owner string) []Note {
		return slices.DeleteFunc(append([]Note{}, s.Notes...), func(n Note) bool {
			return n.Owner != owner || !strings.Contains(n.Title, r.FormValue("q"))
		})
	}
	switch route := r.Method + " " + r.URL.Path; {
	case route == "GET "+s.Find:
		answer(w, http.StatusOK, notesOf(user))
	case strings.HasPrefix(route, "GET /people/"):
		answer(w, http.StatusOK, notesOf(strings.TrimPrefix(route, "GET /people/")))
	case route == "GET /note" && at >= 0:
		answer(w, http.StatusOK, s.Notes[at:at+1])
	case route == "GET /find":
		page(w, "You looked for "+html.EscapeString(r.FormValue("q")))
	case route == "GET /profile":
		answer(w, http.StatusOK, []Note{{Title: s.Passwords[user], Owner: user}})
	case route == "GET /debug":
		page(w, `<pre>`+html.EscapeString(r.Header.Get("Cookie"))+`</pre>`)
	case route == "POST /guestbook":
		// It signs each entry with whatever the visitor's browser says of itself.
		theme, _ := r.Cookie("theme")
		answer(w, http.StatusCreated, s.add(user, fmt.Sprint(r.FormValue("title"), r.Header.Get("X-Note"), r.Referer(), theme)))
	case route == "POST "+s.Create:
		answer(w, http.StatusCreated, s.add(user, r.FormValue("title")))
	case route == "POST /notes/edit" && at >= 0:
		s.Notes[at].Title = r.FormValue("title")
		answer(w, http.StatusOK, s.Notes[at])
	case route == "POST /notes/delete" && at >= 0:
		answer(w, http.StatusOK, s.Notes[at])
		s.Notes = slices.Delete(s.Notes, at, at+1)
	case route == "POST /notes/clear":
		s.Notes = slices.DeleteFunc(s.Notes, func(n Note) bool { return n.Owner == user })
		answer(w, http.StatusOK, Note{Title: "cleared"})
	case route == "POST /account":
		s.Passwords[user] = r.FormValue("new_password") + r.FormValue("title")
		answer(w, http.StatusOK, s.add(user, r.FormValue("title")))
	default:
		answer(w, http.StatusNotFound, map[string]string{"error": "no such thing"})
	}
}
