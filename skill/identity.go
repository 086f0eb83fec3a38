package skill

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/wayfare-market/wayfare/internal/template"
)

// OriginOf returns a URL's scheme, host and port, in lower case and without a default port.
func OriginOf(rawURL string) (string, error) {
	u, err := url.Parse(rawURL)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" {
		// The URL is left out because it may hold a password.
		return "", errors.New("the address is not an http:// or https:// URL")
	}
	host := strings.TrimSuffix(strings.ToLower(u.Host), ":")
	host = strings.TrimSuffix(host, map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u.Scheme + "://" + host, nil
}

// SiteOf returns a URL's registrable domain, or its host and port if it has none.
func SiteOf(rawURL string) (string, error) {
	origin, err := OriginOf(rawURL)
	if err != nil {
		return "", err
	}
	_, host, _ := strings.Cut(origin, "://")
	name := strings.TrimSuffix((&url.URL{Host: host}).Hostname(), ".")
	if net.ParseIP(name) == nil {
		if domain, err := publicsuffix.EffectiveTLDPlusOne(name); err == nil {
			return domain, nil
		}
	}
	return host, nil
}

// Origins returns every origin that the skill sends requests to, sorted.
func (s *Skill) Origins() []string {
	var origins []string
	for _, step := range s.Requests() {
		origins = append(origins, step.Origin)
	}
	return sortedSet(origins)
}

var notIDText = regexp.MustCompile(`[^a-z0-9]+`)

// DerivedID returns the id that anybody who learns this skill arrives at. It
// follows the site, the routes of the outcome and of any write, where the inputs
// go and whether it needs a login, but no name or prose. It is safe in a URL path and as a file name.
func (s *Skill) DerivedID() string {
	var lines []string
	for i, step := range s.Steps {
		last := i == len(s.Steps)-1
		if last || step.Writes() {
			lines = append(lines, "route "+step.Route().Key())
		}
		for _, p := range step.parameters() {
			if s.usesRequiredInput(p.name+p.value) || (last && selectsAnswer(p)) {
				lines = append(lines, p.line())
			}
		}
	}
	for _, match := range s.Outcome.From.Where {
		lines = append(lines, "where "+match.Path+" "+anonymous(match.Value))
	}
	// Such a skill is another outcome, and must not hold the id of one that anybody can run.
	if s.NeedsLogin() || s.Writes() {
		lines = append(lines, fmt.Sprintf("login %t write %t", s.NeedsLogin(), s.Writes()))
	}
	site := strings.Trim(notIDText.ReplaceAllString(s.Site, "-"), "-")
	return fmt.Sprintf("%.60s-%.16s", site, hash(s.Site+"\n"+strings.Join(sortedSet(lines), "\n")))
}

// selectsAnswer tells apart skills that differ only by a cursor or an action on one URL.
func selectsAnswer(p parameter) bool {
	return p.place == "query" && (usesScope(p.value, template.Bind) || actionNames[strings.ToLower(p.name)])
}

func (s *Skill) usesRequiredInput(text string) bool {
	return slices.ContainsFunc(template.Refs(text), func(ref template.Ref) bool {
		return ref.Scope == template.Input &&
			slices.ContainsFunc(s.Inputs, func(in Input) bool { return in.Name == ref.Name && in.Required })
	})
}

func usesScope(text, scope string) bool {
	return slices.ContainsFunc(template.Refs(text), func(ref template.Ref) bool { return ref.Scope == scope })
}

// anonymous drops from a template the names that its author chose.
func anonymous(text string) string {
	return template.Rewrite(text, func(ref template.Ref) string { return "{" + ref.Scope + "}" })
}

func sortedSet(lines []string) []string {
	slices.Sort(lines)
	return slices.Compact(lines)
}
