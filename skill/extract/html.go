package extract

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"github.com/wayfare-market/wayfare/internal/htmltree"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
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
		if last, _ := utf8.DecodeLastRuneInString(out.String()); words.IsPart(last) && standsApart(n) {
			out.WriteString(" ")
		}
		out.WriteString(gap)
		for child := range htmltree.Children(n) {
			walk(child)
		}
		out.WriteString(gap)
	}
	for _, n := range elements.Nodes {
		walk(n)
	}
	return words.Squeeze(out.String())
}

// standsApart reports whether an inline element begins a value of its own, although no space comes before it. Templates
// write <span class="label">Depth</span><span class="value">12</span>, and leave the gap to a style sheet. Parts of one
// word, such as a search's highlights, have text beside them or are not both named by a class.
func standsApart(n *html.Node) bool {
	before := n.PrevSibling
	if n.Type != html.ElementNode || before == nil || before.Type != html.ElementNode || n.FirstChild == nil {
		return false
	}
	if first, _ := utf8.DecodeRuneInString(n.FirstChild.Data); !words.IsPart(first) || !valueTags[n.Data] || !valueTags[before.Data] {
		return false
	}
	ours, _ := attrOf(n, "class")
	theirs, _ := attrOf(before, "class")
	return n.Data == "a" || before.Data == "a" || ours != theirs && ours != "" && theirs != "" && !highlight().MatchString(ours+" "+theirs)
}

var (
	valueTags = words.NewSet("a b small span strong time")
	highlight = lazyregexp.New(`(?i)highlight|\bhl\b|match|mark|\bhit\b`)
)

// textAndLinks is the result for one element of a list, or a page's content.
func (d *Doc) textAndLinks(element *goquery.Selection, size *byteBudget) map[string]any {
	var links codec.List
	addLink := func(n *html.Node) {
		href, hasHref := attrOf(n, "href")
		if n.Data != "a" || !hasHref || size.full() {
			return
		}
		if target, err := d.URL.Parse(href); err == nil && strings.HasPrefix(target.Scheme, "http") {
			links.Add(map[string]any{"text": size.text(selectionOf(n)), "url": size.add(target.String())})
		}
	}
	for _, root := range element.Nodes {
		addLink(root)
		for n := range htmltree.Descendants(root) {
			addLink(n)
		}
	}
	list, _ := links.Value() // Only depth can fail, and a link has none.
	return map[string]any{"text": size.text(element), "links": list}
}

// listRecords yields the result for each row of a list that passes the filter.
func listRecords(d *Doc, rows iter.Seq[Node], filter rowFilter, parts []skill.Part, size *byteBudget) iter.Seq[map[string]any] {
	return func(yield func(map[string]any) bool) {
		for row := range rows {
			if !filter.keeps(row) {
				continue
			}
			record := d.textAndLinks(row.Element, size)
			if d.addParts(record, row.Element, parts, size); !yield(record) {
				return
			}
		}
	}
}

// fieldRecords yields the result for each text field that passes the filter.
func fieldRecords(rows iter.Seq[Node], filter rowFilter, size *byteBudget) iter.Seq[map[string]any] {
	return func(yield func(map[string]any) bool) {
		for row := range rows {
			if filter.keeps(row) && !yield(map[string]any{"text": size.add(fieldText(row.Element)), "links": []any{}}) {
				return
			}
		}
	}
}

func pageRecord(d *Doc, content *goquery.Selection, size *byteBudget) map[string]any {
	page := d.textAndLinks(content, size)
	page["title"] = words.Squeeze(d.HTML().Find("title").First().Text())
	return page
}
