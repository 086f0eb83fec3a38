package explain

import (
	"maps"
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill/template"
)

// CookieName matches the names that a placeholder can hold.
var CookieName = lazyregexp.New(`^[\w.+-]{1,80}$`)

// asCookie explains a value that the page copied from a cookie, and asks for the step that sets it.
func asCookie(in Situation, s decode.Sample) (Explanation, bool) {
	if len(s.Value) < 8 {
		return Explanation{}, false
	}
	for _, cookie := range s.Series[0].Cookies {
		name := nameIn(cookie, s.Value)
		copied := CookieName().MatchString(name) && !s.Series[0].Example.HoldsData(name) && s.Every(func(c *decode.Call, value string) bool {
			return slices.ContainsFunc(c.Cookies, func(sent *http.Cookie) bool { return nameIn(sent, value) == name })
		})
		if !copied {
			continue
		}
		for producer := range in.producers(s, func(c *decode.Call) bool { return slices.Contains(c.Sets, cookie.Name) }) {
			setter := Need{Kind: needsStep, Sample: s, Producer: producer}
			return because("the page copied it from a cookie", s.Ref(template.Cookie, name), setter), true
		}
	}
	return Explanation{}, false
}

// nameIn returns the placeholder's name for a value that is the cookie's, or a member of its JSON, and otherwise "".
func nameIn(cookie *http.Cookie, value string) string {
	if cookie.Value == value || cookies.Plain(cookie) == value {
		return cookie.Name
	}
	members := cookies.Members(cookie)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if members[name] == value {
			return name
		}
	}
	return ""
}
