package extract

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
)

const (
	maxColumns    = 1000
	maxColumnSpan = 50
	maxHeaderRows = 10
	// gridCellBytes is what one place in a grid counts against the budget. A few tall cells can fill very many.
	gridCellBytes = 8
)

// A grid is a table with each cell in the column where a browser draws it.
type grid struct {
	// cells has a tall cell in each of its rows, and a wide cell in each of its columns.
	cells map[*html.Node][]*html.Node
	names []string
}

// tableRows keys each row's cells by its own table's headers, and leaves out the header rows.
func tableRows(rows []Node, size *byteBudget) []any {
	grids := map[*html.Node]grid{}
	records := []any{}
	for _, row := range rows {
		table := row.Element.Closest("table")
		if size.full() || table.Length() == 0 || isHeaderRow(row.Element) {
			continue
		}
		laidOut, known := grids[table.Get(0)]
		if !known {
			laidOut = layOut(table, size)
			grids[table.Get(0)] = laidOut
		}
		records = append(records, laidOut.record(row.Element.Get(0), size))
	}
	return records
}

// record gives a wide cell under the first of its columns only.
func (g grid) record(row *html.Node, size *byteBudget) map[string]any {
	record, cells := map[string]any{}, g.cells[row]
	for column, cell := range cells {
		if cell == nil || column > 0 && cells[column-1] == cell || size.full() {
			continue
		}
		name := "column_" + strconv.Itoa(column+1)
		if column < len(g.names) && g.names[column] != "" {
			name = g.names[column]
		}
		record[size.add(name)] = size.text(selectionOf(cell))
	}
	return record
}

func selectionOf(nodes ...*html.Node) *goquery.Selection { return &goquery.Selection{Nodes: nodes} }

func isHeaderRow(row *goquery.Selection) bool {
	return row.ChildrenFiltered("td").Length() == 0 || goquery.NodeName(row.Parent()) == "thead"
}

// A tallCell is a cell with the number of rows that it has yet to cover.
type tallCell struct {
	cell *html.Node
	rows int
}

func layOut(table *goquery.Selection, size *byteBudget) grid {
	g := grid{cells: map[*html.Node][]*html.Node{}}
	var headers [][]*html.Node
	inHeader := true
	for _, group := range table.Children().EachIter() {
		// No cell reaches past its thead, tbody or tfoot.
		var above []tallCell
		for _, row := range group.ChildrenFiltered("tr").EachIter() {
			if size.full() {
				return g
			}
			above = placeRow(row, above)
			cells := make([]*html.Node, len(above))
			for column := range above {
				cells[column] = above[column].cell
			}
			*size += byteBudget(gridCellBytes * len(cells))
			g.cells[row.Get(0)] = cells
			if inHeader = inHeader && isHeaderRow(row); inHeader && len(headers) < maxHeaderRows {
				headers = append(headers, cells)
			}
		}
	}
	g.names = columnNames(headers)
	return g
}

// placeRow returns what covers each column of a row, given the same for the row above.
func placeRow(row *goquery.Selection, above []tallCell) []tallCell {
	for column := range above {
		if above[column].rows--; above[column].rows <= 0 {
			above[column] = tallCell{}
		}
	}
	column := 0
	for _, cell := range row.ChildrenFiltered("td, th").EachIter() {
		for column < len(above) && above[column].cell != nil {
			column++
		}
		width, _ := strconv.Atoi(strings.TrimSpace(cell.AttrOr("colspan", "1")))
		height, err := strconv.Atoi(strings.TrimSpace(cell.AttrOr("rowspan", "1")))
		if err == nil && height == 0 {
			height = maxResultBytes // Zero means all the rows that follow.
		}
		for end := min(maxColumns, column+max(1, min(width, maxColumnSpan))); column < end; column++ {
			if column == len(above) {
				above = append(above, tallCell{})
			}
			above[column] = tallCell{cell.Get(0), height}
		}
	}
	for len(above) > 0 && above[len(above)-1].cell == nil {
		above = above[:len(above)-1]
	}
	return above
}

// columnNames names each column after its lowest header. Where that leaves two with one name, as with
// "Min" under both "Summer" and "Winter", the headers above are put first: "Summer Min".
func columnNames(headers [][]*html.Node) []string {
	labels := map[*html.Node]string{}
	var stacks [][]string
	for i, cells := range headers {
		// One cell across the table is a title, or the heading of a group of rows.
		if len(headers) > 1 && len(slices.Compact(slices.Clone(cells))) == 1 && (len(cells) > 1 || i > 0) {
			continue
		}
		for column, cell := range cells {
			if column == len(stacks) {
				stacks = append(stacks, nil)
			}
			if _, read := labels[cell]; !read && cell != nil {
				labels[cell] = headerLabel(cell)
			}
			if label := labels[cell]; label != "" && !slices.Contains(stacks[column], label) {
				stacks[column] = append(stacks[column], label)
			}
		}
	}
	lowest := map[string]int{}
	for _, stack := range stacks {
		if len(stack) > 0 {
			lowest[stack[len(stack)-1]]++
		}
	}
	names, uses := make([]string, len(stacks)), map[string]int{}
	for column, stack := range stacks {
		if len(stack) == 0 {
			continue
		}
		name := stack[len(stack)-1]
		if lowest[name] > 1 {
			name = strings.Join(stack, " ")
		}
		if uses[name]++; uses[name] > 1 {
			name += "_" + strconv.Itoa(uses[name])
		}
		names[column] = name
	}
	return names
}

// headerLabel drops the arrow that marks the sorted column, so that sorting does not rename a field.
func headerLabel(cell *html.Node) string {
	// A header may hold a menu that shows only under the pointer.
	label := selectionOf(cell).Clone()
	label.Find(`[hidden], .hidden, [aria-hidden=true]`).Remove()
	return strings.TrimFunc(VisibleText(label), func(r rune) bool {
		return unicode.IsSpace(r) || (r >= '←' && r <= '⇿') || (r >= '■' && r <= '◿') || (r >= '⬀' && r <= '⬍')
	})
}
