package replay

import (
	"bytes"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// isForgeryToken reports whether a named value is a token against forgery. Some have only ten characters.
func isForgeryToken(name, value string) bool {
	if len(value) < mask.Distinct {
		return false
	}
	looksMade := cookies.LooksRandom(value) || strings.ContainsAny(value, "0123456789")
	return sensitive.MayBeForgeryToken(name) && (looksMade || sensitive.IsTokenName(name)) || sensitive.IsBareTokenName(name) && looksMade
}

// sessionTokens returns the tokens that a run has bound, and those in the cookies that it was given.
func sessionTokens(x *run) (tokens []string) {
	for name, value := range x.bound {
		source := x.sources[name]
		isSentAsOne := func(as string) bool { return isForgeryToken(as, value) }
		if source.token && len(value) >= minTokenBytes || !source.chosen && slices.ContainsFunc(namesOfBinding(x.skill, name), isSentAsOne) {
			tokens = append(tokens, value)
		}
	}
	for _, kept := range x.session.Cookies {
		pair, _, _ := strings.Cut(kept.SetCookie, ";")
		if name, value, _ := strings.Cut(pair, "="); cookies.LooksRandom(value) || isForgeryToken(name, value) {
			tokens = append(tokens, strings.Trim(value, `"`))
		}
		if cookie, ok := cookies.ParseSet(kept.SetCookie); ok {
			for name, value := range cookies.Members(cookie) {
				if sensitive.IsTokenName(name[strings.LastIndex(name, ".")+1:]) && cookies.LooksRandom(value) {
					tokens = append(tokens, value)
				}
			}
		}
	}
	return tokens
}

// namesOfBinding returns a binding's own name, and those of the parameters that are nothing but its value.
func namesOfBinding(s *skill.Skill, binding string) []string {
	names, whole := []string{binding}, template.Ref{Scope: template.Bind, Name: binding}.String()
	for _, step := range s.Requests() {
		for _, p := range step.Parameters() {
			if p.Value == whole {
				names = append(names, p.Name)
			}
		}
	}
	return names
}

var (
	linkParameter = lazyregexp.New(`[?&;]([\w.\[\]%-]+)=([\w.~%+/=:*-]*[\w=])`)
	linkOrigin    = lazyregexp.New(`(?i)^[^?]*?(https?://[^/?#]+)`)
	linkEscapes   = strings.NewReplacer(`\u0026`, "&", `\u003d`, "=", `\/`, "/", "%3F", "?", "%26", "&")
	// In a link inside a link, the = after a parameter's name is escaped too.
	escapedEquals = lazyregexp.New(`([?&][\w.-]+)%3D`)
)

// hideLinkTokens masks from now on each CSRF token that a link in text carries. A page puts the session's token in its
// links to delete and to sign out, so an answer may hold one that the run never bound.
func hideLinkTokens(x *run, text []byte) {
	if !x.needsLogin {
		return
	}
	found := map[string]bool{}
	for word := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || r == '"' || r == '<' || r == '>' }) {
		if !bytes.ContainsAny(word, "?&") {
			continue
		}
		link := escapedEquals().ReplaceAllString(linkEscapes.Replace(string(word)), "$1=")
		for _, m := range linkParameter().FindAllStringSubmatch(link, -1) {
			name, _ := url.QueryUnescape(m[1])
			// On another site, a bare "token" is what makes a link to a file work, and is none of this session's.
			if !found[m[2]] && isForgeryToken(name, m[2]) && (!sensitive.IsBareTokenName(name) || staysOnSite(x.skill, link)) {
				found[m[2]], x.secrets = true, append(x.secrets, m[2])
			}
		}
	}
}

func staysOnSite(s *skill.Skill, link string) bool {
	m := linkOrigin().FindStringSubmatch(link)
	if m == nil {
		return true
	}
	origin, _ := skill.OriginOf(m[1])
	site, _ := skill.SiteOf(origin)
	return site == s.Site || slices.Contains(s.Origins(), origin)
}
