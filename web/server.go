package web

import (
	"crypto/subtle"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/server/statuses"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/signin"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

const maxFormBytes = 64 << 10

type server struct {
	sessions Sessions
	logger   *slog.Logger
	routes   []page.Route
	origins  *http.CrossOriginProtection
	cookies  cookies
}

func newServer(config Config, routes []page.Route) *server {
	local := strings.HasPrefix(config.PublicURL, "http:") && netguard.IsLoopbackURL(config.PublicURL)
	return &server{
		sessions: config.Sessions, logger: config.Logger, routes: routes,
		origins: http.NewCrossOriginProtection(), cookies: cookies{secure: !local},
	}
}

func (s *server) handler(route page.Route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		req := &page.Request{HTTP: r, Session: s.cookies.get(r, sessionCookie)}
		answer, err := s.serve(route, req)
		if err != nil {
			s.refuse(w, req, err)
			return
		}
		s.answer(w, req, answer)
	})
}

var errSignedOut = errors.New("not signed in")

func (s *server) serve(route page.Route, req *page.Request) (answer page.Answer, err error) {
	r := req.HTTP
	if req.Session != "" {
		if req.Person, err = s.sessions.Person(r.Context(), req.Session); err != nil {
			return answer, err
		}
	}
	switch {
	case r.ParseForm() != nil, !isText(r):
		return answer, fault.Invalid.Errorf("the address or the form is not text, or is over %d KiB", maxFormBytes>>10)
	case route.Role != page.Anyone && req.Person == nil:
		return answer, errSignedOut
	case route.Role == page.Admin && !req.Person.Admin:
		return answer, fault.Forbidden.Errorf("this is for the market's admins")
	case s.origins.Check(r) != nil, lacksFormToken(req):
		return answer, fault.Forbidden.Errorf("this form is from another site or another session; load the page again")
	}
	return route.Serve(req)
}

func formToken(session string) string { return ui.Digest("form", session) }

// lacksFormToken reports whether a signed-in person posted a form that was not rendered for their session.
func lacksFormToken(req *page.Request) bool {
	if req.HTTP.Method != http.MethodPost || req.Person == nil {
		return false
	}
	return subtle.ConstantTimeCompare([]byte(req.Field(ui.TokenField)), []byte(formToken(req.Session))) != 1
}

// isText reports whether PostgreSQL could store the path and the form's values: valid UTF-8, with no NUL.
func isText(r *http.Request) bool {
	texts := []string{r.URL.Path}
	for _, values := range r.Form {
		texts = append(texts, values...)
	}
	return !slices.ContainsFunc(texts, func(text string) bool { return !utf8.ValidString(text) || strings.ContainsRune(text, 0) })
}

func (s *server) refuse(w http.ResponseWriter, req *page.Request, err error) {
	r := req.HTTP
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
		status, message = statuses.Of(refusal.Kind), refusal.Message
	} else if r.Context().Err() == nil {
		s.logger.ErrorContext(r.Context(), "a page failed", "route", r.Pattern, "error", err)
	}
	if isHTMX(r) {
		// htmx puts the alert beside the form, so the form keeps what was typed.
		s.render(w, req, status, ui.Alert(ui.Bad, ui.Sentence(message)))
		return
	}
	s.show(w, req, status, http.StatusText(status), ui.Problem(message))
}
