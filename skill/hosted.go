package skill

import (
	"strings"

	"github.com/wayfare-market/wayfare/skill/template"
)

// Referer is the header that names the page which sends a request.
const Referer = "Referer"

// PageOrigin returns the origin of the step's Referer, if it has one whose origin is fixed.
func (s Step) PageOrigin() string {
	for _, header := range s.Headers {
		if origin, _, ok := SplitReferer(header); ok {
			return origin
		}
	}
	return ""
}

// SplitReferer cuts a Referer into its origin and the template of its path. It reports false for any other header.
func SplitReferer(header Pair) (origin, path string, ok bool) {
	if !strings.EqualFold(header.Name, Referer) || strings.ContainsAny(header.Value, "?#") {
		return "", "", false
	}
	origin, err := OriginOf(template.Rewrite(header.Value, func(template.Ref) string { return "x" }))
	path, ok = strings.CutPrefix(header.Value, origin)
	return origin, path, err == nil && ok && strings.HasPrefix(path, "/")
}

// Site returns the site that a step works for: that of its origin or, if it is hosted, of its page.
func (s Step) Site() string {
	origin := s.Origin
	if s.Hosted {
		origin = s.PageOrigin()
	}
	site, _ := SiteOf(origin)
	return site
}
