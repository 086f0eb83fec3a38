package extract

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A Lookup gives the value of a placeholder in a Match.
type Lookup func(template.Ref) (string, error)

// A Node is an element of a page, or else a JSON value.
type Node struct {
	Element *goquery.Selection
	Value   any
}

// Find returns the nodes at a path below n.
func (n Node) Find(path string) []Node {
	if path == "" {
		return []Node{n}
	}
	var nodes []Node
	if n.Element != nil {
		for _, element := range n.Element.Find(path).EachIter() {
			nodes = append(nodes, Node{Element: element})
		}
		return nodes
	}
	for _, value := range At(n.Value, path) {
		nodes = append(nodes, Node{Value: value})
	}
	return nodes
}

// Text is what a reader would see of the node.
func (n Node) Text() string {
	if n.Element != nil {
		return VisibleText(n.Element)
	}
	return strings.TrimSuffix(Flatten(n.Value), "\n")
}

// FinalURL names, among the headers, the address at which the redirects ended.
const FinalURL = ":url"

// Root returns the top of the response as read in a format, if it can be read so.
func (d *Doc) Root(format string) (Node, bool) {
	switch format {
	case skill.HTML:
		return Node{Element: d.HTML()}, true
	case skill.Text:
		return Node{Value: d.Text()}, true
	case skill.Header:
		members := map[string]any{FinalURL: d.URL.String()}
		for name := range d.Header {
			members[strings.ToLower(name)] = d.Header.Get(name)
		}
		return Node{Value: members}, true
	default:
		value, ok := d.Data(format)
		return Node{Value: value}, ok
	}
}

// Rows returns the selector's rows, or the top of the response if it has none.
func (d *Doc) Rows(sel skill.Selector) []Node {
	root, err := d.rootFor(sel)
	if err != nil {
		return nil
	}
	return root.Find(sel.Rows)
}

// Filter keeps the rows that fit every match. With exactFirst, rows that only contain
// the wanted value are dropped if any row equals it.
func Filter(rows []Node, where []skill.Match, lookup Lookup, exactFirst bool) ([]Node, error) {
	for _, match := range where {
		want, err := template.Fill(match.Value, template.Plain, lookup)
		if err != nil {
			return nil, err
		}
		want = words.Fold(want)
		var equal, containing []Node
		for _, row := range rows {
			var texts []string
			for _, node := range row.Find(match.Path) {
				texts = append(texts, words.Fold(node.Text()))
			}
			if slices.Contains(texts, want) {
				equal = append(equal, row)
			}
			if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, want) }) {
				containing = append(containing, row)
			}
		}
		rows = containing
		if match.Is == skill.Equals || (exactFirst && len(equal) > 0) {
			rows = equal
		}
	}
	return rows, nil
}

// A Found is a value and the row that it came from.
type Found struct {
	Value string
	Row   Node
}

// Values returns the distinct values that a selector finds.
func (d *Doc) Values(sel skill.Selector, lookup Lookup) ([]Found, error) {
	rows, err := Filter(d.Rows(sel), sel.Where, lookup, true)
	if err != nil {
		return nil, err
	}
	pattern, err := regexp.Compile(sel.Pattern)
	if err != nil {
		return nil, err
	}
	if sel.In == skill.Header {
		sel.Path = Child("", strings.ToLower(sel.Path))
	}
	var found []Found
	var size byteBudget
	seen := map[string]bool{}
	for _, row := range rows {
		for _, node := range row.Find(sel.Path) {
			if value, ok := refine(node, sel, pattern); ok && !seen[value] {
				seen[value] = true
				found = append(found, Found{Value: size.add(value), Row: row})
			}
			if size.full() {
				return nil, ErrTooLarge
			}
		}
	}
	return found, nil
}

func refine(node Node, sel skill.Selector, pattern *regexp.Regexp) (string, bool) {
	value, ok := Scalar(node.Value)
	switch {
	case node.Element != nil && sel.Attr != "":
		// A field with no value attribute submits an empty value.
		value, ok = node.Element.Attr(sel.Attr)
		ok = ok || sel.Attr == "value"
	case node.Element != nil && goquery.NodeName(node.Element) == "textarea":
		// This is the text as a browser would submit it.
		value, ok = strings.ReplaceAll(node.Element.Text(), "\n", "\r\n"), true
	case node.Element != nil:
		value, ok = strings.TrimSpace(node.Element.Text()), true
	}
	if ok && sel.Param != "" {
		link, err := url.Parse(value)
		if err != nil {
			return "", false
		}
		value, ok = link.Query().Get(sel.Param), link.Query().Has(sel.Param)
	}
	if ok && sel.Pattern != "" {
		groups := pattern.FindStringSubmatch(value)
		if len(groups) != 2 {
			return "", false
		}
		value = groups[1]
	}
	return value, ok
}
