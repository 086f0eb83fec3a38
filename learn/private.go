package learn

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// private is what a recording shows to be its user's own, whatever its form.
type private struct {
	// parts are found anywhere, and phrases only as whole words. Both are in lower case.
	parts, phrases words.Set
}

// Shorter values turn up by chance.
const (
	minSecret   = 6
	minUsername = 3
)

func (p private) addPart(value string) {
	if len(value) >= minSecret {
		p.parts[strings.ToLower(value)] = true
		p.addEncoded(value)
	}
}

func (p private) addPhrase(value string) {
	if phrase := asPhrase(value); len(phrase) >= minUsername+2 {
		p.phrases[phrase] = true
		p.addEncoded(value)
	}
}

func (p private) addEncoded(value string) {
	if encoded := base64.RawStdEncoding.EncodeToString([]byte(value)); len(encoded) >= minSecret {
		p.parts[strings.ToLower(encoded)] = true
	}
}

func asPhrase(text string) string { return " " + strings.Join(words.InText(text), " ") + " " }

// findPrivate collects the take's credentials, its username and what was typed.
func (t *take) findPrivate(takes []*take) {
	t.private = private{parts: words.Set{}, phrases: words.Set{}}
	for _, secret := range t.secrets {
		t.private.addPart(secret)
	}
	for _, c := range slices.Concat(t.calls, t.refused) {
		for _, cookie := range c.cookies {
			if sensitive.IsSecretName(cookie.Name) && isTelling(cookie.Value) && !sensitive.HoldsToken(cookie.Value) {
				t.private.addPart(cookie.Value)
			}
		}
		for _, s := range c.slots {
			isCredential := s.place == inHeader && sensitive.IsSecretName(s.name) || s.place != inPath && sensitive.MayBeSignInPassword(s.name)
			if value := authScheme().ReplaceAllString(s.value, ""); isCredential && isTelling(value) && !sensitive.HoldsToken(value) {
				t.private.addPart(value)
			}
		}
	}
	for _, username := range t.usernames {
		if !commonAccounts[strings.ToLower(username)] && !t.isSiteName(username) {
			t.private.addPhrase(username)
		}
	}
	for _, value := range t.inputs {
		// A word that the site also uses when it was not typed is the site's own.
		if len(value) >= minSecret && !slices.ContainsFunc(takes, func(other *take) bool { return other.usesUntyped(value) }) {
			t.private.addPhrase(value)
		}
	}
}

// isSiteName allows for the account that an application names after itself.
func (t *take) isSiteName(username string) bool {
	if len(t.calls) == 0 {
		return false
	}
	first := t.calls[0]
	name := first.origin
	if first.doc.Format() == skill.HTML && t.login != nil {
		name += " " + first.doc.HTML().Find("title").Text()
	}
	return strings.Contains(asPhrase(name), asPhrase(username))
}

func (t *take) usesUntyped(value string) bool {
	for _, typed := range t.inputs {
		if words.Holds(typed, value) {
			return false
		}
	}
	return slices.ContainsFunc(t.calls, func(c *call) bool {
		return c.mentions(value) || slices.ContainsFunc(c.slots, func(s slot) bool { return words.Holds(s.before+" "+s.name+" "+s.value, value) })
	})
}

// isSensitive reports whether text may hold a secret or something personal, whatever its name.
func (t *take) isSensitive(text string) bool {
	if sensitive.HoldsToken(text) || personalText().MatchString(text) || t.private.isIn(text) {
		return true
	}
	plain := percentEscape().ReplaceAllStringFunc(text, func(escape string) string {
		char, _ := url.QueryUnescape(escape) // The pattern admits only valid escapes.
		return char
	})
	return plain != text && t.isSensitive(plain)
}

var percentEscape = lazyregexp.New(`%(25)*[0-9A-Fa-f]{2}|\b\+`)

func (p private) isIn(text string) bool {
	lower, spaced := strings.ToLower(text), asPhrase(text)
	for part := range p.parts {
		if strings.Contains(lower, part) {
			return true
		}
	}
	for phrase := range p.phrases {
		if strings.Contains(spaced, phrase) {
			return true
		}
	}
	return false
}

// Headers lose their letter case, which is what shows most tokens for what they are.
var unbroken = lazyregexp.New(`[a-z0-9]{26,}`)

// holdsData is isSensitive for text that should be only names and markup.
func (t *take) holdsData(name string) bool {
	return t.private.isIn(name) || unbroken().MatchString(name) || t.isSensitive(name) && t.isSensitive(sensitive.WithoutNameHabits(name))
}

// namesHoldData reports whether the parts of a request that are never explained hold a value.
func (c *call) namesHoldData(step *skill.Step) bool {
	pairs := slices.Concat(step.Query, step.Headers)
	if step.Body != nil {
		pairs = append(pairs, step.Body.Fields...)
	}
	return c.take.holdsData(c.bodyEnd) ||
		slices.ContainsFunc(c.slots, func(s slot) bool { return c.take.holdsData(s.before) }) ||
		slices.ContainsFunc(pairs, func(pair skill.Pair) bool {
			return c.take.holdsData(template.Rewrite(pair.Name, func(template.Ref) string { return " " }))
		})
}

func (t *take) selectsByData(from skill.Selector) bool {
	return slices.ContainsFunc([]string{from.Rows, from.Path, from.Attr, from.Param, strings.ReplaceAll(from.Pattern, `\`, "")}, t.holdsData)
}

// isProtocol reports whether a value belongs to HTTP or GraphQL, and so to every user alike.
func (s sample) isProtocol() bool {
	c := s.track[0]
	if sensitive.IsProtocolName(s.name) {
		isGraphQL := c.operation != "" || strings.EqualFold(s.name, "sha256hash") ||
			slices.ContainsFunc(c.segments(), func(segment slot) bool { return graphQLPath().MatchString(segment.value) })
		return isGraphQL && !c.take.private.isIn(s.value)
	}
	isMediaHeader := s.place == inHeader && !slices.ContainsFunc(words.Of(s.name), func(w string) bool { return !plainMedia[w] })
	return s.name == "Origin" && isMediaHeader || (isMediaHeader || s.name == "operationName") && !c.take.holdsData(s.value)
}

var graphQLPath = lazyregexp.New(`(?i)graphql|^gql$`)

// withoutTyped writes an input's name where the intent repeats its value.
func (t track) withoutTyped(intent string) string {
	for _, c := range t {
		for _, name := range c.take.inputNames() {
			if value := c.take.inputs[name]; c.take.isSensitive(value) {
				intent = regexp.MustCompile("(?i)"+regexp.QuoteMeta(strings.ToValidUTF8(value, ""))).ReplaceAllLiteralString(intent, "{"+name+"}")
			}
		}
	}
	return intent
}
