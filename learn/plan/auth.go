package plan

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/learn/classify"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/explain"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

func (p *plan) hasSignIn() bool { return slices.ContainsFunc(p.steps.calls(), p.Outcome.SignsIn) }

// savedCookies returns the cookies of a session that the plan needs and cannot start.
func (p *plan) savedCookies(a *classify.Access) []string {
	t := p.Outcome[0].Example
	if p.hasSignIn() && t.Login.HasPassword() {
		return nil
	}
	var named, others []string
	for _, c := range p.steps.calls() {
		if slices.ContainsFunc(
			p.steps[c].Headers,
			func(h skill.Pair) bool { return h.Name == "Authorization" && strings.Contains(h.Value, "${vault.") },
		) {
			return nil
		}
		for _, cookie := range c.Cookies {
			switch {
			case !a.Unobtainable[cookie.Name] || classify.IdleCookie().MatchString(cookie.Name) || len(cookie.Value) < decode.MinSecret:
			case sensitive.MayBeSessionCookie(cookie.Name):
				named = append(named, cookieLabel(t, cookie.Name))
			case sensitive.HoldsToken(cookie.Value) || cookies.LooksRandom(cookie.Value):
				others = append(others, cookieLabel(t, cookie.Name))
			}
		}
	}
	if len(named)+len(others) == 0 {
		return nil
	}
	// Guests get session cookies too. Where the pages link to signing in or out, that decides whether this is a login.
	a.ReadPages(t)
	if a.OffersSignOut || a.BeganSignedIn && !a.OffersSignIn || a.OAuth || a.Provider != "" {
		named = append(named, others...)
	} else if a.OffersSignIn {
		return nil
	}
	slices.Sort(named)
	named = slices.Compact(named)
	return named[:min(len(named), 20)]
}

func cookieLabel(t *decode.Example, name string) string {
	if !classify.PlainName().MatchString(name) || t.HoldsData(name) {
		return "unnamed"
	}
	return name
}

// authentication describes how the plan's requests identify their caller, and
// points the secrets that the page took from a cookie or from storage at their source.
func (p *plan) authentication(all classify.Accesses) *skill.Auth {
	t := p.Outcome[0].Example
	a := all[t]
	auth := &skill.Auth{Cookies: p.savedCookies(a)}
	p.vaultStoredInputs(a)
	for _, c := range p.steps.calls() {
		for _, s := range c.Slots {
			if s.Place == decode.InPath || s.Value == "" {
				continue
			}
			auth.Kinds = append(auth.Kinds, p.steps.authKind(c, s))
			if name := decode.Identifier(s.Name, "secret"); slices.Contains(p.steps[c].Uses(template.Vault), name) {
				p.traceSecret(c, s, name, a, auth)
			}
		}
	}
	usesLogin := p.hasSignIn() &&
		slices.ContainsFunc(p.Outcome[0].Cookies, func(sent *http.Cookie) bool { return slices.Contains(t.Login.Call.Sets, sent.Name) })
	if usesLogin || len(auth.Cookies) > 0 {
		auth.Kinds = append(auth.Kinds, skill.AuthCookie)
	}
	if slices.Contains(auth.Kinds, skill.AuthCookie) || slices.Contains(auth.Kinds, skill.AuthBearer) {
		for _, c := range p.Outcome {
			if auth.Provider = cmp.Or(auth.Provider, all[c.Example].Provider); all[c.Example].OAuth {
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

func (steps stepsByCall) authKind(c *decode.Call, s decode.Slot) string {
	step, name := steps[c], decode.Identifier(s.Name, "secret")
	fromVault := slices.Contains(step.Uses(template.Vault), name)
	isBound := slices.Contains(step.Uses(template.Bind), name)
	switch {
	case s.Place == decode.InHeader && strings.HasPrefix(strings.ToLower(s.Value), "basic ") && sensitive.IsSecretName(s.Name):
		return skill.AuthBasic
	case s.Place == decode.InHeader && s.Name == "Authorization":
		return skill.AuthBearer
	case classify.IsForgeryToken(s.Name) && (s.Name != "nonce" || isBound),
		s.Place == decode.InField && c.Writes && isBound && sensitive.HoldsToken(s.Value) && !decode.IDNames.In(s.Name):
		return skill.AuthCSRF
	case classify.KeyName().MatchString(s.Name) && (fromVault || isBound && sensitive.IsSecretName(s.Name)):
		return skill.AuthAPIKey
	case tokenName().MatchString(s.Name) && (fromVault || isBound && s.Place == decode.InHeader):
		return skill.AuthBearer
	default:
		return ""
	}
}

var tokenName = lazyregexp.New(`(?i)token|jwt|auth`)

// traceSecret finds where the page got a value that was left to the vault.
func (p *plan) traceSecret(c *decode.Call, s decode.Slot, name string, a *classify.Access, auth *skill.Auth) {
	for _, cookie := range c.Cookies {
		plain, _ := url.PathUnescape(cookie.Value)
		if len(auth.Cookies) > 0 && (cookie.Value == s.Value || plain == s.Value) && explain.CookieName().MatchString(cookie.Name) &&
			!c.Example.HoldsData(cookie.Name) {
			p.repoint(template.Source{Scope: template.Vault, Name: name}, template.Source{Scope: template.Cookie, Name: cookie.Name},
				"the page copied it from a cookie of the saved session")
			if !slices.Contains(auth.Cookies, cookie.Name) {
				auth.Cookies = append(auth.Cookies, cookie.Name)
			}
			return
		}
	}
	change, found := stored(a, decode.AuthScheme().ReplaceAllString(s.Value, ""))
	if !found || name == "password" || name == "username" ||
		slices.ContainsFunc(auth.Stored, func(stored skill.Stored) bool { return stored.Secret == name }) {
		return
	}
	if !classify.PlainName().MatchString(change.Key) || c.Example.HoldsData(change.Key) {
		change.Key = ""
	}
	auth.Stored, auth.Kinds = append(
		auth.Stored,
		skill.Stored{Secret: name, Area: change.Area, Key: change.Key},
	), append(
		auth.Kinds,
		cmp.Or(p.steps.authKind(c, s), skill.AuthBearer),
	)
}

func stored(a *classify.Access, value string) (trace.StorageChange, bool) {
	for _, change := range a.Storage {
		if len(value) >= decode.MinSecret && strings.Contains(change.Value, value) {
			return change, true
		}
	}
	return trace.StorageChange{}, false
}

// vaultStoredInputs moves to the vault what looked like an input, but came from a secret in web storage.
func (p *plan) vaultStoredInputs(a *classify.Access) {
	for key, name := range p.added {
		parts := strings.Split(key, "\x00")
		if change, found := stored(
			a,
			parts[1],
		); found && sensitive.IsSecretName(change.Key) && (sensitive.HoldsToken(parts[1]) || strings.Trim(change.Value, `"`) == parts[1]) &&
			!decode.IDNames.In(name) {
			p.repoint(template.Source{Scope: template.Input, Name: name}, template.Source{Scope: template.Vault, Name: name},
				"the page took it from a secret in web storage")
			p.inputs = slices.DeleteFunc(p.inputs, func(in skill.Input) bool { return in.Name == name })
		}
	}
}

// repoint makes every use of one placeholder a use of another, with the same filters.
func (p *plan) repoint(from, to template.Source, evidence string) {
	p.reasons.repoint(from, to, evidence)
	for _, step := range p.steps {
		step.Repoint(func(source template.Source) template.Source {
			if source == from {
				return to
			}
			return source
		})
	}
}
