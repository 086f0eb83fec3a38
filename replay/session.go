package replay

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/wayfare-market/wayfare/internal/extract"
	"github.com/wayfare-market/wayfare/skill"
)

// A session is what signing in leaves behind.
type session struct {
	// Cookies repeats what went into the jar, which cannot be listed.
	Cookies []keptCookie      `json:"cookies"`
	Bound   map[string]string `json:"bound"`
	jar     *cookiejar.Jar
	// saved holds the vault's cookies by origin. The jar would also send them to other ports and schemes.
	saved map[string][]*http.Cookie
}

type keptCookie struct {
	URL       string `json:"url"`
	SetCookie string `json:"set_cookie"`
}

func newSession() *session {
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // It never fails.
	return &session{jar: jar}
}

// cookies returns what a request carries. What the site has set since replaces what was saved.
func (s *session) cookies(u *url.URL) []*http.Cookie {
	cookies := s.jar.Cookies(u)
	if len(s.saved) == 0 {
		return cookies
	}
	origin, _ := skill.OriginOf(u.String())
	for _, saved := range s.saved[origin] {
		if !slices.ContainsFunc(cookies, func(c *http.Cookie) bool { return c.Name == saved.Name }) {
			cookies = append(cookies, saved)
		}
	}
	return cookies
}

// maxKeptCookies is far above what a browser keeps for a site.
const maxKeptCookies = 500

func (s *session) setCookies(u *url.URL, cookies []*http.Cookie) {
	cookies = cookies[:min(len(cookies), maxKeptCookies)]
	s.jar.SetCookies(u, cookies)
	for _, cookie := range cookies {
		if cookie.MaxAge > 0 {
			cookie.Expires, cookie.MaxAge = time.Now().Add(time.Duration(cookie.MaxAge)*time.Second), 0
		}
		s.Cookies = append(s.Cookies, keptCookie{URL: u.Scheme + "://" + u.Host + u.EscapedPath(), SetCookie: cookie.String()})
	}
	s.Cookies = s.Cookies[max(0, len(s.Cookies)-maxKeptCookies):]
}

// resumeSession reports whether a kept session was found. An unreadable one only costs a sign-in.
func (x *run) resumeSession() bool {
	if x.Sessions == nil {
		return false
	}
	data, err := x.Sessions.LoadSession(x.skill.Site, x.sessionKey)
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

// openSession starts anew: it visits, then signs in.
func (x *run) openSession(ctx context.Context) error {
	if len(x.opening) == 0 {
		return nil
	}
	saved := x.session.saved
	x.session = newSession()
	x.session.saved = saved
	clear(x.bound)
	var last *extract.Doc
	for _, step := range x.opening {
		var err error
		if last, err = x.step(ctx, step); err != nil {
			return err
		}
	}
	if len(x.skill.SignIn) > 0 {
		if f := obstacle(last); f != nil && f.code == CodeLoginRequired {
			return fail(CodeUnauthorized, "%s did not accept the saved login", x.skill.Site)
		}
	}
	x.keepSession(ctx)
	return nil
}

// refresh reports whether the session was renewed. A failure only costs a sign-in.
func (x *run) refresh(ctx context.Context) bool {
	if len(x.renewal) == 0 {
		return false
	}
	for _, step := range x.renewal {
		if _, err := x.step(ctx, step); err != nil {
			return false
		}
	}
	// Kept at once, since the site may have spent the old refresh token.
	x.keepSession(ctx)
	return true
}

func (x *run) keepSession(ctx context.Context) {
	if x.Sessions == nil {
		return
	}
	x.session.Bound = map[string]string{}
	for _, step := range x.opening {
		for _, binding := range step.Bind {
			x.session.Bound[binding.Name] = x.bound[binding.Name]
		}
	}
	data, err := json.Marshal(x.session)
	if err == nil {
		err = x.Sessions.SaveSession(x.skill.Site, x.sessionKey, data)
	}
	if err != nil {
		slog.WarnContext(ctx, "the session was not kept, so the next run signs in again", "site", x.skill.Site, "error", err)
	}
}
