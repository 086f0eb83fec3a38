package explain

import (
	"net/http"
	"net/url"
	"slices"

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
		copied := CookieName().MatchString(cookie.Name) && !s.Series[0].Example.HoldsData(cookie.Name) && s.Every(func(c *decode.Call, value string) bool {
			return slices.ContainsFunc(c.Cookies, func(sent *http.Cookie) bool {
				plain, _ := url.PathUnescape(sent.Value)
				return sent.Name == cookie.Name && (sent.Value == value || plain == value)
			})
		})
		if !copied {
			continue
		}
		for producer := range in.producers(s, func(c *decode.Call) bool { return slices.Contains(c.Sets, cookie.Name) }) {
			setter := Need{Kind: needsStep, Sample: s, Producer: producer}
			return because("the page copied it from a cookie", s.Ref(template.Cookie, cookie.Name), setter), true
		}
	}
	return Explanation{}, false
}
