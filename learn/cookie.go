package learn

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"

	"github.com/wayfare-market/wayfare/skill/template"
)

var cookieName = lazyregexp.New(`^[\w.+-]{1,80}$`)

// asCookie explains a value that the page copied from a cookie, and asks for the step that sets it.
func asCookie(in situation, s sample) (explanation, bool) {
	if len(s.value) < 8 {
		return explanation{}, false
	}
	for _, cookie := range s.track[0].cookies {
		copied := cookieName().MatchString(cookie.Name) && !s.track[0].take.holdsData(cookie.Name) && s.every(func(c *call, value string) bool {
			return slices.ContainsFunc(c.cookies, func(sent *http.Cookie) bool {
				plain, _ := url.PathUnescape(sent.Value)
				return sent.Name == cookie.Name && (sent.Value == value || plain == value)
			})
		})
		if !copied {
			continue
		}
		for producer := range in.producers(s, func(c *call) bool { return slices.Contains(c.sets, cookie.Name) }) {
			setter := need{kind: needsStep, sample: s, producer: producer}
			return because("the page copied it from a cookie", s.ref(template.Cookie, cookie.Name), setter), true
		}
	}
	return explanation{}, false
}
