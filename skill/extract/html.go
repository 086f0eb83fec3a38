package extract

import (
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"github.com/wayfare-market/wayfare/internal/words"
)

var (
	unseenTags = words.NewSet("script style template noscript head svg textarea")
	inlineTags = words.NewSet("a abbr b bdi bdo cite code em font i kbd mark q s small span strong sub sup time u wbr")
)

// VisibleText returns the text of elements on one line, with blocks kept apart.
func VisibleText(elements *goquery.Selection) string {
	var out strings.Builder
	var walk func(*html.Node)
	walk = func(n *html.Node) {
		if n.Type == html.TextNode {
			out.WriteString(n.Data)
			return
		}
		if unseenTags[n.Data] {
			return
		}
		gap := " "
		if inlineTags[n.Data] {
			gap = ""
		}
		out.WriteString(gap)
		for child := range n.ChildNodes() {
			walk(child)
		}
		out.WriteString(gap)
	}
	for _, n := range elements.Nodes {
		walk(n)
	}
	return words.Squeeze(out.String())
}

// textAndLinks is the result for one element of a list, or a page's content.
func (d *Doc) textAndLinks(element *goquery.Selection, size *byteBudget) map[string]any {
	links := []any{}
	for _, a := range element.Filter("a[href]").AddSelection(element.Find("a[href]")).EachIter() {
		if size.full() {
			break
		}
		if target, err := d.URL.Parse(a.AttrOr("href", "")); err == nil && strings.HasPrefix(target.Scheme, "http") {
			links = append(links, map[string]any{"text": size.text(a), "url": size.add(target.String())})
		}
	}
	return map[string]any{"text": size.text(element), "links": links}
}

func (d *Doc) page(size *byteBudget) map[string]any {
	page := d.textAndLinks(d.Content(), size)
	page["title"] = words.Squeeze(d.HTML().Find("title").First().Text())
	return page
}
