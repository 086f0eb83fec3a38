package classify

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

func addPart(p decode.PrivateValues, value string) {
	if len(value) >= decode.MinSecret {
		p.Parts[strings.ToLower(value)] = true
		addEncoded(p, value)
	}
}

func addPhrase(p decode.PrivateValues, value string) {
	if phrase := decode.AsPhrase(value); len(phrase) >= decode.MinUsername+2 {
		p.Phrases[phrase] = true
		addEncoded(p, value)
	}
}

func addEncoded(p decode.PrivateValues, value string) {
	if encoded := base64.RawStdEncoding.EncodeToString([]byte(value)); len(encoded) >= decode.MinSecret {
		p.Parts[strings.ToLower(encoded)] = true
	}
}

// findPrivate collects the example's credentials, its username and what was typed.
func findPrivate(t *decode.Example, examples []*decode.Example) {
	t.Private = decode.PrivateValues{Parts: words.Set{}, Phrases: words.Set{}}
	for _, secret := range t.Secrets {
		addPart(t.Private, secret)
	}
	for _, c := range slices.Concat(t.Calls, t.Refused) {
		for _, cookie := range c.Cookies {
			if sensitive.IsSecretName(cookie.Name) && decode.IsTelling(cookie.Value) && !sensitive.HoldsToken(cookie.Value) {
				addPart(t.Private, cookie.Value)
			}
		}
		for _, s := range c.Slots {
			isCredential := s.Place == decode.InHeader && sensitive.IsSecretName(s.Name) ||
				s.Place != decode.InPath && sensitive.MayBeSignInPassword(s.Name)
			if value := decode.AuthScheme().ReplaceAllString(s.Value, ""); isCredential && decode.IsTelling(value) && !sensitive.HoldsToken(value) {
				addPart(t.Private, value)
			}
		}
	}
	for _, username := range t.Usernames {
		if !decode.CommonAccounts[strings.ToLower(username)] && !isSiteName(t, username) {
			addPhrase(t.Private, username)
		}
	}
	for _, value := range t.Inputs {
		// A word that the site also uses when it was not typed is the site's own.
		if len(value) >= decode.MinSecret &&
			!slices.ContainsFunc(examples, func(other *decode.Example) bool { return usesUntyped(other, value) }) {
			addPhrase(t.Private, value)
		}
	}
}

// isSiteName allows for the account that an application names after itself.
func isSiteName(t *decode.Example, username string) bool {
	if len(t.Calls) == 0 {
		return false
	}
	first := t.Calls[0]
	name := first.Origin
	if first.Doc.Format() == skill.HTML && t.Login != nil {
		name += " " + first.Doc.HTML().Find("title").Text()
	}
	return strings.Contains(decode.AsPhrase(name), decode.AsPhrase(username))
}

func usesUntyped(t *decode.Example, value string) bool {
	for _, typed := range t.Inputs {
		if words.Holds(typed, value) {
			return false
		}
	}
	return slices.ContainsFunc(t.Calls, func(c *decode.Call) bool {
		return locate.Mentions(c, value) ||
			slices.ContainsFunc(c.Slots, func(s decode.Slot) bool { return words.Holds(s.Before+" "+s.Name+" "+s.Value, value) })
	})
}
