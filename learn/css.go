package learn

import (
	"regexp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/extract"
	"github.com/wayfare-market/wayfare/internal/template"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
)

var (
	// A name with a digit is usually a position, an id or a build's hash.
	steadyName  = regexp.MustCompile(`^[A-Za-z_][A-Za-z_-]{0,60}$`)
	plainTag    = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)
	plainField  = regexp.MustCompile(`^[\w$.:\[\]-]{1,100}$`)
	stateNames  = words.NewSet("odd even first last active selected current open")
	pagerLabel  = regexp.MustCompile(`(?i)^\W*((show |load )?(next|more|older)( page| results| posts| entries)?)?\W*$`)
	linkContext = "tr, li, article, dt"
)

const maxAncestors = 6

// signature is an element's tag, with its first class or id that will be the same on other pages.
func (t *take) signature(element *goquery.Selection) string {
	tag := goquery.NodeName(element)
	if !plainTag.MatchString(tag) {
		tag = "*"
	}
	steady := func(name string) bool {
		return steadyName.MatchString(name) && !stateNames.In(name) && !holdsToken(name) && t.mask(name) == strings.ToLower(name)
	}
	if id := element.AttrOr("id", ""); steady(id) {
		return tag + "#" + id
	}
	for class := range strings.FieldsSeq(element.AttrOr("class", "")) {
		if steady(class) {
			return tag + "." + class
		}
	}
	return tag
}

// paths returns selectors for an element, each one ancestor longer. Each is anchored by a class, an id or the body.
func (t *take) paths(element *goquery.Selection) []string {
	var paths []string
	path := ""
	for at := element; at.Length() > 0 && goquery.NodeName(at) != "html" && len(paths) < maxAncestors; at = at.Parent() {
		path = strings.TrimSuffix(t.signature(at)+" > "+path, " > ")
		if len(path) < 300 && (strings.ContainsAny(path, ".#") || goquery.NodeName(at) == "body") {
			paths = append(paths, path)
		}
	}
	return paths
}

// fieldSelectors proposes the form fields of that name whose value the page filled in.
func fieldSelectors(c *call, name string) []skill.Selector {
	if !plainField.MatchString(name) {
		return nil
	}
	path := `input[name="` + name + `"]`
	var proposed []skill.Selector
	for _, field := range c.doc.HTML().Find(path).EachIter() {
		if !field.Is("[type=checkbox], [type=radio], [type=submit], [type=password]") {
			proposed = append(proposed, skill.Selector{In: skill.HTML, Path: path, Attr: "value"},
				skill.Selector{In: skill.HTML, Path: c.take.signature(field.Closest("form")) + " " + path, Attr: "value"})
		}
	}
	return proposed
}

// pageSelectors proposes the attributes and links of a page that hold value.
func pageSelectors(c *call, value string) []skill.Selector {
	var proposed []skill.Selector
	for _, element := range c.doc.HTML().Find("*").EachIter() {
		for _, attr := range element.Get(0).Attr {
			from := skill.Selector{In: skill.HTML, Attr: attr.Key}
			isLink := attr.Key == "href" || attr.Key == "action"
			if isLink {
				if from.Param = paramWith(attr.Val, value); from.Param == "" {
					from.Pattern = segmentPattern(attr.Val, value)
				}
			}
			if (attr.Val == value || from.Param != "" || from.Pattern != "") && steadyName.MatchString(attr.Key) && len(proposed) < maxSelectors {
				proposed = append(proposed, c.take.elementSelectors(element, from)...)
			}
		}
	}
	// A row that an input picks is surer than an element that happened to be alone.
	slices.SortStableFunc(proposed, func(a, b skill.Selector) int { return min(len(b.Where), 1) - min(len(a.Where), 1) })
	return proposed
}

func segmentPattern(link, value string) string {
	path, _, _ := strings.Cut(link, "?")
	segments := strings.Split(path, "/")
	at := slices.Index(segments, value)
	if at < 1 {
		return ""
	}
	if at == len(segments)-1 && !steadyName.MatchString(segments[at-1]) {
		return `/([^/?#]+)(?:[?#]|$)`
	}
	if !steadyName.MatchString(segments[at-1]) {
		return ""
	}
	return segments[at-1] + `/([^/?#]+)`
}

func (t *take) elementSelectors(element *goquery.Selection, from skill.Selector) []skill.Selector {
	own := t.signature(element) + "[" + from.Attr + "]"
	if name := element.AttrOr("name", ""); plainField.MatchString(name) {
		from.Path = goquery.NodeName(element) + `[name="` + name + `"]`
		return []skill.Selector{from}
	}
	from.Rows = own
	proposed := withMatches(from, t.matchesIn(extract.Node{Element: element}))
	if label := extract.VisibleText(element); label != "" && pagerLabel.MatchString(label) {
		from.Where = []skill.Match{{Is: skill.Equals, Value: template.Literal(label)}}
		proposed = append(proposed, from)
	}
	if from.Where = nil; element.AttrOr("rel", "") == "next" {
		from.Rows = goquery.NodeName(element) + "[rel=next]"
		proposed = append(proposed, from)
	}
	if row := element.Parent().Closest(linkContext); row.Length() > 0 {
		from.Rows, from.Path = t.signature(row), own
		proposed = append(proposed, withMatches(from, t.matchesIn(extract.Node{Element: row}))...)
	}
	for _, path := range t.paths(element) {
		from.Rows, from.Path = path, ""
		proposed = append(proposed, from)
	}
	return proposed
}
