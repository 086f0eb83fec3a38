package web

import (
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/signin"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

const maxFormBytes = 64 << 10

type server struct {
	market  *marketplace.Market
	routes  []page.Route
	origins *http.CrossOriginProtection
	cookies cookies
}

func newServer(m *marketplace.Market, routes []page.Route) *server {
	local := strings.HasPrefix(m.PublicURL, "http:") && netguard.IsLoopbackURL(m.PublicURL)
	return &server{market: m, routes: routes, origins: http.NewCrossOriginProtection(), cookies: cookies{secure: !local}}
}

func (s *server) handler(route page.Route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		v := &page.Visit{Market: s.market, Request: r, Session: s.cookies.get(r, sessionCookie)}
		answer, err := s.serve(route, v)
		if err != nil {
			s.refuse(w, v, err)
			return
		}
		s.answer(w, v, answer)
	})
}

var errSignedOut = errors.New("not signed in")

func (s *server) serve(route page.Route, v *page.Visit) (answer page.Answer, err error) {
	r := v.Request
	if v.Session != "" {
		if v.Person, err = s.market.Access.Person(r.Context(), v.Session); err != nil {
			return answer, err
		}
	}
	switch {
	case r.ParseForm() != nil || !isText(r):
		return answer, fault.Invalid.Errorf("the address or the form is not text, or is over %d KiB", maxFormBytes>>10)
	case route.Role != page.Anyone && v.Person == nil:
		return answer, errSignedOut
	case route.Role == page.Admin && !v.Person.Admin:
		return answer, fault.Forbidden.Errorf("this is for the market's admins")
	case s.origins.Check(r) != nil, r.Method == http.MethodPost && v.Person != nil && !hasToken(v):
		return answer, fault.Forbidden.Errorf("this form is from another site or another session; load the page again")
	}
	return route.Serve(v)
}

func formToken(session string) string { return ui.Digest("form", session) }

func hasToken(v *page.Visit) bool {
	return subtle.ConstantTimeCompare([]byte(v.Field(ui.TokenField)), []byte(formToken(v.Session))) == 1
}

// isText refuses what PostgreSQL would.
func isText(r *http.Request) bool {
	texts := []string{r.URL.Path}
	for _, values := range r.Form {
		texts = append(texts, values...)
	}
	return !slices.ContainsFunc(texts, func(text string) bool { return !utf8.ValidString(text) || strings.ContainsRune(text, 0) })
}

func (s *server) refuse(w http.ResponseWriter, v *page.Visit, err error) {
	r := v.Request
	if errors.Is(err, errSignedOut) {
		to := signin.Path
		if r.Method == http.MethodGet {
			to += "?next=" + url.QueryEscape(r.URL.RequestURI())
		}
		redirect(w, r, to)
		return
	}
	status, message := http.StatusInternalServerError, "the market could not finish this; see whether it took effect, and try again"
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		status, message = refusal.Kind.Status(), refusal.Message
	} else if r.Context().Err() == nil {
		s.market.Logger.ErrorContext(r.Context(), "a page failed", "route", r.Pattern, "error", err)
	}
	if isHTMX(r) {
		// It goes beside the form, which keeps what was typed.
		s.render(w, v, status, ui.Alert(ui.Bad, ui.Sentence(message)))
		return
	}
	s.show(w, v, status, http.StatusText(status), ui.Problem(message))
}
