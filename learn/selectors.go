package learn

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// selectors proposes ways to find the sample's value in the track's first response, best first.
func (t track) selectors(s sample) []skill.Selector {
	c := t[0]
	var proposed []skill.Selector
	switch format := c.doc.Format(); format {
	case skill.JSON, skill.XML:
		root, _ := c.doc.Data(format)
		return append(t.dataSelectors(format, "", root, s), c.headerSelectors(s.value)...)
	case skill.HTML:
		proposed = append(pageSelectors(c, s.value), t.dataSelectors(skill.JSON, extract.Scripts, c.doc.Embedded(), s)...)
	}
	proposed = append(c.headerSelectors(s.value), proposed...)
	for _, pattern := range c.take.assignments(c.doc.Text(), s.value) {
		if len(s.value) >= shortValue || (idNames.In(pattern) && (s.varies() || words.NewSet(s.label()).In(pattern))) {
			proposed = append(proposed, skill.Selector{In: skill.Text, Pattern: pattern})
		}
	}
	return proposed
}

// These headers describe the message, and hold a page's id only by chance.
var plainHeader = lazyregexp.New(`(?i)^(set-cookie|content-(length|type)|age|date|keep-alive|cache-control|.*ratelimit.*)$`)

// headerSelectors proposes the headers that hold value, and the address that a redirect led to.
func (c *call) headerSelectors(value string) []skill.Selector {
	var proposed []skill.Selector
	propose := func(name, text string) {
		if from, ok := c.take.partOf(text, value); ok && !plainHeader().MatchString(name) {
			from.In, from.Path = skill.Header, name
			proposed = append(proposed, from)
		}
	}
	if c.redirected {
		propose(extract.FinalURL, c.doc.URL.String())
	}
	for _, name := range slices.Sorted(maps.Keys(c.doc.Header)) {
		propose(name, c.doc.Header.Get(name))
	}
	return proposed
}

// partOf says how to take value from text: whole, as a parameter or segment of a link, or as a script's string.
func (t *take) partOf(text, value string) (from skill.Selector, ok bool) {
	if text == value || value == "" {
		return from, text == value
	}
	if from.Param = paramWith(text, value); from.Param != "" {
		return from, !t.isSensitive(from.Param)
	}
	if !strings.Contains(text, value) {
		return from, false
	}
	if from.Pattern = t.segmentPattern(text, value); from.Pattern == "" {
		if patterns := t.assignments(text, value); len(patterns) > 0 && len(value) >= shortValue {
			from.Pattern = patterns[0]
		}
	}
	return from, from.Pattern != ""
}

func paramWith(link, value string) string {
	_, query, _ := strings.Cut(link, "?")
	query, _, _ = strings.Cut(query, "#")
	for _, s := range pairSlots(inQuery, query) {
		if s.value == value {
			return s.name
		}
	}
	return ""
}

// segmentPattern finds a segment by the name before it, or else by its distance from the end.
func (t *take) segmentPattern(link, value string) string {
	path, _, _ := strings.Cut(link, "?")
	path, _, _ = strings.Cut(path, "#")
	segments := strings.Split(path, "/")
	at := slices.Index(segments, value)
	switch {
	case at < 1 || strings.ContainsAny(path, " <\n"):
		return ""
	case t.isSteady(segments[at-1]) && !slices.Contains(t.usernames, segments[at-1]):
		return segments[at-1] + `/([^/?#]+)`
	default:
		return `/([^/?#]+)` + strings.Repeat(`/[^/?#]*`, len(segments)-1-at) + `(?:[?#]|$)`
	}
}

var assignedTo = lazyregexp.New(`[A-Za-z_][\w-]{1,40}["'\]]{0,2}\s{0,4}[:=(,]\s{0,4}["']?$`)

const maxAssignments = 20

// assignments returns patterns for the places where a script gives value a name, such as token: "...".
func (t *take) assignments(text, value string) []string {
	var patterns []string
	parts := strings.SplitN(text, value, maxAssignments)
	for _, before := range parts[:max(0, len(parts)-1)] {
		lead := assignedTo().FindString(before[max(0, len(before)-50):])
		switch {
		case lead == "" || t.isSensitive(lead) || t.mask(lead) != strings.ToLower(lead):
		case strings.HasSuffix(lead, `"`) || strings.HasSuffix(lead, "'"):
			patterns = append(patterns, regexp.QuoteMeta(lead)+`([^"']+)`)
		default:
			patterns = append(patterns, regexp.QuoteMeta(lead)+`([\w.-]+)`)
		}
	}
	return patterns
}

func (t track) dataSelectors(format, top string, root any, s sample) []skill.Selector {
	c := t[0]
	var direct, chosen, positional []skill.Selector
	seen := map[string]bool{}
	extract.WalkKeyed(root, top, c.take.isDataKey, func(path string, node any) {
		text, _ := extract.Scalar(node)
		from, holds := c.take.partOf(text, s.value)
		if !holds || seen[path] || !c.take.isShape(path) {
			return
		}
		seen[path], from.In, from.Path = true, format, path
		if !strings.Contains(path, "/*") {
			direct = append(direct, from)
			return
		}
		// Taking the first hit of a search is a choice by the input, made by the site.
		first := from
		first.Path = strings.Replace(path, "/*", "/0", 1)
		for end := 0; strings.Contains(path[end:], "/*"); {
			end += strings.Index(path[end:], "/*") + 2
			from.Rows, from.Path = path[:end], path[end:]
			rows := c.doc.Rows(from)
			at := slices.IndexFunc(rows, func(row extract.Node) bool {
				return slices.ContainsFunc(row.Find(from.Path), func(n extract.Node) bool { return n.Text() == text })
			})
			if at >= 0 {
				chosen = append(chosen, withMatches(from, c.take.matchesIn(rows[at]))...)
			}
			positional = append(positional, from)
		}
		if len(t) > 1 && len(t.carried()) > 0 && !strings.Contains(path, extract.Entries) {
			positional = append(positional, first)
		}
	})
	// A value in a link is a copy, so the field that holds it alone comes first.
	whole := func(a, b skill.Selector) int { return min(len(a.Pattern), 1) - min(len(b.Pattern), 1) }
	for _, group := range [][]skill.Selector{direct, chosen, positional} {
		slices.SortStableFunc(group, whole)
	}
	return slices.Concat(direct, chosen, positional)
}

// withMatches proposes a selector with each match alone, then with the best match of every input.
func withMatches(from skill.Selector, matches []skill.Match) []skill.Selector {
	var proposed []skill.Selector
	var together []skill.Match
	for _, match := range matches {
		from.Where = []skill.Match{match}
		proposed = append(proposed, from)
		if !slices.ContainsFunc(together, func(m skill.Match) bool { return m.Value == match.Value }) {
			together = append(together, match)
		}
	}
	if from.Where = together; len(together) > 1 {
		proposed = append(proposed, from)
	}
	return proposed
}

// linksFirst prefers a row's link to the very place that the value went. A row may have two ids that are equal only for now.
func (s sample) linksFirst(selectors []skill.Selector) []skill.Selector {
	isLink := func(from skill.Selector) bool {
		return picksByInput(from) && (s.place == inPath && strings.HasPrefix(from.Pattern, s.name+"/") || s.place == inQuery && from.Param == s.name)
	}
	links := slices.DeleteFunc(slices.Clone(selectors), func(from skill.Selector) bool { return !isLink(from) })
	return append(links, slices.DeleteFunc(selectors, isLink)...)
}
