package extract

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"github.com/wayfare-market/wayfare/internal/words"
)

const (
	maxColumns = 1000
	maxSpan    = 50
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

// tableRows keys each row's cells by its own table's headers, and leaves out the header rows.
func tableRows(rows []Node, size *byteBudget) []any {
	headers := map[*html.Node][]string{}
	records := []any{}
	for _, row := range rows {
		table := row.Element.Closest("table")
		if size.full() || table.Length() == 0 || isHeaderRow(row.Element) {
			continue
		}
		names, known := headers[table.Get(0)]
		if !known {
			names = columnNames(table)
			headers[table.Get(0)] = names
		}
		record := map[string]any{}
		for column, cell := range cellsByColumn(row.Element) {
			name := "column_" + strconv.Itoa(column+1)
			if column < len(names) && names[column] != "" {
				name = names[column]
			}
			if cell != nil && !size.full() {
				record[size.add(name)] = size.text(cell)
			}
		}
		records = append(records, record)
	}
	return records
}

func isHeaderRow(row *goquery.Selection) bool {
	return row.ChildrenFiltered("td").Length() == 0 || goquery.NodeName(row.Parent()) == "thead"
}

// cellsByColumn has nil in the further columns that a wide cell covers.
func cellsByColumn(row *goquery.Selection) []*goquery.Selection {
	var cells []*goquery.Selection
	for _, cell := range row.ChildrenFiltered("td, th").EachIter() {
		span, _ := strconv.Atoi(cell.AttrOr("colspan", "1"))
		cells = append(cells, cell)
		for span = min(span, maxSpan); span > 1 && len(cells) < maxColumns; span-- {
			cells = append(cells, nil)
		}
	}
	return cells
}

// columnNames reads the last header row above the data. It drops the arrow
// that marks the sorted column, so that sorting does not rename a field.
func columnNames(table *goquery.Selection) []string {
	header := &goquery.Selection{}
	for _, row := range table.Children().ChildrenFiltered("tr").EachIter() {
		if !isHeaderRow(row) {
			break
		}
		// One cell across the table is a title, or the heading of a group of rows.
		if header.Length() == 0 || row.Children().Length() > 1 {
			header = row
		}
	}
	var names []string
	uses := map[string]int{}
	for _, cell := range cellsByColumn(header) {
		name := ""
		if cell != nil {
			// A header may hold a menu that shows only under the pointer.
			label := cell.Clone()
			label.Find(`[hidden], .hidden, [aria-hidden=true]`).Remove()
			name = strings.TrimFunc(VisibleText(label), func(r rune) bool {
				return unicode.IsSpace(r) || (r >= '←' && r <= '⇿') || (r >= '■' && r <= '◿') || (r >= '⬀' && r <= '⬍')
			})
		}
		if uses[name]++; uses[name] > 1 && name != "" {
			name += "_" + strconv.Itoa(uses[name])
		}
		names = append(names, name)
	}
	return names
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
	content := d.HTML().Find("main, [role=main]").First()
	if content.Length() == 0 {
		content = d.HTML().Find("body")
	}
	page := d.textAndLinks(content, size)
	page["title"] = words.Squeeze(d.HTML().Find("title").First().Text())
	return page
}
