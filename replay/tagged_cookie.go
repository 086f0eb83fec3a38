package replay

import (
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// withInstallationTags renames a header that repeats a cookie, if both names end in a tag of the installation that
// has since changed. A product names them X-CSRF-Token-RUT3U and CSRF-Token-RUT3U so that two of it can share a host.
func (x *run) withInstallationTags(step skill.Step) skill.Step {
	for i, header := range step.Headers {
		if !strings.HasPrefix(header.Value, "${"+template.Cookie+".") {
			continue
		}
		recorded := template.Refs(header.Value)[0].Name
		cut := strings.LastIndexAny(recorded, "-_") + 1
		stem, tag := recorded[:cut], recorded[cut:]
		if !sensitive.IsSecretName(stem) || !strings.HasSuffix(strings.ToLower(header.Name), strings.ToLower(tag)) {
			continue
		}
		if held := x.cookiesLike(step, stem, len(recorded)); len(held) == 1 && held[0] != recorded {
			step.Headers = slices.Clone(step.Headers)
			step.Headers[i].Name = header.Name[:len(header.Name)-len(tag)] + held[0][cut:]
			step.Headers[i].Value = strings.Replace(header.Value, recorded, held[0], 1)
		}
	}
	return step
}

// cookiesLike returns the names of the step's cookies that are a stem and a tag of letters and digits.
func (x *run) cookiesLike(step skill.Step, stem string, length int) (names []string) {
	address, err := cookieAddress(step)
	if err != nil {
		return nil
	}
	for _, cookie := range x.session.cookies(address) {
		tag, hasStem := strings.CutPrefix(cookie.Name, stem)
		if hasStem && len(cookie.Name) == length && !strings.ContainsFunc(tag, func(r rune) bool { return !words.IsPart(r) }) {
			names = append(names, cookie.Name)
		}
	}
	return names
}

// cookieAddress is an address that has the same cookies as the step's.
func cookieAddress(step skill.Step) (*url.URL, error) {
	return url.Parse(step.Origin + template.Rewrite(step.Path, func(template.Ref) string { return "x" }))
}
