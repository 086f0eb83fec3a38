package classify

import (
	"strings"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

// An Access is what one recording shows of how the site knew its user.
type Access struct {
	Provider string
	OAuth    bool
	// BeganSignedIn says that the browser was given a sign-in. The site may have ended it since.
	BeganSignedIn bool
	// Unobtainable names the cookies that no replay can get: they were there from the start, or came from a sign-on.
	Unobtainable map[string]bool
	// Storage is what web storage held.
	Storage []trace.StorageChange
	Renewal *renewal
	// OffersSignOut and offersSignIn say what the pages linked to.
	OffersSignOut, OffersSignIn bool
	// Origins is shared by all the recordings, and worked out when a skill is first finished.
	Origins func() *origins
}

// Accesses holds the access of each recording.
type Accesses map[*decode.Example]*Access

var (
	signOutLink = lazyregexp.New(`(?i)(href|action|data-url)=["'][^"']*(log|sign)[-_]?(out|off)`)
	signInLink  = lazyregexp.New(`(?i)href=["'][^"']*(log|sign)[-_]?in`)
)

// findAccess also rewrites the examples, so that each has one session from start to end.
func findAccess(examples []*decode.Example, recordings []trace.Recording) Accesses {
	all := Accesses{}
	for i, t := range examples {
		a := &Access{Unobtainable: map[string]bool{}, BeganSignedIn: recordings[i].BeganSignedIn}
		all[t] = a
		set := map[string]bool{}
		for _, x := range recordings[i].Exchanges {
			for _, cookie := range cookies.SentIn(x.RequestHeader) {
				a.Unobtainable[cookie.Name] = a.Unobtainable[cookie.Name] || !set[cookie.Name]
			}
			for _, cookie := range cookies.SetBy(x.ResponseHeader) {
				set[cookie.Name] = true
			}
		}
		for _, change := range recordings[i].Storage {
			if (change.Area == "local" || change.Area == "session") && change.Value != "" {
				a.Storage = append(a.Storage, change)
				if sensitive.IsSecretName(change.Key) && decode.IsTelling(change.Value) {
					addPart(t.Private, strings.Trim(change.Value, `"`))
				}
			}
		}
		if began, found := a.findSignOn(recordings[i].Exchanges); found {
			a.dropSignOn(t, began)
		}
	}
	all.findRenewals(examples)
	return all
}

var (
	// IdleCookie matches the cookies that count visitors, keep preferences or guard forms, whoever is signed in.
	IdleCookie = lazyregexp.New(
		`(?i)[cx]srf|antiforgery|consent|guest|anon|visitor|^(_ga|_gid|_gcl|_fb|_hj|_pk|_dd|_uet|_?_cf|cf_|__stripe|ajs_|amp|mp_|ph_|ai_|intercom)`,
	)
	// KeyName matches the name of an API key.
	KeyName = lazyregexp.New(`(?i)(^|[_-]|api|app|access|subscription)key$`)
	// PlainName matches a name that is safe to show in a skill.
	PlainName = lazyregexp.New(`^[\w.:@+-]{1,80}$`)
)

// In a recording, where the value can be traced to the page, these names mark a form's token too.
var formTokenName = lazyregexp.New(`(?i)nonce|^_token$|^_?crumb$`)

// IsForgeryToken reports whether a value under this name may be a token against cross-site forgery.
func IsForgeryToken(name string) bool {
	return sensitive.MayBeForgeryToken(name) || formTokenName().MatchString(name)
}

// ReadPages notes whether the recording's pages link to signing in or out.
func (a *Access) ReadPages(t *decode.Example) {
	if a.OffersSignOut || a.OffersSignIn {
		return
	}
	for _, c := range t.Calls {
		if strings.Contains(c.Doc.MediaType(), "html") && !a.OffersSignOut {
			a.OffersSignOut, a.OffersSignIn = signOutLink().Match(c.Doc.Body), a.OffersSignIn || signInLink().Match(c.Doc.Body)
		}
	}
}
