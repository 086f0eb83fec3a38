package skill

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/wayfare-market/wayfare/skill/template"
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

// DerivedID returns the id that anybody who learns this task arrives at. It follows what the steps send, where
// the answer is read and whether a login is needed, but no name, prose or judgement of what writes. Tasks that
// differ in one constant, such as state=open, have different ids. It is safe in a URL path and as a file name.
//
// It follows private constants too, so the id to share is that of the skill's Shape.
func (s *Skill) DerivedID() string {
	from := s.Outcome.From
	lines := append(s.requestLines(), fmt.Sprintf("answer %s %q %q", s.Outcome.As, from.Rows, from.Path))
	for _, step := range s.Steps {
		for _, binding := range step.Bind {
			lines = append(lines, fmt.Sprintf("bind %q %q", binding.From.Rows, binding.From.Path))
		}
	}
	site := strings.Trim(notIDText.ReplaceAllString(s.Site, "-"), "-")
	return fmt.Sprintf("%.60s-%.16s", site, hash(s.Site+"\n"+strings.Join(sortedSet(lines), "\n")))
}

// LocalID returns the skill's id on the machine that learned it. That is the id of its shape, with an ending
// if it sends values that the shape lacks. The ending is made with the machine's key, so it gives none away.
func (s *Skill) LocalID(key []byte) string {
	id := s.Shape().ID()
	if id == s.DerivedID() {
		return id
	}
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(s.DerivedID()))
	return fmt.Sprintf("%s-%.4x", id, mac.Sum(nil))
}

// SendsSameAs reports whether two skills make the same requests of their site, whatever their names for things.
func (s *Skill) SendsSameAs(other *Skill) bool {
	return slices.Equal(s.requestLines(), other.requestLines())
}

// framingHeaders say how a request is spelt. They differ between browsers, and never between tasks.
var framingHeaders = []string{"accept", "content-type", "origin", "x-requested-with"}

// A Term is one of the things that a skill asks of its site, and that its id follows.
type Term struct {
	// Line says all of it.
	Line string
	// Place is path, query, header or body if the term is a parameter with a constant in it, and otherwise empty.
	Place, Name string
	// Constant is the parameter's value without its variables. An optional input counts as its default.
	Constant string
}

// TermsNotIn returns the terms of s that other lacks. Of the steps, only those on routes that both use are compared.
func (s *Skill) TermsNotIn(other *Skill) []Term {
	theirs := other.onRoutesOf(s).requestLines()
	return slices.DeleteFunc(s.onRoutesOf(other).terms(), func(t Term) bool { return slices.Contains(theirs, t.Line) })
}

func (s *Skill) onRoutesOf(other *Skill) *Skill {
	shared := *s
	shared.Steps = slices.DeleteFunc(slices.Clone(s.Steps), func(step Step) bool {
		return !slices.ContainsFunc(other.Steps, func(theirs Step) bool { return theirs.Route().Key() == step.Route().Key() })
	})
	return &shared
}

// requestLines describes what the steps ask for, in sorted lines.
func (s *Skill) requestLines() (lines []string) {
	for _, term := range s.terms() {
		lines = append(lines, term.Line)
	}
	return sortedSet(lines)
}

func (s *Skill) terms() []Term {
	terms := []Term{{Line: fmt.Sprintf("login %t", s.NeedsLogin())}}
	for i, step := range s.Steps {
		terms = append(terms, Term{Line: "route " + step.Route().Key()})
		for _, p := range step.parameters() {
			// Even an empty constant may choose the task, as ?archived does.
			isFixed := len(template.Refs(p.value)) == 0
			p.value = s.withoutOptions(p.value)
			constant := template.Rewrite(p.value, func(template.Ref) string { return "" })
			isFraming := p.place == "header" && slices.Contains(framingHeaders, p.name)
			// A cursor from an earlier step tells the second page of a list from the first.
			isCursor := i == len(s.Steps)-1 && p.place == "query" && usesScope(p.value, template.Bind)
			switch {
			case (isFixed || constant != "") && !isFraming:
				terms = append(terms, Term{Line: p.line(), Place: p.place, Name: p.name, Constant: constant})
			case s.usesRequiredInput(p.name+p.value) || isCursor:
				terms = append(terms, Term{Line: p.line()})
			}
		}
		for _, binding := range step.Bind {
			terms = append(terms, s.matchTerms("pick", binding.From)...)
		}
	}
	return append(terms, s.matchTerms("where", s.Outcome.From)...)
}

func (s *Skill) matchTerms(kind string, from Selector) (terms []Term) {
	for _, match := range from.Where {
		value := s.withoutOptions(match.Value)
		if value == "" && match.Value != "" {
			// It is an optional input with no default.
			continue
		}
		line := kind + " " + match.Path + " " + anonymous(value)
		// "active" is in "inactive". With a variable, two recordings of one task may well differ in how they compare.
		if match.Is == Contains && len(template.Refs(value)) == 0 {
			line = Contains + " " + line
		}
		terms = append(terms, Term{Line: line})
	}
	return terms
}

// withoutOptions writes each optional input as its default, so that opening a constant to the caller keeps the id.
func (s *Skill) withoutOptions(text string) string {
	return template.Rewrite(text, func(ref template.Ref) string {
		if in, ok := s.input(ref.Name); ok && ref.Scope == template.Input && !in.Required {
			return template.Literal(in.Default)
		}
		return ref.String()
	})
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
