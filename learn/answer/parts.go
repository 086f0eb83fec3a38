package answer

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/lexicon"
	"github.com/wayfare-market/wayfare/skill/template"
)

const (
	maxSampledRows = 100
	// A longer text is prose, which the row's own text already gives.
	maxValueBytes = 400
	maxPositions  = 6
	maxPartName   = 40
	// unnamed names a value of which the markup says nothing.
	unnamed = "detail"
)

// A column is the values that the recorded rows have at one source. Rows without any are left out.
type column struct {
	extract.Source
	rows [][]extract.Piece
}

// partsOf names the values that the rows of a list, or the pages, showed in the recordings.
func partsOf(series decode.Series, o skill.Outcome) []skill.Part {
	rows, wholeTexts := sampleRows(series, o)
	isRecord := len(rows) <= len(series)
	names := skill.Names{skill.RowText: true, skill.RowLinks: true, skill.PageTitle: o.As == skill.AsPage}
	labels := labelsOf(rows, isRecord)
	for _, call := range series {
		for _, table := range call.Doc.HTML().Find("table").EachIter() {
			for _, label := range plainLabels(series, call, table) {
				labels[label] = labels[label] || isRecord
			}
		}
	}
	maps.DeleteFunc(labels, func(label string, isLabel bool) bool { return isLabel && followsInput(series, label) })
	var parts []skill.Part
	for _, col := range withTitleFirst(columnsOf(rows, labels)) {
		if col.holdsData(series) || !col.isField(len(rows), isRecord) {
			continue
		}
		// A page's links are already listed, and none of them stands for the page.
		if first := col.rows[0][0]; o.As == skill.AsPage && col.Label == "" && (first.InLink || first.Attr == "href") {
			continue
		}
		for _, split := range col.byPosition() {
			part, name := split.part, split.name(names)
			if name == unnamed && split.all(func(piece extract.Piece) bool { return wholeTexts[piece.Text] }) {
				continue
			}
			part.Name = names.Claim(name)
			parts = append(parts, part)
			if split.all(isPrice) {
				part.Name, part.Type = names.Claim(part.Name+"_amount"), skill.TypeAmount
				parts = append(parts, part)
			}
		}
	}
	return parts[:min(len(parts), skill.MaxParts)]
}

// sampleRows returns the pieces of the recorded rows, and the set of their whole texts.
func sampleRows(series decode.Series, o skill.Outcome) (rows [][]extract.Piece, texts map[string]bool) {
	texts = map[string]bool{}
	for _, call := range series {
		found := []extract.Node{{Element: call.Doc.Content()}}
		if o.As == skill.AsList {
			found = call.Doc.Rows(o.From)
		}
		for _, row := range found[:min(len(found), maxSampledRows)] {
			rows, texts[row.Text()] = append(rows, call.Doc.Pieces(row.Element)), true
		}
	}
	return rows, texts
}

// labelsOf returns the possible labels that the recordings confirm. The weaker the markup, the more rows it takes.
func labelsOf(rows [][]extract.Piece, isRecord bool) map[string]bool {
	labels, values := map[string]bool{}, map[string][]string{}
	for _, row := range rows {
		for _, piece := range row {
			values[piece.Label] = append(values[piece.Label], piece.Value)
			seen := values[piece.Label]
			switch piece.Labelling {
			case extract.ByMarkup:
				labels[piece.Label] = isRecord || len(seen) > 1
			case extract.ByColon:
				labels[piece.Label] = labels[piece.Label] || len(seen) >= min(2, len(rows))
			case extract.ByNeighbour:
				labels[piece.Label] = labels[piece.Label] || len(seen) == len(rows) && !decode.AllEqual(seen)
			}
		}
	}
	// Beside a label that other rows have too, one that only this row has is an optional part, and not the row's data.
	for _, row := range rows {
		if slices.ContainsFunc(row, func(piece extract.Piece) bool { return len(values[piece.Label]) > 1 && labels[piece.Label] }) {
			for _, piece := range row {
				labels[piece.Label] = labels[piece.Label] || piece.Labelling == extract.ByMarkup
			}
		}
	}
	return labels
}

func columnsOf(rows [][]extract.Piece, labels map[string]bool) []*column {
	var columns []*column
	bySource := map[extract.Source]*column{}
	for _, row := range rows {
		order, values := extract.Sorted(row, func(label string) bool { return labels[label] })
		for _, source := range order {
			if bySource[source] == nil {
				bySource[source] = &column{Source: source}
				columns = append(columns, bySource[source])
			}
			bySource[source].rows = append(bySource[source].rows, values[source])
		}
	}
	return columns
}

// withTitleFirst puts the heading's text and link first, so that they get the names title and url.
func withTitleFirst(columns []*column) []*column {
	rank := func(col *column) int {
		switch first := col.rows[0][0]; {
		case first.InHeading:
			return 0
		case strings.Contains(col.At, "title"):
			return 1
		default:
			return 2
		}
	}
	slices.SortStableFunc(columns, func(a, b *column) int { return rank(a) - rank(b) })
	return columns
}

// holdsData reports whether the label or the place repeats something that was typed, or that is private.
func (c *column) holdsData(series decode.Series) bool {
	text := c.Label + c.At
	return slices.ContainsFunc(series, func(call *decode.Call) bool { return call.Example.IsSensitive(text) })
}

func (c *column) all(test func(extract.Piece) bool) bool {
	return !slices.ContainsFunc(slices.Concat(c.rows...), func(piece extract.Piece) bool { return !test(piece) })
}

// isField tells a value from prose, and from what only one record happened to have.
func (c *column) isField(rows int, isRecord bool) bool {
	switch {
	case c.Label != "":
		return true
	case !c.all(func(piece extract.Piece) bool { return len(piece.Text) <= maxValueBytes }):
		return false
	case !isRecord:
		return len(c.rows) > 1 || strings.Contains(c.At, ".")
	default:
		isSingle := !slices.ContainsFunc(c.rows, func(row []extract.Piece) bool { return len(row) > 1 })
		return len(c.rows) == rows && (isSingle || strings.Contains(c.At, "."))
	}
}

// A namedColumn is a column with the part that reads it.
type namedColumn struct {
	column
	part skill.Part
}

// byPosition makes one part of a column or, if every row has the same few values at its place, a part of each.
func (c *column) byPosition() []namedColumn {
	part := skill.Part{Label: c.Label, At: c.At, Attr: c.Attr}
	count := len(c.rows[0])
	isSteady := !slices.ContainsFunc(c.rows, func(row []extract.Piece) bool { return len(row) != count })
	// Items of a list, and links side by side, are several of one thing.
	isList := c.Label != "" || c.Attr != "" || c.rows[0][0].InLink || c.tag() == "li"
	if !isSteady || count > maxPositions || count > 1 && isList {
		part.Type = skill.TypeArray
		return []namedColumn{{*c, part}}
	}
	split := make([]namedColumn, count)
	for i := range split {
		split[i] = namedColumn{column{Source: c.Source}, part}
		for _, row := range c.rows {
			split[i].rows = append(split[i].rows, row[i:i+1])
		}
		if count > 1 {
			split[i].part.Nth, split[i].part.Of = i+1, count
		}
		if split[i].all(func(piece extract.Piece) bool { return extract.IsNumber(piece.Text) && !piece.InHeading }) && !split[i].mayBeCodes() {
			split[i].part.Type = skill.TypeNumber
		}
	}
	return split
}

var (
	codeNames     = lexicon.Named("fields/codes")
	quantityNames = lexicon.Named("fields/quantities")
)

// mayBeCodes reports whether a column's digits may name things and not count them. Another record's code may start
// with a zero, and a field should have one type for all records.
func (c *column) mayBeCodes() bool {
	const shortestCode = 5
	width := len(c.rows[0][0].Text)
	isFixedWidth := width >= shortestCode && c.all(func(piece extract.Piece) bool {
		return len(piece.Text) == width && !strings.ContainsAny(piece.Text, ".-")
	})
	name := cmp.Or(c.Label, c.At[strings.LastIndex(c.At, " ")+1:])
	return (codeNames.In(name) || isFixedWidth) && !quantityNames.In(name)
}

func isPrice(piece extract.Piece) bool {
	_, ok := extract.Amount(piece.Text)
	return ok && piece.Attr == ""
}

func (c *column) tag() string {
	tag, _, _ := strings.Cut(c.At[strings.LastIndex(c.At, " ")+1:], ".")
	return tag
}

// styleWords are the words of classes that say how a value looks, and not what it is.
var styleWords = words.NewSet("text font flex grid col row ui tw mt mb ml mr mx my pt pb px py sm md lg xl xs bg " +
	"muted small bold block inline item items body card content inner wrapper container truncate rounded left right " +
	"center gray grey semibold medium primary secondary link js d main no underline ellipsis gt nowrap uppercase italic")

// className returns the words of the nearest class that say what a value is: "price" for "span.card-price".
func (c *column) className() string {
	for _, kind := range slices.Backward(strings.Split(c.At, " > ")) {
		_, class, _ := strings.Cut(kind, ".")
		if telling := slices.DeleteFunc(words.Of(class), func(word string) bool { return styleWords[word] }); len(telling) > 0 {
			return strings.Join(telling, "_")
		}
	}
	return ""
}

// name takes a part's name from its label, or else from its markup.
func (c namedColumn) name(taken skill.Names) string {
	first, class := c.rows[0][0], c.className()
	isSingle := c.part.Type != skill.TypeArray
	var name string
	switch {
	case c.Label != "":
		name = strings.Join(strings.FieldsFunc(strings.ToLower(c.Label), func(r rune) bool {
			return !words.IsPart(r) && !unicode.IsMark(r)
		}), "_")
	case c.Attr == "href" && (!taken["url"] && isSingle || class == ""):
		name = "url"
	case c.Attr == "href":
		name = class + "_url"
	case c.Attr != "":
		name = map[string]string{"src": "image", "datetime": "datetime"}[c.Attr]
	case isSingle && !taken["title"] && (first.InHeading || strings.Contains(c.At, "title") || first.InLink && class == ""):
		name = "title"
	case c.all(isPrice):
		name = "price"
	case strings.HasSuffix(c.tag(), "time"):
		name = "time"
	case first.InHeading:
		name = cmp.Or(class, "heading")
	default:
		name = class
	}
	if len(name) > maxPartName || !template.IsName(name) {
		return unnamed
	}
	return name
}
