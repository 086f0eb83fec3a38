package codec

import (
	"strings"

	"golang.org/x/net/html"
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
	found := namedValues{}
	add := func(name, text string) {
		if text = strings.TrimSpace(text); opensContainer(text) {
			if value, err := parseValue(text); err == nil {
				found[name] = append(found[name], value)
			}
		}
	}
	for _, root := range s.Page.Nodes {
		for node := range root.Descendants() {
			texts(node, add)
		}
	}
	return found.object(), nil
}
