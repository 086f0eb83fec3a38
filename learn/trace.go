package learn

import (
	"bytes"
	"cmp"
	"html"
	"iter"
	"maps"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/extract"
	"github.com/wayfare-market/wayfare/internal/template"
	"github.com/wayfare-market/wayfare/skill"
)

// These bound the search for one value's source, which keeps learning linear in the recording.
const (
	maxProducers = 12
	maxSelectors = 60
)

// asBinding explains a value by the earlier response that gave it, and adds that step.
func (p *plan) asBinding(s sample) (string, bool) {
	isToken := holdsToken(s.value) && !protocolName.MatchString(s.name) || isSecretName(s.name) && !flagValue.MatchString(s.value)
	names := s.value != "" && (isID(s.value) && s.place == inPath || idNames.In(s.name) && isID(s.value) || cursorNames.In(s.name) || uuidPattern.MatchString(s.value))
	traceable := s.value != "" && (s.varies() || isToken || names)
	if p.surveying {
		// With no task to go by, an id is the caller's choice.
		traceable = isToken && s.place != inPath && !idNames.In(s.name)
	}
	if producer, from, ok := p.formField(s); ok {
		return p.bind(s, producer, from), true
	}
	if !traceable {
		return "", false
	}
	gives := func(c *call) bool {
		return c.mentions(s.value) && !slices.ContainsFunc(c.slots, func(o slot) bool { return o.value == s.value && (isToken || o.name == s.name || idNames.In(o.name)) })
	}
	for producer := range p.producers(s, gives) {
		if from, ok := firstThatGives(s, producer, producer.selectors(s)); ok {
			return p.bind(s, producer, from), true
		}
	}
	return "", false
}

// formField finds the field of an earlier page that a submitted form sent back.
// Such fields carry the form's state, so they are bound even when they never varied.
func (p *plan) formField(s sample) (track, skill.Selector, bool) {
	if s.place != inField || len(s.escapes) > 0 {
		return nil, skill.Selector{}, false
	}
	hasField := func(c *call) bool { return c.doc.Format() == skill.HTML && c.mentions(s.name) }
	// The form that was submitted is on the latest page that has it.
	for _, producer := range slices.SortedFunc(p.producers(s, hasField), func(a, b track) int { return b[0].index - a[0].index }) {
		if from, ok := firstThatGives(s, producer, fieldSelectors(producer[0], s.name)); ok {
			return producer, from, true
		}
	}
	return nil, skill.Selector{}, false
}

func (p *plan) cameFromForm(s sample) bool {
	_, _, ok := p.formField(s)
	return ok
}

// producers yields the earlier tracks that pass a test: those in the plan, then reads, latest first.
func (p *plan) producers(s sample, test func(*call) bool) iter.Seq[track] {
	first := s.track[0]
	var found []*call
	for _, c := range slices.Backward(first.take.calls[:first.index]) {
		if (p.steps[c] != nil || len(found) < maxProducers) && !c.opaque && test(c) {
			found = append(found, c)
		}
	}
	rank := func(c *call) int {
		switch {
		case p.steps[c] != nil:
			return 0
		case !c.writes:
			return 1
		default:
			return 2
		}
	}
	slices.SortStableFunc(found, func(a, b *call) int { return cmp.Compare(rank(a), rank(b)) })
	return func(yield func(track) bool) {
		for _, c := range found {
			if t := c.before(s.track); t != nil && !yield(t) {
				return
			}
		}
	}
}

// mentions is a quick test of whether the response could give value.
func (c *call) mentions(value string) bool {
	for _, spelling := range []string{value, url.QueryEscape(value), html.EscapeString(value), template.JSONText(value), strings.ReplaceAll(value, "/", `\/`)} {
		if bytes.Contains(c.doc.Body, []byte(spelling)) {
			return true
		}
	}
	return c.headerWith(value) != ""
}

func (c *call) headerWith(value string) string {
	for _, name := range slices.Sorted(maps.Keys(c.doc.Header)) {
		if text := c.doc.Header.Get(name); name != "Set-Cookie" && (text == value || name == "Location" && strings.HasSuffix(text, "/"+value)) {
			return name
		}
	}
	return ""
}

// firstThatGives returns the first selector that finds exactly the sample's value in every recording.
func firstThatGives(s sample, producer track, selectors []skill.Selector) (skill.Selector, bool) {
	for _, from := range selectors[:min(len(selectors), maxSelectors)] {
		gives := true
		for i, c := range producer {
			found, err := c.doc.Values(from, c.take.lookup())
			gives = gives && err == nil && len(found) == 1 && found[0].Value == s.values[i]
		}
		if gives {
			return from, true
		}
	}
	return skill.Selector{}, false
}

func (p *plan) bind(s sample, producer track, from skill.Selector) string {
	step := p.add(producer)
	at := slices.IndexFunc(step.Bind, func(b skill.Binding) bool { return reflect.DeepEqual(b.From, from) })
	if at < 0 {
		at, step.Bind = len(step.Bind), append(step.Bind, skill.Binding{Name: p.unusedName(s.label()), From: from})
	}
	return s.ref(template.Bind, step.Bind[at].Name)
}

// selectors proposes ways to find the sample's value in the track's first response, best first.
func (t track) selectors(s sample) []skill.Selector {
	c := t[0]
	var proposed []skill.Selector
	switch format := c.doc.Format(); format {
	case skill.JSON, skill.XML:
		proposed = t.dataSelectors(format, s)
	case skill.HTML:
		proposed = pageSelectors(c, s.value)
	}
	if name := c.headerWith(s.value); name != "" {
		proposed = append(proposed, skill.Selector{In: skill.Header, Path: name}, skill.Selector{In: skill.Header, Path: name, Pattern: `/([^/]+)$`})
	}
	if pattern := assignment(c.doc.Text(), s.value); pattern != "" && c.doc.Format() != skill.JSON && len(s.value) >= 8 {
		proposed = append(proposed, skill.Selector{In: skill.Text, Pattern: pattern})
	}
	return proposed
}

var assignedTo = regexp.MustCompile(`[A-Za-z_][\w-]{1,40}["']?\s?[:=(,]\s?["']$`)

// assignment returns a pattern for a quoted value in a script, such as token: "...".
func assignment(text, value string) string {
	before, _, found := strings.Cut(text, value)
	lead := assignedTo.FindString(before[max(0, len(before)-50):])
	if !found || lead == "" || holdsToken(lead) {
		return ""
	}
	return regexp.QuoteMeta(lead) + `([^"']+)`
}

func (t track) dataSelectors(format string, s sample) []skill.Selector {
	c := t[0]
	root, _ := c.doc.Data(format)
	var direct, chosen, positional []skill.Selector
	seen := map[string]bool{}
	extract.Walk(root, "", func(path string, node any) {
		text, _ := extract.Scalar(node)
		from, holds := skill.Selector{In: format, Path: path}, text == s.value
		if !holds && s.place == inQuery {
			from.Param = paramWith(text, s.value)
		}
		if (!holds && from.Param == "") || seen[path] || !c.take.isShape(path) {
			return
		}
		seen[path] = true
		if !strings.Contains(path, "/*") {
			direct = append(direct, from)
			return
		}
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
		// Taking the first hit of a search is a choice by the input, made by the site.
		if len(t) > 1 && len(t.carried()) > 0 {
			positional = append(positional, skill.Selector{In: format, Path: strings.Replace(path, "/*", "/0", 1), Param: from.Param})
		}
	})
	return slices.Concat(direct, chosen, positional)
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
