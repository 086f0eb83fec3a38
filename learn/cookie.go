package learn

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/wayfare-market/wayfare/skill/template"
)

var cookieName = lazyRegexp(`^[\w.+-]{1,80}$`)

// asCookie explains a value that the page copied from a cookie, and adds the step that sets it.
func (p *plan) asCookie(s sample) (string, bool) {
	if len(s.value) < 8 {
		return "", false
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
		for producer := range p.steps.producers(s, func(c *call) bool { return slices.Contains(c.sets, cookie.Name) }) {
			p.add(producer)
			return s.ref(template.Cookie, cookie.Name), true
		}
	}
	return "", false
}
