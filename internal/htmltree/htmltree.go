// Package htmltree parses a large page in little memory, and walks it.
//
// A page's tree takes ten times the memory of its text or more, and a large page is large because it has long runs of
// like elements, such as a table's rows. [Parse] keeps the middle of each such run as text, in nodes called folds.
// The functions here parse a fold whenever they pass it, and keep none of it. Other code sees only the rest of the
// page, which has the start and the end of every run.
package htmltree

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// These say why a page was not parsed.
var (
	ErrTooDeep  = errors.New("the page's elements are nested too deeply")
	ErrTooLarge = errors.New("the page has too many elements that are not in long lists or tables")
)

// isFold reports whether a node stands for some elements that have not been parsed. Its Data is their markup.
func isFold(n *html.Node) bool { return n.Type == html.RawNode }

// Children yields a node's children, with each fold replaced by its nodes. Those know their parent, and their siblings
// within the fold, but the parent does not point to them. They are new nodes each time.
func Children(n *html.Node) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) { eachChild(n, nil, yield) }
}

// eachChild passes over the folds that have none of the hints, if any are given.
func eachChild(n *html.Node, hints []string, yield func(*html.Node) bool) bool {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		goesOn := true
		if !isFold(child) {
			goesOn = yield(child)
		} else if len(hints) == 0 || hasAny(strings.ToLower(child.Data), hints) {
			goesOn = unfold(child, yield)
		}
		if !goesOn {
			return false
		}
	}
	return true
}

func hasAny(markup string, hints []string) bool {
	return slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(markup, hint) })
}

func unfold(fold *html.Node, yield func(*html.Node) bool) bool {
	nodes, _ := html.ParseFragment(strings.NewReader(fold.Data), fold.Parent) // Only a page that is not too deep has folds.
	for i, n := range nodes {
		if n.Parent = fold.Parent; i > 0 {
			n.PrevSibling, nodes[i-1].NextSibling = nodes[i-1], n
		}
	}
	for _, n := range nodes {
		if !yield(n) {
			return false
		}
	}
	return true
}

// Descendants yields all the nodes below n, in the page's order.
func Descendants(n *html.Node) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) { descend(n, nil, yield) }
}

func descend(n *html.Node, hints []string, yield func(*html.Node) bool) bool {
	return eachChild(n, hints, func(child *html.Node) bool { return yield(child) && descend(child, hints, yield) })
}

// Find yields the elements below some roots that match a CSS selector. A malformed selector matches nothing.
// The elements of a fold do not know their position: see [Page.CountsFolded].
//
// hints save time. They are texts in lower case, such as "<script", of which the markup of every match has one.
func Find(roots []*html.Node, css string, hints ...string) iter.Seq[*html.Node] {
	matcher, err := cascadia.Compile(css)
	return func(yield func(*html.Node) bool) {
		for _, root := range roots {
			if err != nil || !descend(root, hints, func(n *html.Node) bool { return n.Type != html.ElementNode || !matcher(n) || yield(n) }) {
				return
			}
		}
	}
}

// Text returns all the text below n, as it is written.
func Text(n *html.Node) string {
	if only := n.FirstChild; only != nil && only == n.LastChild && only.Type == html.TextNode {
		return only.Data
	}
	var text strings.Builder
	for below := range Descendants(n) {
		if below.Type == html.TextNode {
			text.WriteString(below.Data)
		}
	}
	return text.String()
}
