package locate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

var (
	// A name with a digit is usually a position, an id or a build's hash.
	steadyName = lazyregexp.New(`^[A-Za-z_][A-Za-z_-]{0,60}$`)
	// PlainTag matches an element's name that a selector can hold.
	PlainTag   = lazyregexp.New(`^[a-z][a-z0-9-]*$`)
	plainField = lazyregexp.New(`^[\w$.:@\[\]-]{1,100}$`)
	// StateNames are classes that come and go with a row's position or state.
	StateNames  = words.NewSet("odd even first last active selected current open")
	pagerLabel  = lazyregexp.New(`(?i)^\W*((show |load )?(next|more|older)( page| results| posts| entries)?)?\W*$`)
	linkContext = "tr, li, article, dt"
)

const maxAncestors = 6

// Signature is an element's tag, with its first class or id that will be the same on other pages.
func Signature(t *decode.Example, element *goquery.Selection) string {
	tag := goquery.NodeName(element)
	if !PlainTag().MatchString(tag) {
		tag = "*"
	}
	steady := func(name string) bool {
		return steadyName().MatchString(name) && !StateNames.In(name) && !t.IsSensitive(name) && t.Mask(name) == strings.ToLower(name)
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

// PathsTo returns selectors for an element, each one ancestor longer. Each is anchored by a class, an id or the body.
func PathsTo(t *decode.Example, element *goquery.Selection) []string {
	var paths []string
	path := ""
	for at := element; at.Length() > 0 && goquery.NodeName(at) != "html" && len(paths) < maxAncestors; at = at.Parent() {
		path = strings.TrimSuffix(Signature(t, at)+" > "+path, " > ")
		if len(path) < 300 && (strings.ContainsAny(path, ".#") || goquery.NodeName(at) == "body") {
			paths = append(paths, path)
		}
	}
	return paths
}

// pageSelectors proposes the attributes, links and texts of a page that hold value.
func pageSelectors(c *decode.Call, value string) []skill.Selector {
	var proposed, texts []skill.Selector
	for _, element := range c.Doc.HTML().Find("*").EachIter() {
		node := element.Get(0)
		for _, attr := range node.Attr {
			if from, ok := partOf(c.Example, attr.Val, value); ok && steadyName().MatchString(attr.Key) && len(proposed) < MaxSelectors {
				from.In, from.Attr = skill.HTML, attr.Key
				proposed = append(proposed, elementSelectors(c.Example, element, from)...)
			}
		}
		if only := node.FirstChild; only != nil && only == node.LastChild && only.FirstChild == nil && strings.TrimSpace(only.Data) == value &&
			len(texts) < MaxSelectors {
			texts = append(texts, elementSelectors(c.Example, element, skill.Selector{In: skill.HTML})...)
		}
	}
	// Selectors that choose a row by an input come first. One with no such filter may have found a single element only
	// because the recorded page had just one.
	proposed = append(proposed, texts...)
	slices.SortStableFunc(proposed, func(a, b skill.Selector) int { return min(len(b.Where), 1) - min(len(a.Where), 1) })
	return proposed
}

// IsSteady reports whether a name will be the same on other pages, whatever was typed.
func IsSteady(t *decode.Example, name string) bool {
	return steadyName().MatchString(name) && !sensitive.HoldsToken(name) && !t.IsSensitive(name) && t.Mask(name) == strings.ToLower(name)
}

func elementSelectors(t *decode.Example, element *goquery.Selection, from skill.Selector) []skill.Selector {
	own := Signature(t, element)
	if name := element.AttrOr("name", ""); IsFieldName(t, name) {
		from.Path = goquery.NodeName(element) + ByName(name)
		return append(inRow(t, element, from), from)
	} else if name := element.Closest("select").AttrOr("name", ""); IsFieldName(t, name) {
		own = "select" + ByName(name) + " option"
	} else if from.Attr != "" {
		own += "[" + from.Attr + "]"
	} else if element.Is("td, th") {
		own = cellPath(element)
	}
	from.Rows = own
	var proposed []skill.Selector
	if !wrapsPage(t, element) {
		proposed = withMatches(from, MatchesIn(t, extract.Node{Element: element}))
	}
	if label := extract.VisibleText(element); label != "" && pagerLabel().MatchString(label) {
		from.Where = []skill.Match{{Is: skill.Equals, Value: template.Literal(label)}}
		proposed = append(proposed, from)
	}
	if from.Where = nil; element.AttrOr("rel", "") == "next" {
		from.Rows = goquery.NodeName(element) + "[rel=next]"
		proposed = append(proposed, from)
	}
	from.Path = own
	proposed = append(proposed, inRow(t, element, from)...)
	for _, path := range PathsTo(t, element) {
		from.Rows, from.Path = path, ""
		proposed = append(proposed, from)
	}
	// An address with parameters is also known by its route, as is the one that an Astro page preloads for an island.
	address, _, _ := strings.Cut(element.AttrOr(from.Attr, ""), "?")
	if route := address[strings.LastIndex(address, "/")+1:]; from.Param != "" && element.Is("link") && IsSteady(t, route) {
		from.Rows, from.Path = `link[`+from.Attr+`*="/`+route+`?"]`, ""
		proposed = append(proposed, from)
	}
	return proposed
}

// wrapsPage reports whether an element holds the whole page, which makes it no row. It would hold a short input by
// chance, as in a footer that says how long the page took.
func wrapsPage(t *decode.Example, element *goquery.Selection) bool {
	isAppRoot := element.Parent().Is("body") && strings.HasPrefix(Signature(t, element), "div#")
	return isAppRoot || element.Is("html, body, main") || element.Has("main, [role=main]").Length() > 0
}

// cardDepth is how many ancestors of an element are tried as its card, which is a row made of elements such as div.
const cardDepth = 4

// inRow proposes the element as a part of the row, or else the nearest card, that holds an input.
func inRow(t *decode.Example, element *goquery.Selection, from skill.Selector) []skill.Selector {
	rows := []*goquery.Selection{element.Parent().Closest(linkContext)}
	for at := element.Parent(); len(rows) <= cardDepth && at.Length() > 0; at = at.Parent() {
		rows = append(rows, at)
	}
	for i, row := range rows {
		if row.Length() == 0 {
			continue
		}
		// An ancestor with no siblings of its kind is a section of the page and not a row. It would hold the input
		// wherever on the page that stands.
		if from.Rows = Signature(t, row); i > 0 && row.SiblingsFiltered(from.Rows).Length() == 0 {
			continue
		}
		if matches := MatchesIn(t, extract.Node{Element: row}); len(matches) > 0 {
			return withMatches(from, matches)
		}
	}
	return nil
}

func cellPath(cell *goquery.Selection) string {
	return goquery.NodeName(cell) + ":nth-child(" + strconv.Itoa(cell.Index()+1) + ")"
}

// IsFieldName reports whether a form field's name is safe to put in a selector.
func IsFieldName(t *decode.Example, name string) bool {
	return plainField().MatchString(name) && !t.IsSensitive(name)
}

// ByName is the CSS selector for the elements with a name attribute.
func ByName(name string) string { return `[name="` + name + `"]` }

// ControlsNamed selects a page's form fields of that name.
func ControlsNamed(name string) skill.Selector {
	return skill.Selector{In: skill.HTML, Rows: ByName(name)}
}

// FormPage returns the latest page before the call that has one of its fields.
func FormPage(t *decode.Example, c *decode.Call) *decode.Call {
	for _, earlier := range slices.Backward(t.Calls[:c.Index]) {
		if earlier.Doc.Format() == skill.HTML && slices.ContainsFunc(c.Slots, func(s decode.Slot) bool {
			return s.Place == decode.InField && IsFieldName(t, s.Name) && Mentions(earlier, s.Name) &&
				len(earlier.Doc.Rows(ControlsNamed(s.Name))) > 0
		}) {
			return earlier
		}
	}
	return nil
}
