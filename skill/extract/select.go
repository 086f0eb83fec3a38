package extract

import (
	"errors"
	"iter"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"github.com/wayfare-market/wayfare/internal/htmltree"
	"github.com/wayfare-market/wayfare/internal/urlquery"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/amend"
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
func (n Node) Find(path string) []Node { return slices.Collect(n.each(path)) }

func (n Node) each(path string) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		switch {
		case path == "":
			yield(n)
		case n.Element != nil:
			htmltree.Find(n.Element.Nodes, path)(func(found *html.Node) bool { return yield(Node{Element: selectionOf(found)}) })
		default:
			Each(n.Value, path)(func(found any) bool { return yield(Node{Value: found}) })
		}
	}
}

// Text is what a reader would see of the node.
func (n Node) Text() string {
	if n.Element != nil && isTick(n.Element) {
		return labelOf(n.Element)
	}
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
func (d *Doc) Rows(sel skill.Selector) []Node { return slices.Collect(d.EachRow(sel)) }

// EachRow yields the rows that Rows returns. A run uses it, since all the rows of a large response take much memory.
func (d *Doc) EachRow(sel skill.Selector) iter.Seq[Node] {
	root, err := d.rootFor(sel)
	if err != nil {
		return slices.Values([]Node{})
	}
	return root.each(sel.Rows)
}

// HasRows reports whether a selector finds any row, before its filter.
func (d *Doc) HasRows(sel skill.Selector) bool { return len(firstOf(d.EachRow(sel), 1)) > 0 }

// pathsOf returns all the pointers or CSS selectors in a selector.
func pathsOf(sel skill.Selector) []string {
	paths := []string{sel.Rows, sel.Path}
	for _, match := range sel.Where {
		paths = append(paths, match.Path)
	}
	return paths
}

// A Found is a value and the row that it came from.
type Found struct {
	Value string
	// Row is unset after the first maxFoundRows values of a Doc that FoldsPage, since a row keeps its fold in memory.
	Row Node
}

const (
	maxFoundRows = 100
	// foundBytes is what each distinct value counts against the budget, beside its text.
	foundBytes = 200
)

// Values returns the distinct values that a selector finds.
func (d *Doc) Values(sel skill.Selector, lookup Lookup) ([]Found, error) {
	return valuesInRows(d, sel, lookup, func(Node) bool { return true })
}

// ValuesBeside is Values for only those rows in which another selector of the same rows finds a value.
func ValuesBeside(d *Doc, sel, other skill.Selector, value string, lookup Lookup) ([]Found, error) {
	pattern, err := regexp.Compile(other.Pattern)
	if err != nil {
		return nil, err
	}
	return valuesInRows(d, sel, lookup, func(row Node) bool {
		return some(row.each(other.Path), func(node Node) bool {
			held, ok := refine(node, other, pattern)
			return ok && held == value
		})
	})
}

func valuesInRows(d *Doc, sel skill.Selector, lookup Lookup, isWanted func(row Node) bool) ([]Found, error) {
	if _, err := d.rootFor(sel); errors.Is(err, ErrTooLarge) {
		return nil, err
	}
	filter, err := newRowFilter(sel.Where, lookup)
	if err != nil {
		return nil, err
	}
	rows := d.EachRow(sel)
	filter.preferExact(rows)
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
	for row := range rows {
		if !filter.keeps(row) || !isWanted(row) {
			continue
		}
		for node := range row.each(sel.Path) {
			if value, ok := refine(node, sel, pattern); ok && !seen[value] {
				seen[value] = true
				found, size = append(found, Found{Value: value}), size+byteBudget(foundBytes+len(value))
				if !d.FoldsPage || len(found) <= maxFoundRows {
					found[len(found)-1].Row = row
				}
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
	case node.Element != nil && sel.Attr == ControlValue:
		value, ok = controlValue(node.Element)
	case sel.Whole:
		// Parts of a large response are still in the site's own spelling, and are decoded to be spelt as the rest is.
		whole, err := amend.Decode(amend.Text(node.Value))
		value, ok = amend.Text(whole), err == nil
	case node.Element != nil && sel.Attr != "":
		// A field with no value attribute submits an empty value.
		value, ok = node.Element.Attr(sel.Attr)
		ok = ok || sel.Attr == "value"
	case node.Element != nil && goquery.NodeName(node.Element) == "textarea":
		// This is the text as a browser would submit it.
		value, ok = strings.ReplaceAll(node.Element.Text(), "\n", "\r\n"), true
	case node.Element != nil:
		value, ok = strings.TrimSpace(htmltree.Text(node.Element.Get(0))), true
	}
	if ok && sel.Param != "" {
		link, err := url.Parse(value)
		if err != nil {
			return "", false
		}
		query := urlquery.Of(link)
		value, ok = query.Get(sel.Param), query.Has(sel.Param)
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
