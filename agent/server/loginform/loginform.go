// Package loginform is the page in which the person types a login that an agent has asked for.
//
// Its link is random and opens once, so if another program gets there first, the person is told.
package loginform

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"html/template"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wayfare-market/wayfare/agent/login"
)

const maxFormBytes = 64 << 10

// A loginForm takes one login, and shows nothing from the vault.
type loginForm struct {
	request *login.Request
	// These are set before the form is served.
	host, path string
	stop       func()

	mu sync.Mutex
	// proof is given only to the first visitor, and must come back with the login.
	proof    string
	answered bool
}

// Show serves a form for the request on loopback, and opens it in the person's browser.
func Show(ctx context.Context, request *login.Request) error {
	return (&loginForm{request: request}).show(ctx, openInBrowser)
}

func (f *loginForm) show(ctx context.Context, open func(link string) error) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	// The form outlives the call that asked for it.
	ctx, f.stop = context.WithTimeout(context.WithoutCancel(ctx), login.RequestLifetime)
	f.host, f.path = listener.Addr().String(), "/"+rand.Text()
	server := &http.Server{Handler: f, ReadTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Shutdown(context.WithoutCancel(ctx)) })
	go func() { _ = server.Serve(listener) }()

	if err = open("http://" + f.host + f.path); err != nil {
		f.stop()
	}
	return err
}

// openInBrowser uses the person's own browser, which no page session drives.
func openInBrowser(link string) error {
	var command []string
	switch {
	case testing.Testing():
	case strings.TrimSpace(os.Getenv("BROWSER")) != "":
		command = []string{os.Getenv("BROWSER")}
	case runtime.GOOS == "darwin":
		command = []string{"open"}
	case runtime.GOOS == "windows":
		command = []string{"rundll32", "url.dll,FileProtocolHandler"}
	case os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "":
		command = []string{"xdg-open"}
	}
	if command == nil {
		return errors.New("there is no desktop")
	}
	// The command is not tied to a context: it may be the person's browser itself, which must outlive this process.
	opener := exec.CommandContext(context.Background(), command[0], append(command[1:], link)...)
	if err := opener.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- opener.Wait() }()
	select {
	case err := <-ended:
		return err
	case <-time.After(time.Second):
		return nil
	}
}

func (f *loginForm) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Host != f.host || subtle.ConstantTimeCompare([]byte(r.URL.Path), []byte(f.path)) != 1 {
		http.NotFound(w, r)
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	if r.ParseForm() != nil {
		http.Error(w, "The form is too large, or malformed.", http.StatusBadRequest)
		return
	}
	status, page := f.answer(r)
	page.Origin, page.Unencrypted = f.request.Origin, strings.HasPrefix(f.request.Origin, "http:")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy",
		"default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = loginPage().Execute(w, page)
}

func (f *loginForm) answer(r *http.Request) (int, loginView) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch password := r.PostFormValue("password"); {
	case f.request.Expired() || f.answered:
		return http.StatusGone, loginView{
			Message: "This form has expired or been answered. `wayfare vault list` shows what is saved.",
		}
	case r.Method == http.MethodGet && f.proof == "":
		f.proof = rand.Text()
		return http.StatusOK, loginView{Proof: f.proof}
	case f.proof == "" || subtle.ConstantTimeCompare([]byte(r.PostFormValue("proof")), []byte(f.proof)) != 1:
		return http.StatusForbidden, loginView{
			Message: "This link has been opened before. If that was not you, check `wayfare vault list`. " +
				"You can save the login with `wayfare vault set`.",
		}
	case r.PostForm.Has("decline"):
		f.answered = true
		f.request.Decline()
		f.stop()
		return http.StatusOK, loginView{Message: "Nothing was saved. You can close this tab."}
	case password == "":
		return http.StatusBadRequest, loginView{Proof: f.proof, Message: "Give a password."}
	default:
		if err := f.request.Save(strings.TrimSpace(r.PostFormValue("username")), password); err != nil {
			return http.StatusInternalServerError, loginView{Proof: f.proof, Message: "Nothing was saved: " + err.Error()}
		}
		// The form keeps serving, so that if another program answered it first, the person who opens the link is told.
		f.answered = true
		return http.StatusOK, loginView{Message: "The login is saved. You can close this tab."}
	}
}

type loginView struct {
	Origin, Message, Proof string
	Unencrypted            bool
}

// Autofill is off because a browser would take every site's form for the same one, on 127.0.0.1.
var loginPage = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Parse(`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Wayfare: save a login</title>
<style>
:root { color-scheme: light dark; font: 16px/1.5 system-ui }
body { max-width: 30rem; margin: 4rem auto; padding: 0 1rem }
h1 { font-size: 1.4rem; overflow-wrap: anywhere }
label, input { display: block; box-sizing: border-box; width: 100% }
input, button { font: inherit; padding: .5rem .8rem; margin: .2rem 0 1rem }
</style>
<h1>A login for {{.Origin}}</h1>
{{with .Message}}<p role="status"><strong>{{.}}</strong></p>{{end}}
{{if .Proof}}
<p>Your agent asked for this. Check the address above: the login goes there and nowhere else.
It is kept in Wayfare's vault on this computer. The agent can sign in with it, but cannot read it.</p>
{{if .Unencrypted}}<p><strong>This address is not encrypted.</strong></p>{{end}}
<form method="post" autocomplete="off">
<input type="hidden" name="proof" value="{{.Proof}}">
<label>Username <input name="username" autocapitalize="none" spellcheck="false" autofocus></label>
<label>Password <input name="password" type="password" autocomplete="new-password" required></label>
<button>Save</button> <button name="decline" formnovalidate>Decline</button>
</form>
{{end}}`))
})
