package extract

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/PuerkitoBio/goquery"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/wayfare-market/wayfare/internal/htmltree"
)

const (
	maxColumns    = 1000
	maxColumnSpan = 50
	maxHeaderRows = 10
	// gridCellBytes is what one place in a grid counts against the budget. A few tall cells can fill very many.
	gridCellBytes = 8
)

// A grid is a table that is being read from the top, with each cell in the column where a browser draws it.
type grid struct {
	table, group *html.Node
	// row has what covers each column of the latest row: a tall cell is in each of its rows, and a wide one in each of
	// its columns.
	row []tallCell
	// headers are the rows before the first that has data, and names is made of them once that comes.
	headers [][]*html.Node
	names   []string
	hasData bool
}

// A tallCell is a cell with the number of rows that it has yet to cover.
type tallCell struct {
	cell *html.Node
	rows int
}

// tableRecords yields the rows that match a CSS selector and a filter, each keyed by its own table's headers.
// It leaves out the header rows. Every row is laid out, since a cell of one that is not wanted may reach into the next.
func tableRecords(page Node, css string, filter rowFilter, size *byteBudget) iter.Seq[map[string]any] {
	isWanted, err := cascadia.Compile(css)
	return func(yield func(map[string]any) bool) {
		var open openTables
		hasRecord := false
		for row := range htmltree.Find(page.Element.Nodes, "tr") {
			if err != nil || size.full() {
				return
			}
			g := open.around(row)
			if g == nil {
				continue
			}
			isData := g.add(row)
			*size += byteBudget(gridCellBytes * len(g.row))
			// A spacer with no record before it is kept: it may stand for rows that a script has yet to load, and
			// without it the table would pass for an empty one.
			if !isData || !isWanted(row) || hasRecord && g.isSpacer() || !filter.keeps(Node{Element: selectionOf(row)}) {
				continue
			}
			if hasRecord = true; !yield(g.record(size)) {
				return
			}
		}
	}
}

// openTables are the grids of the tables around the latest row, the outermost first.
type openTables []*grid

// around returns the grid of a row's own table, or nil if it is in none. It forgets the tables that have ended.
func (open *openTables) around(row *html.Node) *grid {
	var tables []*html.Node
	for n := range row.Ancestors() {
		if n.Data == "table" {
			tables = append(tables, n)
		}
	}
	if len(tables) == 0 {
		return nil
	}
	for len(*open) > 0 && !slices.Contains(tables, (*open)[len(*open)-1].table) {
		*open = (*open)[:len(*open)-1]
	}
	if len(*open) == 0 || (*open)[len(*open)-1].table != tables[0] {
		*open = append(*open, &grid{table: tables[0]})
	}
	return (*open)[len(*open)-1]
}

// add lays out the table's next row, and reports whether it has data and is no header.
func (g *grid) add(row *html.Node) (isData bool) {
	if row.Parent != g.group {
		// No cell reaches past its thead, tbody or tfoot.
		g.group, g.row = row.Parent, nil
	}
	hasDataCell := g.place(row)
	isData = hasDataCell && row.Parent.Data != "thead"
	switch {
	case g.hasData:
	case isData:
		g.hasData, g.names = true, columnNames(g.headers)
	case len(g.headers) < maxHeaderRows:
		cells := make([]*html.Node, len(g.row))
		for column := range g.row {
			cells[column] = g.row[column].cell
		}
		g.headers = append(g.headers, cells)
	}
	return isData
}

// place puts a row's cells in the columns that the rows above leave free, and reports whether any is a td.
func (g *grid) place(row *html.Node) (hasDataCell bool) {
	for column := range g.row {
		if g.row[column].rows--; g.row[column].rows <= 0 {
			g.row[column] = tallCell{}
		}
	}
	column := 0
	for cell := range htmltree.Children(row) {
		if cell.Type != html.ElementNode || cell.Data != "td" && cell.Data != "th" {
			continue
		}
		hasDataCell = hasDataCell || cell.Data == "td"
		for column < len(g.row) && g.row[column].cell != nil {
			column++
		}
		width, height := spanOf(cell, "colspan"), spanOf(cell, "rowspan")
		if height == 0 {
			height = maxResultBytes // Zero means all the rows that follow.
		}
		for end := min(maxColumns, column+max(1, min(width, maxColumnSpan))); column < end; column++ {
			if column == len(g.row) {
				g.row = append(g.row, tallCell{})
			}
			g.row[column] = tallCell{cell, height}
		}
	}
	for len(g.row) > 0 && g.row[len(g.row)-1].cell == nil {
		g.row = g.row[:len(g.row)-1]
	}
	return hasDataCell
}

// isSpacer reports whether the latest row is one blank cell across several columns.
func (g *grid) isSpacer() bool {
	return len(g.row) > 1 && g.row[0].cell == g.row[len(g.row)-1].cell && VisibleText(selectionOf(g.row[0].cell)) == ""
}

func spanOf(cell *html.Node, attribute string) int {
	if text, ok := attrOf(cell, attribute); ok {
		if span, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
			return span
		}
	}
	return 1
}

// record returns the latest row. It gives a wide cell under the first of its columns only.
func (g *grid) record(size *byteBudget) map[string]any {
	record := map[string]any{}
	for column, at := range g.row {
		if at.cell == nil || column > 0 && g.row[column-1].cell == at.cell || size.full() {
			continue
		}
		name := "column_" + strconv.Itoa(column+1)
		if column < len(g.names) && g.names[column] != "" {
			name = g.names[column]
		}
		record[size.add(name)] = size.text(selectionOf(at.cell))
	}
	return record
}

func selectionOf(nodes ...*html.Node) *goquery.Selection { return &goquery.Selection{Nodes: nodes} }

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
