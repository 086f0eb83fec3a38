package replay

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/wayfare-market/wayfare/internal/extract"
)

// A session is what signing in leaves behind.
type session struct {
	// Cookies repeats what went into the jar, which cannot be listed.
	Cookies []keptCookie      `json:"cookies"`
	Bound   map[string]string `json:"bound"`
	jar     *cookiejar.Jar
}

type keptCookie struct {
	URL       string `json:"url"`
	SetCookie string `json:"set_cookie"`
}

func newSession() *session {
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // It never fails.
	return &session{jar: jar}
}

func (s *session) setCookies(u *url.URL, cookies []*http.Cookie) {
	s.jar.SetCookies(u, cookies)
	for _, cookie := range cookies {
		if cookie.MaxAge > 0 {
			cookie.Expires, cookie.MaxAge = time.Now().Add(time.Duration(cookie.MaxAge)*time.Second), 0
		}
		s.Cookies = append(s.Cookies, keptCookie{URL: u.Scheme + "://" + u.Host + u.EscapedPath(), SetCookie: cookie.String()})
	}
}

// sessionKey lets skills share a session only if they sign in by the same requests.
func (x *run) sessionKey() string {
	steps, _ := json.Marshal(x.skill.SignIn) // Strings, numbers and lists always encode.
	return fmt.Sprintf("%.16x", sha256.Sum256(steps))
}

// resumeSession reports whether a kept session was found. An unreadable one only costs a sign-in.
func (x *run) resumeSession() bool {
	if x.Sessions == nil {
		return false
	}
	data, err := x.Sessions.LoadSession(x.skill.Site, x.sessionKey())
	var kept session
	if err != nil || json.Unmarshal(data, &kept) != nil {
		return false
	}
	for _, c := range kept.Cookies {
		u, badURL := url.Parse(c.URL)
		cookie, badCookie := http.ParseSetCookie(c.SetCookie)
		if badURL == nil && badCookie == nil {
			x.session.jar.SetCookies(u, []*http.Cookie{cookie})
		}
	}
	maps.Copy(x.bound, kept.Bound)
	return true
}

func (x *run) signIn(ctx context.Context) error {
	if len(x.skill.SignIn) == 0 {
		return nil
	}
	clear(x.bound)
	var last *extract.Doc
	for _, step := range x.skill.SignIn {
		var err error
		if last, err = x.step(ctx, step, false); err != nil {
			return err
		}
	}
	if f := obstacle(last); f != nil && f.code == CodeLoginRequired {
		return fail(CodeUnauthorized, "%s did not accept the saved login", x.skill.Site)
	}
	if x.Sessions == nil {
		return nil
	}
	x.session.Bound = x.bound
	data, err := json.Marshal(x.session)
	if err == nil {
		err = x.Sessions.SaveSession(x.skill.Site, x.sessionKey(), data)
	}
	if err != nil {
		slog.WarnContext(ctx, "the session was not kept, so the next run signs in again", "site", x.skill.Site, "error", err)
	}
	return nil
}
