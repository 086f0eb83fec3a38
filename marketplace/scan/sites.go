package scan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/template"
)

var callerScopes = []string{template.Input, template.Bind, template.Vault, template.Cookie}

// checkDestinations checks the origin of each request. Redirects and links to a next page are not in the skill, so they
// cannot be checked here: replay keeps those within the site.
func (r *report) checkDestinations(s *skill.Skill) {
	for _, part := range []struct {
		name  string
		steps []skill.Step
	}{{"visit", s.Visit}, {"sign_in", s.SignIn}, {"refresh", s.Refresh}, {"steps", s.Steps}} {
		for i, step := range part.steps {
			origin, err := skill.OriginOf(step.Origin)
			switch {
			case err == nil && origin != step.Origin && origin == skill.InASCII(step.Origin):
				r.refuse("%s[%d] must spell its host in ASCII, as a browser sends it: xn--bcher-kva.de for bücher.de", part.name, i)
			case err != nil || origin != step.Origin || strings.Contains(origin, "$") || !strings.HasPrefix(step.Path, "/"):
				r.refuse("%s[%d] has no fixed origin, so it could go to any site", part.name, i)
			case isOwn(s, origin):
			case step.Hosted && isOwn(s, step.PageOrigin()) && !s.NeedsLogin() && effects.Of(s).Effect != effects.Writes:
				// The review checks that the site's own code names this service.
				r.warn(usesHostedService)
			case slices.ContainsFunc(callerScopes, func(scope string) bool { return len(step.Uses(scope)) > 0 }):
				r.refuse("%s[%d] would send inputs, bindings or credentials to another site", part.name, i)
			case r.actsForCaller:
				r.refuse("%s[%d] goes to another site, which a skill that signs in or writes may not do", part.name, i)
			default:
				r.warn(callsOtherSite)
			}
		}
	}
}

func isOwn(s *skill.Skill, address string) bool {
	site, err := skill.SiteOf(address)
	return err == nil && site == s.Site
}

var (
	// embeddedURL finds the name before an address, its scheme, its host and the rest.
	embeddedURL = regexp.MustCompile(`(?i)(?:([\w.-]+)["']?\s*[:=>]\s*["']?|^|\b)(https?:|^)//([^\s/?#"'<>]+)([^\s"'<>]*)`)
	// hostHeader matches the headers that can make a site put another host in its links, such as those in a password
	// reset mail.
	hostHeader = regexp.MustCompile(`(?i)^(forwarded|x-(forwarded-(host|server)|host|original-host|http-host-override))$`)
	// callbackNames are the names of parameters whose value is an address that the site will call, or send its user to.
	callbackNames = words.NewSet("callback webhook hook redirect return notify postback pingback forward continue next")
)

// checkAddresses checks the addresses of other sites that a request passes to its own site, which may then call them.
func (r *report) checkAddresses(s *skill.Skill, t text) {
	if !t.sent {
		return
	}
	if hostHeader.MatchString(t.name) && !isOwn(s, "https://"+t.value) {
		r.refuse("%s tells the site that it is another host", t.place)
	}
	marked := template.Rewrite(t.value, func(ref template.Ref) string {
		switch ref.Scope {
		case template.Vault, template.Cookie:
			return credential
		case template.Input, template.Bind:
			return placeholder
		default:
			return "0"
		}
	})
	underCallback := callbackNames.In(t.name)
	forms, _ := layers(marked) // checkContents refuses a text whose layers go on.
	var addresses [][]string
	for _, form := range forms {
		addresses = append(addresses, embeddedURL.FindAllStringSubmatch(form, -1)...)
	}
	for _, m := range addresses {
		name, scheme, host, whole := m[1], m[2], m[3], m[3]+m[4]
		// A step's own path may begin with two slashes, and is no address.
		if scheme == "" && t.name == "" {
			continue
		}
		// If the whole host comes from an input, the caller chose it, and the skill's author did not.
		if host == placeholder || isOwn(s, cmp.Or(scheme, "https:")+"//"+strings.ReplaceAll(host, placeholder, "x")) {
			continue
		}
		carries, isCallback := strings.Contains(whole, placeholder), underCallback || callbackNames.In(name)
		switch {
		case strings.Contains(whole, credential), isCallback && (carries || r.actsForCaller):
			r.refuse("%s would have the site pass inputs, bindings or credentials to another site", t.place)
		case carries || isCallback:
			r.warn(namesOtherSite)
		}
	}
}
