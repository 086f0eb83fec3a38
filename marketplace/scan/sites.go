package scan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

var callerScopes = []string{template.Input, template.Bind, template.Vault, template.Cookie}

// destinations checks where each request goes. Redirects and links to a next
// page come from responses, so replay keeps those within the site.
func (r *report) destinations(s *skill.Skill) {
	for _, part := range []struct {
		name  string
		steps []skill.Step
	}{{"visit", s.Visit}, {"sign_in", s.SignIn}, {"refresh", s.Refresh}, {"steps", s.Steps}} {
		for i, step := range part.steps {
			origin, err := skill.OriginOf(step.Origin)
			switch {
			case err != nil || origin != step.Origin || strings.Contains(origin, "$") || !strings.HasPrefix(step.Path, "/"):
				r.refuse("%s[%d] has no fixed origin, so it could go to any site", part.name, i)
			case isOwn(s, origin):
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
	// hostHeader makes a site build its links, and send its mail, for another host.
	hostHeader = regexp.MustCompile(`(?i)^(forwarded|x-(forwarded-(host|server)|host|original-host|http-host-override))$`)
	// callbackNames hold an address that a site calls, or sends its user to.
	callbackNames = words.NewSet("callback webhook hook redirect return notify postback pingback forward continue next")
)

// addresses checks what a request tells its own site about other sites.
func (r *report) addresses(s *skill.Skill, t text) {
	if !t.sent {
		return
	}
	if hostHeader.MatchString(t.name) && !isOwn(s, "https://"+t.value) {
		r.refuse("%s tells the site that it is another host", t.place)
	}
	const credential = "\x01"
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
	for _, m := range embeddedURL.FindAllStringSubmatch(decoded(marked), -1) {
		name, scheme, host, whole := m[1], m[2], m[3], m[3]+m[4]
		// A step's own path may begin with two slashes.
		if scheme == "" && t.name == "" {
			continue
		}
		// A host that is all the caller's is the caller's choice.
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
