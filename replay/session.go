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
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/net/publicsuffix"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A session is the cookies and the bound values that signing in gives.
type session struct {
	// Cookies repeats what went into the jar, which cannot be listed.
	Cookies []keptCookie      `json:"cookies"`
	Bound   map[string]string `json:"bound"`
	jar     *cookiejar.Jar
	// saved holds the vault's cookies by origin. The jar would also send them to other ports and schemes.
	saved map[string][]*http.Cookie
	// imported holds a browser's cookies for site, and may be nil.
	imported *cookiejar.Jar
	site     string
}

type keptCookie struct {
	URL       string `json:"url"`
	SetCookie string `json:"set_cookie"`
}

func newSession() *session { return &session{jar: newJar()} }

func newJar() *cookiejar.Jar {
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // It never fails.
	return jar
}

// cookies returns what a request carries. What the site has set since replaces what was imported or saved.
func (s *session) cookies(u *url.URL) []*http.Cookie {
	cookies := s.jar.Cookies(u)
	if len(s.saved) == 0 && s.imported == nil {
		return cookies
	}
	origin, _ := skill.OriginOf(u.String())
	// A jar ignores ports, but another port of an address is another site.
	if site, _ := skill.SiteOf(origin); s.imported != nil && site == s.site {
		cookies = withOthers(cookies, s.imported.Cookies(u))
	}
	return withOthers(cookies, s.saved[origin])
}

func withOthers(newer, older []*http.Cookie) []*http.Cookie {
	all := newer
	for _, cookie := range older {
		if !slices.ContainsFunc(newer, func(c *http.Cookie) bool { return c.Name == cookie.Name }) {
			all = append(all, cookie)
		}
	}
	return all
}

// addCookies sends values as a browser does. Request.AddCookie would drop the quotes from one that holds JSON.
func addCookies(req *http.Request, held []*http.Cookie) {
	own := req.Header.Values("Cookie")
	pairs := slices.Clone(own)
	for _, cookie := range held {
		pair := cookies.Pair(cookie)
		// The step's own choice takes the place of the default that the site set.
		isChosen := slices.ContainsFunc(own, func(chosen string) bool { return strings.HasPrefix(chosen, cookie.Name+"=") })
		if !isChosen && httpguts.ValidHeaderFieldValue(pair) && !strings.Contains(pair, ";") {
			pairs = append(pairs, pair)
		}
	}
	if len(pairs) > 0 {
		req.Header.Set("Cookie", strings.Join(pairs, "; "))
	}
}

// maxKeptCookies is far above what a browser keeps for a site.
const maxKeptCookies = 500

func (s *session) setCookies(u *url.URL, set []*http.Cookie) {
	set = set[:min(len(set), maxKeptCookies)]
	s.jar.SetCookies(u, set)
	for _, cookie := range set {
		if cookie.MaxAge > 0 {
			cookie.Expires, cookie.MaxAge = time.Now().Add(time.Duration(cookie.MaxAge)*time.Second), 0
		}
		s.Cookies = append(s.Cookies, keptCookie{URL: u.Scheme + "://" + u.Host + u.EscapedPath(), SetCookie: cookies.SetLine(cookie)})
	}
	s.Cookies = s.Cookies[max(0, len(s.Cookies)-maxKeptCookies):]
}

// resumeSession reports whether there is a session to try. Cookies that were imported from a browser are one,
// but only for a read that needs none of the values that signing in binds.
func (x *run) resumeSession() bool {
	return x.resumeKept() || x.session.imported != nil && !x.writes && !x.usesOpeningValues()
}

func (x *run) usesOpeningValues() bool {
	return slices.ContainsFunc(x.opening, func(opening preparedStep) bool {
		return slices.ContainsFunc(opening.bindings(), func(b skill.Binding) bool {
			usesIt := func(step preparedStep) bool { return slices.Contains(step.Uses(template.Bind), b.Name) }
			return slices.ContainsFunc(x.main, usesIt)
		})
	})
}

// resumeKept reports whether a kept session was found. An unreadable one only costs a sign-in.
func (x *run) resumeKept() bool {
	if x.Sessions == nil {
		return false
	}
	data, err := x.Sessions.LoadSession(x.skill.Site, x.keyOfSession(x.call.Inputs))
	var kept session
	if err != nil || json.Unmarshal(data, &kept) != nil {
		return false
	}
	for _, c := range kept.Cookies {
		u, badURL := url.Parse(c.URL)
		if cookie, ok := cookies.ParseSet(c.SetCookie); ok && badURL == nil {
			x.session.setCookies(u, []*http.Cookie{cookie})
		}
	}
	maps.Copy(x.bound, kept.Bound)
	return true
}

// openSession starts a new session: it sends the steps of Visit, then those of SignIn.
func (x *run) openSession(ctx context.Context) error {
	if len(x.opening) == 0 {
		return nil
	}
	x.session.jar, x.session.Cookies, x.session.Bound = newJar(), nil, nil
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
		x.signedIn = last
	}
	x.keepSession(ctx)
	return nil
}

// refresh reports whether the session was renewed. A failure only costs a sign-in.
func (x *run) refresh(ctx context.Context) bool {
	if len(x.refreshSteps) == 0 {
		return false
	}
	for _, step := range x.refreshSteps {
		if _, err := x.step(ctx, step); err != nil {
			return false
		}
	}
	// The session is saved at once, since the old refresh token may no longer be valid.
	x.keepSession(ctx)
	return true
}

func (x *run) keepSession(ctx context.Context) {
	if x.Sessions == nil {
		return
	}
	x.session.Bound = map[string]string{}
	for _, step := range x.opening {
		for _, binding := range step.bindings() {
			x.session.Bound[binding.Name] = x.bound[binding.Name]
		}
	}
	data, err := json.Marshal(x.session)
	if err == nil {
		err = x.Sessions.SaveSession(x.skill.Site, x.keyOfSession(x.call.Inputs), data)
	}
	if err != nil {
		slog.WarnContext(ctx, "the session was not kept, so the next run signs in again", "site", x.skill.Site, "error", err)
	}
}
