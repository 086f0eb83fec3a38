// Package travel turns a skill for one installation into the same skill for another.
//
// The result sends requests to the new installation alone. Secrets are looked up by the origin of the request that
// needs them, so none can follow a skill from its home.
package travel

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/graph"
)

// ErrTied means that a skill works only where it was learned.
var ErrTied = errors.New("the skill is tied to the site where it was learned")

// A Route leads from a skill's home to another installation.
type Route struct{ From, To Base }

// RouteOf returns the route of a skill to an installation. If the skill does not say that its home has a prefix, but all
// its requests begin with the new one, then both are served under that.
func RouteOf(s *skill.Skill, to Base) Route {
	from := Home(s)
	isOutside := func(step skill.Step) bool {
		_, ok := to.below(step.Path)
		return !ok
	}
	if from.Prefix == "" && !slices.ContainsFunc(s.Requests(), isOutside) {
		from.Prefix = to.Prefix
	}
	return Route{from, to}
}

// To returns a copy of s whose requests go to another installation. It keeps its id, and has another digest.
func To(s *skill.Skill, to Base) (*skill.Skill, error) { return RouteOf(s, to).Skill(s) }

// Check returns an error that wraps ErrTied if s cannot go to another installation.
func Check(s *skill.Skill) error { return checkAt(s, Home(s)) }

func checkAt(s *skill.Skill, home Base) error {
	for _, step := range s.Requests() {
		if origin := skill.InASCII(step.Origin); origin != home.Origin || step.Hosted {
			return fmt.Errorf("%w: it calls %s, and nothing says what stands in for each elsewhere",
				ErrTied, strings.Join(s.Origins(), " and "))
		}
		if _, ok := home.below(step.Path); !ok {
			return fmt.Errorf("%w: one of its requests is outside %s", ErrTied, home)
		}
	}
	return nil
}

// Skill returns a copy of s at the route's end.
func (r Route) Skill(s *skill.Skill) (*skill.Skill, error) {
	if r.From == r.To {
		return s, nil
	}
	if err := checkAt(s, r.From); err != nil {
		return nil, err
	}
	m := move{r, r.replacer()}
	moved := s.Clone()
	moved.Site, _ = skill.SiteOf(r.To.Origin) // A Base's origin is valid.
	if moved.Product != nil {
		moved.Product.Prefix = r.To.Prefix
	}
	if moved.Description = m.prose(s.Description); moved.Description != s.Description {
		moved.Name = skill.NameFor(moved.Description)
	}
	for i, in := range moved.Inputs {
		moved.Inputs[i].Default, moved.Inputs[i].Description = m.value(in.Name, in.Default), m.prose(in.Description)
	}
	moved.EachStep(m.step)
	m.outcome(&moved.Outcome)
	if moved.Paging != nil && moved.Paging.Next != nil {
		m.selector(moved.Paging.Next)
	}
	moved.Graph = nil
	moved.Graph, moved.Local = graph.Edges(moved), m.local(s, moved)
	return moved, moved.Validate()
}

// LeadsHome reports whether an address is the home's, and not the other installation's. A copy of a site often still
// redirects to the original.
func (r Route) LeadsHome(u *url.URL) bool {
	origin, _ := skill.OriginOf(u.String())
	_, underHome := r.From.below(u.EscapedPath())
	_, underNew := r.To.below(u.EscapedPath())
	if origin == r.To.Origin {
		return origin == r.From.Origin && underHome && (!underNew || len(r.From.Prefix) > len(r.To.Prefix))
	}
	_, host, _ := strings.Cut(origin, "://")
	return strings.HasSuffix(r.From.Origin, "://"+host)
}

// StaysOnSite reports whether both ends are of one site, as git.example.com and staging.example.com are.
func (r Route) StaysOnSite() bool {
	from, err := skill.SiteOf(r.From.Origin)
	to, _ := skill.SiteOf(r.To.Origin)
	return err == nil && from == to
}

type move struct {
	Route
	replacer
}

func (m move) step(step *skill.Step) {
	rest, _ := m.From.below(step.Path)
	step.Origin, step.Description = m.To.Origin, m.prose(step.Description)
	step.Path = m.path(m.From.Prefix + replacer(m.addressSwaps()).text(rest))
	for i, part := range step.Encode {
		if part.Segment > 0 {
			step.Encode[i].Segment += strings.Count(m.To.Prefix, "/") - strings.Count(m.From.Prefix, "/")
		}
	}
	lists := [][]skill.Pair{step.Query, step.Headers}
	if step.Body != nil {
		step.Body.Text, lists = m.body(step.Body.Text), append(lists, step.Body.Fields)
	}
	for _, pairs := range lists {
		for i, pair := range pairs {
			pairs[i].Value = m.value(pair.Name, pair.Value)
		}
	}
	for i := range step.Bind {
		m.selector(&step.Bind[i].From)
	}
	for i := range step.Guards {
		guard := &step.Guards[i]
		m.selector(&guard.Selector)
		guard.Equals = m.value(guard.Attr, guard.Equals)
		for at, allowed := range guard.Among {
			guard.Among[at] = m.value(guard.Attr, allowed)
		}
	}
	for _, condition := range step.Conditions() {
		condition.Equals = m.text(condition.Equals)
	}
	if step.Poll != nil {
		step.Poll.Element = m.Selector(step.Poll.Element)
	}
}

func (m move) outcome(o *skill.Outcome) {
	m.selector(&o.From)
	if o.Empty != nil {
		o.Empty.Within, o.Empty.Like = m.Selector(o.Empty.Within), m.Selector(o.Empty.Like)
	}
	if strings.HasPrefix(o.Like.EndsAt, "/") {
		o.Like.EndsAt = m.path(o.Like.EndsAt)
	}
	for i, marker := range o.Like.Markers {
		o.Like.Markers[i].Equals = m.value(marker.Path, marker.Equals)
	}
	o.Like.Markers = slices.DeleteFunc(o.Like.Markers, func(marker skill.Marker) bool { return len(marker.Equals) > skill.MaxLabel })
}

func (r Route) path(path string) string {
	rest, ok := r.From.below(path)
	switch {
	case !ok:
		return path
	case r.To.Prefix+rest == "":
		return "/"
	}
	return r.To.Prefix + rest
}

// namesPage finds the names under which sites send the address of one of their own pages. Where the home has no prefix,
// only such a name tells a page's path from a file's, such as /notes/today.md.
var namesPage = lazyregexp.New(
	`(?i)redirect|return|refer|continue|came_?from|destination|callback|^_?(next|back|goto|then|action|href|src|location)$|ur[li]$`)

// value moves what is sent or compared under a name.
func (m move) value(name, value string) string {
	isPath := strings.HasPrefix(value, "/") && !strings.HasPrefix(value, "//")
	if m.From.Prefix == "" && isPath && namesPage().MatchString(name) {
		return m.To.Prefix + m.text(value)
	}
	return m.text(value)
}

var pathInJSON = lazyregexp.New(`"([\w-]+)"\s*:\s*"\\?/[^/\\]`)

func (m move) body(text string) string {
	if text = m.text(text); m.From.Prefix != "" {
		return text
	}
	return pathInJSON().ReplaceAllStringFunc(text, func(member string) string {
		if !namesPage().MatchString(pathInJSON().FindStringSubmatch(member)[1]) {
			return member
		}
		at := strings.LastIndexByte(member[:len(member)-1], '"') + 1
		return member[:at] + m.To.Prefix + member[at:]
	})
}

// startOfLink is a CSS test of how a link's path begins, up to that path's first slash.
var startOfLink = lazyregexp.New(`(\[(?:href|action|formaction|src|[\w-]*(?:url|link|href)|hx-\w+)\^?=["']?)(/[^/])`)

// Selector moves the addresses and the paths that a CSS selector tests.
func (r Route) Selector(css string) string {
	if css = r.Text(css); r.From.Prefix != "" {
		return css
	}
	return startOfLink().ReplaceAllString(css, "${1}"+r.To.Prefix+"${2}") // A prefix holds no $.
}

func (m move) selector(sel *skill.Selector) {
	if sel.In == skill.HTML {
		sel.Rows, sel.Path = m.Selector(sel.Rows), m.Selector(sel.Path)
	}
	for i, match := range sel.Where {
		if sel.In == skill.HTML {
			sel.Where[i].Path = m.Selector(match.Path)
		}
		sel.Where[i].Value = m.text(match.Value)
	}
	sel.Pattern = m.pattern(sel.Pattern)
}

// startOfPath is where a pattern fixes the start of a path: at the start of the text, after a quote, or after any host.
var startOfPath = lazyregexp.New(`(\^|["']|//\[\^/\][+*](?:\)\?)?)(/[^/>])`)

// pattern moves a regular expression. Where the home has no prefix, nothing says that a path in it is a page's, so
// the new prefix is allowed there and not required.
func (m move) pattern(pattern string) string {
	if pattern = m.text(pattern); m.From.Prefix != "" || m.To.Prefix == "" {
		return pattern
	}
	var out strings.Builder
	done := 0
	for _, at := range startOfPath().FindAllStringSubmatchIndex(pattern, -1) {
		if inClass := strings.Count(pattern[:at[3]], "[") > strings.Count(pattern[:at[3]], "]"); !inClass {
			out.WriteString(pattern[done:at[3]] + "(?:" + regexp.QuoteMeta(m.To.Prefix) + ")?")
			done = at[3]
		}
	}
	return out.String() + pattern[done:]
}
