// Package locate proposes selectors for a value that a response holds. A proposal uses only names that
// will be the same on other pages, and the caller tries it on every recording.
package locate

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// SelectorsFor proposes ways to find the sample's value in the series' first response, best first.
func SelectorsFor(t decode.Series, s decode.Sample) []skill.Selector {
	c := t[0]
	var proposed []skill.Selector
	switch format := c.Doc.Format(); format {
	case skill.JSON:
		return append(viewSelectors(t, s), headerSelectors(c, s.Value)...)
	case skill.XML:
		root, _ := c.Doc.Data(format)
		return append(dataSelectors(t, format, "", root, s), headerSelectors(c, s.Value)...)
	case skill.HTML:
		proposed = append(pageSelectors(c, s.Value), viewSelectors(t, s)...)
	}
	proposed = append(headerSelectors(c, s.Value), proposed...)
	for _, pattern := range assignments(c.Example, c.Doc.Text(), s.Value) {
		if len(s.Value) >= ShortValue || (decode.IDNames.In(pattern) && (s.Varies() || words.NewSet(s.Label()).In(pattern))) {
			proposed = append(proposed, skill.Selector{In: skill.Text, Pattern: pattern})
		}
	}
	return proposed
}

// viewSelectors looks in all the JSON that the response holds, however it is encoded.
func viewSelectors(t decode.Series, s decode.Sample) []skill.Selector {
	doc := t[0].Doc
	var proposed []skill.Selector
	for _, view := range doc.Views() {
		if len(proposed) < MaxSelectors {
			proposed = append(proposed, dataSelectors(t, skill.JSON, view.Top, view.Root, s)...)
		}
	}
	// A pattern that cuts a value out of encoded text is less sure than the field that holds it once decoded.
	cutsEncoded := func(from skill.Selector) bool {
		return from.Pattern != "" && slices.ContainsFunc(doc.Views(), func(view extract.View) bool {
			return strings.HasPrefix(view.Top, from.Rows+from.Path+"/~")
		})
	}
	return slices.DeleteFunc(proposed, func(from skill.Selector) bool {
		return cutsEncoded(from) || doc.ReadsPacking(from.Rows+from.Path)
	})
}

// These headers describe the message. If one equals a wanted value, as Content-Length may equal an id, that is a
// coincidence.
var plainHeader = lazyregexp.New(`(?i)^(set-cookie|content-(length|type)|age|date|keep-alive|cache-control|.*ratelimit.*)$`)

// headerSelectors proposes the headers that hold value, and the address that a redirect led to.
func headerSelectors(c *decode.Call, value string) []skill.Selector {
	var proposed []skill.Selector
	propose := func(name, text string) {
		if from, ok := partOf(c.Example, text, value); ok && !plainHeader().MatchString(name) {
			from.In, from.Path = skill.Header, name
			proposed = append(proposed, from)
		}
	}
	if c.Redirected {
		propose(extract.FinalURL, c.Doc.URL.String())
	}
	for _, name := range slices.Sorted(maps.Keys(c.Doc.Header)) {
		propose(name, c.Doc.Header.Get(name))
	}
	return proposed
}

// partOf says how to take value from text: whole, as a parameter or segment of a link, or as a script's string.
func partOf(t *decode.Example, text, value string) (from skill.Selector, ok bool) {
	if text == value || value == "" {
		return from, text == value
	}
	if from.Param = paramWith(text, value); from.Param != "" {
		return from, !t.IsSensitive(from.Param)
	}
	if !strings.Contains(text, value) {
		if escaped := url.PathEscape(value); strings.Contains(text, "/"+escaped) {
			from.Pattern = segmentPattern(t, text, escaped)
		}
		return from, from.Pattern != ""
	}
	if from.Pattern = segmentPattern(t, text, value); from.Pattern == "" {
		if patterns := assignments(t, text, value); len(patterns) > 0 && len(value) >= ShortValue {
			from.Pattern = patterns[0]
		}
	}
	return from, from.Pattern != ""
}

func paramWith(link, value string) string {
	_, query, _ := strings.Cut(link, "?")
	query, _, _ = strings.Cut(query, "#")
	for _, s := range decode.PairSlots(decode.InQuery, query) {
		if s.Value == value {
			return s.Name
		}
	}
	return ""
}

// Segment is the group with which a pattern takes one segment of a link.
const Segment = `([^/?#]+)`

// segmentPattern finds a segment by the name before it, or else by its distance from the end.
func segmentPattern(t *decode.Example, link, value string) string {
	path, _, _ := strings.Cut(link, "?")
	path, _, _ = strings.Cut(path, "#")
	segments := strings.Split(path, "/")
	at := slices.Index(segments, value)
	switch {
	case at < 1 || strings.ContainsAny(path, " <\n"):
		return ""
	case IsSteady(t, segments[at-1]) && !slices.Contains(t.Usernames, segments[at-1]):
		return segments[at-1] + "/" + Segment
	default:
		return "/" + Segment + strings.Repeat(`/[^/?#]*`, len(segments)-1-at) + `(?:[?#]|$)`
	}
}

var assignedTo = lazyregexp.New(`[A-Za-z_][\w-]{1,40}["'\]]{0,2}\s{0,4}[:=(,]\s{0,4}["']?$`)

const maxAssignments = 20

// assignments returns patterns for the places where a script gives value a name, such as token: "...".
func assignments(t *decode.Example, text, value string) []string {
	var patterns []string
	parts := strings.SplitN(text, value, maxAssignments)
	for _, before := range parts[:max(0, len(parts)-1)] {
		lead := assignedTo().FindString(before[max(0, len(before)-50):])
		switch {
		case lead == "" || t.IsSensitive(lead) || t.Mask(lead) != strings.ToLower(lead):
		case strings.HasSuffix(lead, `"`) || strings.HasSuffix(lead, "'"):
			patterns = append(patterns, regexp.QuoteMeta(lead)+`([^"']+)`)
		default:
			patterns = append(patterns, regexp.QuoteMeta(lead)+`([\w.-]+)`)
		}
	}
	return patterns
}

func dataSelectors(t decode.Series, format, top string, root any, s decode.Sample) []skill.Selector {
	c := t[0]
	var direct, chosen, positional []skill.Selector
	seen := map[string]bool{}
	extract.WalkKeyed(root, top, c.Example.IsDataKey, func(path string, node any) {
		text, _ := extract.Scalar(node)
		from, holds := partOf(c.Example, text, s.Value)
		if !holds || seen[path] || !c.Example.IsShape(path) {
			return
		}
		seen[path], from.In, from.Path = true, format, path
		if !strings.Contains(path, "/*") {
			direct = append(direct, from)
			return
		}
		// The first item may be the right one even though it does not hold the input, if the site has already searched
		// by it.
		first := from
		first.Path = strings.Replace(path, "/*", "/0", 1)
		for end := 0; strings.Contains(path[end:], "/*"); {
			end += strings.Index(path[end:], "/*") + 2
			from.Rows, from.Path = path[:end], path[end:]
			rows := c.Doc.Rows(from)
			at := slices.IndexFunc(rows, func(row extract.Node) bool {
				return slices.ContainsFunc(row.Find(from.Path), func(n extract.Node) bool { return n.Text() == text })
			})
			if at >= 0 {
				chosen = append(chosen, withMatches(from, MatchesIn(c.Example, rows[at]))...)
			}
			positional = append(positional, from)
		}
		if len(t) > 1 && len(t.Carried()) > 0 && !strings.Contains(path, extract.Entries) {
			positional = append(positional, first)
		}
	})
	// A field that holds only the value comes before one from which a pattern must cut it, such as a link.
	whole := func(a, b skill.Selector) int { return min(len(a.Pattern), 1) - min(len(b.Pattern), 1) }
	for _, group := range [][]skill.Selector{direct, chosen, positional} {
		slices.SortStableFunc(group, whole)
	}
	return slices.Concat(direct, chosen, menuSelectors(c, format, top, root, s.Value), positional)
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

// LinksFirst puts first the selectors that read the value from a row's link to the route that it was sent to. Another
// field of the row, such as its position, may have had the same value by coincidence.
func LinksFirst(s decode.Sample, selectors []skill.Selector) []skill.Selector {
	isLink := func(from skill.Selector) bool {
		return PicksByInput(from) &&
			(s.Place == decode.InPath && strings.HasPrefix(from.Pattern, s.Name+"/") || s.Place == decode.InQuery && from.Param == s.Name)
	}
	links := slices.DeleteFunc(slices.Clone(selectors), func(from skill.Selector) bool { return !isLink(from) })
	return append(links, slices.DeleteFunc(selectors, isLink)...)
}

// These bound the search for one value's source, which keeps learning linear in the recording.
const (
	MaxProducers = 12
	MaxSelectors = 60
)

// ShortValue is the length below which a value may be in a response by coincidence.
const ShortValue = 6

// PicksByInput reports whether a selector chooses its row by one of the inputs.
func PicksByInput(from skill.Selector) bool {
	return slices.ContainsFunc(from.Where, func(m skill.Match) bool { return len(template.Refs(m.Value)) > 0 })
}
