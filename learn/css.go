package learn

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

var (
	// A name with a digit is usually a position, an id or a build's hash.
	steadyName  = lazyregexp.New(`^[A-Za-z_][A-Za-z_-]{0,60}$`)
	plainTag    = lazyregexp.New(`^[a-z][a-z0-9-]*$`)
	plainField  = lazyregexp.New(`^[\w$.:@\[\]-]{1,100}$`)
	stateNames  = words.NewSet("odd even first last active selected current open")
	pagerLabel  = lazyregexp.New(`(?i)^\W*((show |load )?(next|more|older)( page| results| posts| entries)?)?\W*$`)
	linkContext = "tr, li, article, dt"
)

const maxAncestors = 6

// signature is an element's tag, with its first class or id that will be the same on other pages.
func (t *take) signature(element *goquery.Selection) string {
	tag := goquery.NodeName(element)
	if !plainTag().MatchString(tag) {
		tag = "*"
	}
	steady := func(name string) bool {
		return steadyName().MatchString(name) && !stateNames.In(name) && !t.isSensitive(name) && t.mask(name) == strings.ToLower(name)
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

// pageSelectors proposes the attributes, links and texts of a page that hold value.
func pageSelectors(c *call, value string) []skill.Selector {
	var proposed, texts []skill.Selector
	for _, element := range c.doc.HTML().Find("*").EachIter() {
		node := element.Get(0)
		for _, attr := range node.Attr {
			if from, ok := c.take.partOf(attr.Val, value); ok && steadyName().MatchString(attr.Key) && len(proposed) < maxSelectors {
				from.In, from.Attr = skill.HTML, attr.Key
				proposed = append(proposed, c.take.elementSelectors(element, from)...)
			}
		}
		if only := node.FirstChild; only != nil && only == node.LastChild && only.FirstChild == nil && strings.TrimSpace(only.Data) == value && len(texts) < maxSelectors {
			texts = append(texts, c.take.elementSelectors(element, skill.Selector{In: skill.HTML})...)
		}
	}
	// A row that an input picks is surer than an element that happened to be alone.
	proposed = append(proposed, texts...)
	slices.SortStableFunc(proposed, func(a, b skill.Selector) int { return min(len(b.Where), 1) - min(len(a.Where), 1) })
	return proposed
}

// isSteady reports whether a name will be the same on other pages, whatever was typed.
func (t *take) isSteady(name string) bool {
	return steadyName().MatchString(name) && !sensitive.HoldsToken(name) && !t.isSensitive(name) && t.mask(name) == strings.ToLower(name)
}

func (t *take) elementSelectors(element *goquery.Selection, from skill.Selector) []skill.Selector {
	own := t.signature(element)
	if name := element.AttrOr("name", ""); t.isFieldName(name) {
		from.Path = goquery.NodeName(element) + named(name)
		return append(t.inRow(element, from), from)
	} else if name := element.Closest("select").AttrOr("name", ""); t.isFieldName(name) {
		own = "select" + named(name) + " option"
	} else if from.Attr != "" {
		own += "[" + from.Attr + "]"
	} else if element.Is("td, th") {
		own = cellPath(element)
	}
	from.Rows = own
	proposed := withMatches(from, t.matchesIn(extract.Node{Element: element}))
	if label := extract.VisibleText(element); label != "" && pagerLabel().MatchString(label) {
		from.Where = []skill.Match{{Is: skill.Equals, Value: template.Literal(label)}}
		proposed = append(proposed, from)
	}
	if from.Where = nil; element.AttrOr("rel", "") == "next" {
		from.Rows = goquery.NodeName(element) + "[rel=next]"
		proposed = append(proposed, from)
	}
	from.Path = own
	proposed = append(proposed, t.inRow(element, from)...)
	for _, path := range t.paths(element) {
		from.Rows, from.Path = path, ""
		proposed = append(proposed, from)
	}
	return proposed
}

// A card is a row made of plain blocks, and its parts lie within this many levels of it.
const cardDepth = 4

// inRow proposes the element as a part of the row, or else the nearest card, that holds an input.
func (t *take) inRow(element *goquery.Selection, from skill.Selector) []skill.Selector {
	rows := []*goquery.Selection{element.Parent().Closest(linkContext)}
	for at := element.Parent(); len(rows) <= cardDepth && at.Length() > 0; at = at.Parent() {
		rows = append(rows, at)
	}
	for i, row := range rows {
		if row.Length() == 0 {
			continue
		}
		// One of a kind is a part of the page, and would hold any input that the page does.
		if from.Rows = t.signature(row); i > 0 && row.SiblingsFiltered(from.Rows).Length() == 0 {
			continue
		}
		if matches := t.matchesIn(extract.Node{Element: row}); len(matches) > 0 {
			return withMatches(from, matches)
		}
	}
	return nil
}

func cellPath(cell *goquery.Selection) string {
	return goquery.NodeName(cell) + ":nth-child(" + strconv.Itoa(cell.Index()+1) + ")"
}
