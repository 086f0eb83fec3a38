package learn

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// An access is what one recording shows of how the site knew its user.
type access struct {
	provider string
	oauth    bool
	// unobtainable names the cookies that no replay can get: they were there from the start, or came from a sign-on.
	unobtainable map[string]bool
	// storage is what web storage held.
	storage []StorageChange
	renewal *renewal
	// offersSignOut and offersSignIn say what the pages linked to.
	offersSignOut, offersSignIn bool
	// origins is shared by all the recordings, and worked out when a skill is first finished.
	origins func() *origins
}

type accesses map[*take]*access

var (
	signOutLink = lazyregexp.New(`(?i)(href|action)=["'][^"']*(log|sign)[-_]?(out|off)`)
	signInLink  = lazyregexp.New(`(?i)href=["'][^"']*(log|sign)[-_]?in`)
)

// findAccess also rewrites the takes, so that each has one session from start to end.
func findAccess(takes []*take, recordings []Recording) accesses {
	all := accesses{}
	for i, t := range takes {
		a := &access{unobtainable: map[string]bool{}}
		all[t] = a
		set := map[string]bool{}
		for _, x := range recordings[i].Exchanges {
			for _, cookie := range (&http.Request{Header: x.RequestHeader}).Cookies() {
				a.unobtainable[cookie.Name] = a.unobtainable[cookie.Name] || !set[cookie.Name]
			}
			for _, cookie := range (&http.Response{Header: x.ResponseHeader}).Cookies() {
				set[cookie.Name] = true
			}
		}
		for _, change := range recordings[i].Storage {
			if (change.Area == "local" || change.Area == "session") && change.Value != "" {
				a.storage = append(a.storage, change)
				if sensitive.IsSecretName(change.Key) && isTelling(change.Value) {
					t.private.addPart(strings.Trim(change.Value, `"`))
				}
			}
		}
		if began, found := a.findSignOn(recordings[i].Exchanges); found {
			a.dropSignOn(t, began)
		}
	}
	all.findRenewals(takes)
	return all
}

// calls returns the plan's calls in order.
func (steps stepsByCall) calls() []*call {
	return slices.SortedFunc(maps.Keys(steps), func(a, b *call) int { return a.index - b.index })
}

func (p *plan) hasSignIn() bool { return slices.ContainsFunc(p.steps.calls(), p.outcome.signsIn) }

var (
	// These cookies count visitors, keep preferences or guard forms, whoever is signed in.
	idleCookie = lazyregexp.New(`(?i)[cx]srf|antiforgery|consent|guest|anon|visitor|^(_ga|_gid|_gcl|_fb|_hj|_pk|_dd|_uet|_?_cf|cf_|__stripe|ajs_|amp|mp_|ph_|ai_|intercom)`)
	keyName    = lazyregexp.New(`(?i)(^|[_-]|api|app|access|subscription)key$`)
	plainName  = lazyregexp.New(`^[\w.:@+-]{1,80}$`)
)

// In a recording, where the value can be traced to the page, these names mark a form's token too.
var formTokenName = lazyregexp.New(`(?i)nonce|^_token$|^_?crumb$`)

func isForgeryToken(name string) bool {
	return sensitive.MayBeForgeryToken(name) || formTokenName().MatchString(name)
}

// savedCookies returns the cookies of a session that the plan needs and cannot start.
func (p *plan) savedCookies(a *access) []string {
	t := p.outcome[0].take
	if p.hasSignIn() && t.login.hasPassword() {
		return nil
	}
	var named, others []string
	for _, c := range p.steps.calls() {
		if slices.ContainsFunc(p.steps[c].Headers, func(h skill.Pair) bool { return h.Name == "Authorization" && strings.Contains(h.Value, "${vault.") }) {
			return nil
		}
		for _, cookie := range c.cookies {
			switch {
			case !a.unobtainable[cookie.Name] || idleCookie().MatchString(cookie.Name) || len(cookie.Value) < minSecret:
			case sensitive.MayBeSessionCookie(cookie.Name):
				named = append(named, t.cookieLabel(cookie.Name))
			case sensitive.HoldsToken(cookie.Value):
				others = append(others, t.cookieLabel(cookie.Name))
			}
		}
	}
	if len(named)+len(others) == 0 {
		return nil
	}
	// A guest has a session too, so the pages decide if they can.
	a.readPages(t)
	if a.offersSignOut || a.oauth || a.provider != "" {
		named = append(named, others...)
	} else if a.offersSignIn {
		return nil
	}
	slices.Sort(named)
	named = slices.Compact(named)
	return named[:min(len(named), 20)]
}

func (a *access) readPages(t *take) {
	if a.offersSignOut || a.offersSignIn {
		return
	}
	for _, c := range t.calls {
		if strings.Contains(c.doc.MediaType(), "html") && !a.offersSignOut {
			a.offersSignOut, a.offersSignIn = signOutLink().Match(c.doc.Body), a.offersSignIn || signInLink().Match(c.doc.Body)
		}
	}
}

func (t *take) cookieLabel(name string) string {
	if !plainName().MatchString(name) || t.holdsData(name) {
		return "unnamed"
	}
	return name
}

// authentication describes how the plan's requests identify their caller, and
// points the secrets that the page took from a cookie or from storage at their source.
func (p *plan) authentication(all accesses) *skill.Auth {
	t := p.outcome[0].take
	a := all[t]
	auth := &skill.Auth{Cookies: p.savedCookies(a)}
	p.vaultStoredInputs(a)
	for _, c := range p.steps.calls() {
		for _, s := range c.slots {
			if s.place == inPath || s.value == "" {
				continue
			}
			auth.Kinds = append(auth.Kinds, p.steps.authKind(c, s))
			if name := identifier(s.name, "secret"); slices.Contains(p.steps[c].Uses(template.Vault), name) {
				p.steps.traceSecret(c, s, name, a, auth)
			}
		}
	}
	usesLogin := p.hasSignIn() && slices.ContainsFunc(p.outcome[0].cookies, func(sent *http.Cookie) bool { return slices.Contains(t.login.call.sets, sent.Name) })
	if usesLogin || len(auth.Cookies) > 0 {
		auth.Kinds = append(auth.Kinds, skill.AuthCookie)
	}
	if slices.Contains(auth.Kinds, skill.AuthCookie) || slices.Contains(auth.Kinds, skill.AuthBearer) {
		for _, c := range p.outcome {
			if auth.Provider = cmp.Or(auth.Provider, all[c.take].provider); all[c.take].oauth {
				auth.Kinds = append(auth.Kinds, skill.AuthOAuth)
			}
		}
	}
	slices.Sort(auth.Kinds)
	if auth.Kinds = slices.DeleteFunc(slices.Compact(auth.Kinds), func(kind string) bool { return kind == "" }); len(auth.Kinds) == 0 {
		return nil
	}
	return auth
}

func (steps stepsByCall) authKind(c *call, s slot) string {
	step, name := steps[c], identifier(s.name, "secret")
	fromVault := slices.Contains(step.Uses(template.Vault), name)
	isBound := slices.Contains(step.Uses(template.Bind), name)
	switch {
	case s.place == inHeader && strings.HasPrefix(strings.ToLower(s.value), "basic ") && sensitive.IsSecretName(s.name):
		return skill.AuthBasic
	case s.place == inHeader && s.name == "Authorization":
		return skill.AuthBearer
	case isForgeryToken(s.name) && (s.name != "nonce" || isBound), s.place == inField && c.writes && isBound && sensitive.HoldsToken(s.value) && !idNames.In(s.name):
		return skill.AuthCSRF
	case keyName().MatchString(s.name) && (fromVault || isBound && sensitive.IsSecretName(s.name)):
		return skill.AuthAPIKey
	case tokenName().MatchString(s.name) && (fromVault || isBound && s.place == inHeader):
		return skill.AuthBearer
	default:
		return ""
	}
}

var tokenName = lazyregexp.New(`(?i)token|jwt|auth`)

// traceSecret finds where the page got a value that was left to the vault.
func (steps stepsByCall) traceSecret(c *call, s slot, name string, a *access, auth *skill.Auth) {
	for _, cookie := range c.cookies {
		plain, _ := url.PathUnescape(cookie.Value)
		if len(auth.Cookies) > 0 && (cookie.Value == s.value || plain == s.value) && cookieName().MatchString(cookie.Name) && !c.take.holdsData(cookie.Name) {
			steps.repoint(template.Source{Scope: template.Vault, Name: name}, template.Source{Scope: template.Cookie, Name: cookie.Name})
			if !slices.Contains(auth.Cookies, cookie.Name) {
				auth.Cookies = append(auth.Cookies, cookie.Name)
			}
			return
		}
	}
	change, found := a.stored(authScheme().ReplaceAllString(s.value, ""))
	if !found || name == "password" || name == "username" || slices.ContainsFunc(auth.Stored, func(stored skill.Stored) bool { return stored.Secret == name }) {
		return
	}
	if !plainName().MatchString(change.Key) || c.take.holdsData(change.Key) {
		change.Key = ""
	}
	auth.Stored, auth.Kinds = append(auth.Stored, skill.Stored{Secret: name, Area: change.Area, Key: change.Key}), append(auth.Kinds, cmp.Or(steps.authKind(c, s), skill.AuthBearer))
}

func (a *access) stored(value string) (StorageChange, bool) {
	for _, change := range a.storage {
		if len(value) >= minSecret && strings.Contains(change.Value, value) {
			return change, true
		}
	}
	return StorageChange{}, false
}

// vaultStoredInputs moves to the vault what looked like an input, but came from a secret in web storage.
func (p *plan) vaultStoredInputs(a *access) {
	for key, name := range p.added {
		parts := strings.Split(key, "\x00")
		if change, found := a.stored(parts[1]); found && sensitive.IsSecretName(change.Key) && (sensitive.HoldsToken(parts[1]) || strings.Trim(change.Value, `"`) == parts[1]) && !idNames.In(name) {
			p.steps.repoint(template.Source{Scope: template.Input, Name: name}, template.Source{Scope: template.Vault, Name: name})
			p.inputs = slices.DeleteFunc(p.inputs, func(in skill.Input) bool { return in.Name == name })
		}
	}
}

// repoint makes every use of one placeholder a use of another, with the same filters.
func (steps stepsByCall) repoint(from, to template.Source) {
	for _, step := range steps {
		step.Repoint(func(source template.Source) template.Source {
			if source == from {
				return to
			}
			return source
		})
	}
}

// signedInGuard requires a page to offer signing out, since a guest may be shown less with no complaint.
func (t track) signedInGuard() []skill.Guard {
	for _, word := range []string{"logout", "signout", "sign_out", "sign-out", "log-out", "logoff"} {
		for _, css := range []string{`a[href*="` + word + `"]`, `form[action*="` + word + `"]`} {
			if !slices.ContainsFunc(t, func(c *call) bool { return c.doc.Format() != skill.HTML || c.doc.HTML().Find(css).Length() == 0 }) {
				return []skill.Guard{{Selector: skill.Selector{In: skill.HTML, Path: css}}}
			}
		}
	}
	return nil
}
