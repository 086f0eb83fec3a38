package codec

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// routerOutlet is a prop of the component that marks where a Next.js layout shows its page.
const routerOutlet = "parallelRouterKey"

// FlightPage draws the markup of a flight stream as a document. Layouts are left out: a server sends only those
// that the browser lacks, and the document must not depend on where the visitor came from.
func FlightPage(stream string) (*html.Node, error) {
	root, err := readFlight(Source{Text: stream})
	document := &html.Node{Type: html.DocumentNode}
	page := addElement(document, "html")
	d := drawing{head: addElement(page, "head"), tagsLeft: new(maxRawTags)}
	if d.drawPages(addElement(page, "body"), root); *d.tagsLeft < 0 {
		err = ErrTooLarge
	}
	return document, err
}

// maxRawTags bounds the HTML that a stream's elements hold as text, which is parsed whole.
const maxRawTags = 200_000

type drawing struct {
	head     *html.Node
	tagsLeft *int
}

func addElement(parent *html.Node, tag string) *html.Node {
	node := &html.Node{Type: html.ElementNode, Data: tag, DataAtom: atom.Lookup([]byte(tag))}
	parent.AppendChild(node)
	return node
}

// drawPages draws the outermost elements that are no layouts.
func (d drawing) drawPages(body *html.Node, value any) {
	if _, ok := value.(element); !ok {
		for _, inner := range inside(value) {
			d.drawPages(body, inner)
		}
		return
	}
	isLayout := false
	eachElement(value, func(e element) { isLayout = isLayout || has(e.props, routerOutlet) })
	if !isLayout {
		d.draw(body, value)
	}
}

func (d drawing) draw(parent *html.Node, value any) {
	switch value := value.(type) {
	case []any:
		for _, child := range value {
			d.draw(parent, child)
		}
	case element:
		d.drawElement(parent, value)
	default:
		if text := scalarText(value); text != "" {
			parent.AppendChild(&html.Node{Type: html.TextNode, Data: text})
		}
	}
}

var attributeNames = map[string]string{"className": "class", "htmlFor": "for", "defaultValue": "value"}

func (d drawing) drawElement(parent *html.Node, e element) {
	tag := e.tag
	switch {
	case tag == "" && scalarText(e.props["href"]) != "":
		tag = "a"
	case tag == "":
		d.draw(parent, e.props["children"])
		return
	case tag == "title", tag == "meta", tag == "link", tag == "script", tag == "style":
		parent = d.head
	}
	node := addElement(parent, tag)
	for _, name := range slices.Sorted(maps.Keys(e.props)) {
		text := scalarText(e.props[name])
		if name == "children" || text == "" && e.props[name] != true {
			continue
		}
		key, renamed := attributeNames[name]
		if !renamed {
			key = strings.ToLower(name)
		}
		node.Attr = append(node.Attr, html.Attribute{Key: key, Val: text})
	}
	if action := scalarText(member(e.props, "action", "id")); action != "" {
		// React names a form's action so when it writes the page as HTML.
		addElement(node, "input").Attr = []html.Attribute{{Key: "type", Val: "hidden"}, {Key: "name", Val: "$ACTION_ID_" + action}}
	}
	d.draw(node, e.props["children"])
	markup := scalarText(member(e.props, "dangerouslySetInnerHTML", "__html"))
	if *d.tagsLeft -= strings.Count(markup, "<"); markup != "" && *d.tagsLeft >= 0 {
		children, _ := html.ParseFragment(strings.NewReader(markup), node) // Markup that cannot be read shows nothing.
		for _, child := range children {
			node.AppendChild(child)
		}
	}
}
