package decode

import (
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// PrivateValues are the values that a recording shows to belong to its user, even if they look like ordinary words.
type PrivateValues struct {
	// Parts are found anywhere, and phrases only as whole words. Both are in lower case.
	Parts, Phrases words.Set
}

// A secret or a username that is shorter than this is not looked for, since it would be found by coincidence.
const (
	MinSecret   = 6
	MinUsername = 3
)

// AsPhrase reduces text to its words with a space around each, so that a search in it finds only whole words.
func AsPhrase(text string) string { return " " + strings.Join(words.InText(text), " ") + " " }

// IsSensitive reports whether text may hold a secret or something personal, whatever its name.
func (t *Example) IsSensitive(text string) bool {
	if sensitive.HoldsToken(text) || personalText().MatchString(text) || t.Private.IsIn(text) {
		return true
	}
	plain := percentEscape().ReplaceAllStringFunc(text, func(escape string) string {
		char, _ := url.QueryUnescape(escape) // The pattern admits only valid escapes.
		return char
	})
	return plain != text && t.IsSensitive(plain)
}

var percentEscape = lazyregexp.New(`%(25)*[0-9A-Fa-f]{2}|\b\+`)

// IsIn reports whether text holds one of the private values.
func (p PrivateValues) IsIn(text string) bool {
	lower, spaced := strings.ToLower(text), AsPhrase(text)
	for part := range p.Parts {
		if strings.Contains(lower, part) {
			return true
		}
	}
	for phrase := range p.Phrases {
		if strings.Contains(spaced, phrase) {
			return true
		}
	}
	return false
}

// unbroken matches a token in lower case. Most tokens are recognised by their mixed case, which is lost in the name of
// a header.
var unbroken = lazyregexp.New(`[a-z0-9]{26,}`)

// HoldsData is IsSensitive for text that should be only names and markup.
func (t *Example) HoldsData(name string) bool {
	return t.Private.IsIn(name) || unbroken().MatchString(name) || t.IsSensitive(name) && t.IsSensitive(sensitive.WithoutNameHabits(name))
}

// NamesHoldData reports whether the parts of a request that are never explained hold a value.
func (c *Call) NamesHoldData(step *skill.Step) bool {
	pairs := slices.Concat(step.Query, step.Headers)
	if step.Body != nil {
		pairs = append(pairs, step.Body.Fields...)
	}
	return c.Example.HoldsData(c.bodyEnd) ||
		slices.ContainsFunc(c.Slots, func(s Slot) bool { return c.Example.HoldsData(s.Before) }) ||
		slices.ContainsFunc(pairs, func(pair skill.Pair) bool {
			return c.Example.HoldsData(template.Rewrite(pair.Name, func(template.Ref) string { return " " }))
		})
}

// SelectsByData reports whether a selector holds a private value, and so cannot go in a skill.
func (t *Example) SelectsByData(from skill.Selector) bool {
	return slices.ContainsFunc([]string{from.Rows, from.Path, from.Attr, from.Param, strings.ReplaceAll(from.Pattern, `\`, "")}, t.HoldsData)
}

// isProtocol reports whether a value belongs to HTTP or GraphQL, and so to every user alike.
func (s Sample) isProtocol() bool {
	c := s.Series[0]
	if sensitive.IsProtocolName(s.Name) {
		isGraphQL := c.Operation != "" || strings.EqualFold(s.Name, "sha256hash") ||
			slices.ContainsFunc(c.Segments(), func(segment Slot) bool { return graphQLPath().MatchString(segment.Value) })
		return isGraphQL && !c.Example.Private.IsIn(s.Value)
	}
	isMediaHeader := s.Place == InHeader && !slices.ContainsFunc(words.Of(s.Name), func(w string) bool { return !PlainMedia[w] })
	return s.Name == "Origin" && isMediaHeader || (isMediaHeader || s.Name == "operationName") && !c.Example.HoldsData(s.Value)
}

var graphQLPath = lazyregexp.New(`(?i)graphql|^gql$`)

// IsShape reports whether a pointer is made of field names, and not of keys that are data.
func (t *Example) IsShape(path string) bool {
	return len(path) <= 300 && !slices.ContainsFunc(strings.Split(path, "/"), func(key string) bool {
		return len(key) > 64 || IsID(key) || t.IsSensitive(key) || slices.Contains(t.Usernames, key) && key != "" && !CommonAccounts[key] ||
			strings.ContainsFunc(key, func(r rune) bool { return r < ' ' })
	})
}

// IsDataKey reports whether a JSON key names one thing, as an id or an input does, and is no field of a record.
func (t *Example) IsDataKey(key string) bool {
	for name, value := range t.Inputs {
		if strings.EqualFold(key, value) && !strings.EqualFold(key, name) {
			return true
		}
	}
	return IsID(key)
}
