package codec

import (
	"strings"

	"golang.org/x/net/html"

	"github.com/wayfare-market/wayfare/internal/htmltree"
)

func isPage(s Source) bool { return s.Page != nil }

// decodeAttributes gives the JSON in a page's attributes, such as data-page, by the attribute's name.
func decodeAttributes(s Source) (any, error) {
	return inMarkup(s, func(node *html.Node, add func(name, text string)) {
		for _, attribute := range node.Attr {
			add(attribute.Key, attribute.Val)
		}
	})
}

// decodeComments gives the JSON in a page's comments, by the name of the element around each.
func decodeComments(s Source) (any, error) {
	return inMarkup(s, func(node *html.Node, add func(name, text string)) {
		if node.Type == html.CommentNode {
			add(node.Parent.Data, node.Data)
		}
	})
}

func inMarkup(s Source, texts func(node *html.Node, add func(name, text string))) (any, error) {
	if s.Page == nil {
		return nil, ErrMalformed
	}
	var found namedValues
	add := func(name, text string) {
		if text = strings.TrimSpace(text); opensContainer(text) {
			if value, err := found.parse(text); err == nil {
				found.add(name, value)
			}
		}
	}
	for _, root := range s.Page.Nodes {
		for node := range htmltree.Descendants(root) {
			texts(node, add)
		}
	}
	return found.object()
}
