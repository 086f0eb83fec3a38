package extract

import (
	"cmp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
)

// A Piece is one thing that a row or a page shows: a run of text, or an address or a time in an attribute.
type Piece struct {
	// At and Attr are as in a skill.Part.
	At, Attr string
	Text     string
	// Label is what the piece may be called, and Value is its text without that label.
	Label, Value string
	Labelling    Labelling
	// InHeading and InLink say what the text stands in.
	InHeading, InLink bool
	// Caption is set if the piece may be only the label of the next one.
	Caption bool
	// inSeries marks one of the values in a line such as "Drama · 1990", which are no labels of each other.
	inSeries bool
}

// Labelling is how sure it is that a Piece's label is one.
type Labelling int

// The kinds of label.
const (
	// ByNeighbour is the first of two texts that stand side by side.
	ByNeighbour Labelling = iota + 1
	// ByColon is the text before a colon, which may also be the start of a sentence.
	ByColon
	// ByMarkup is a dt, a th, an itemprop, or an element of its own that ends with a colon.
	ByMarkup
)

const (
	maxPieces     = 500
	maxPieceDepth = 40
	maxLabelWords = 5
)

var (
	addressAttrs = map[string]string{"a": "href", "img": "src"}
	headingTags  = words.NewSet("h1 h2 h3 h4 h5 h6")
	controlTags  = words.NewSet("button select nav")
	// stressTags mark a part of a sentence, such as the word that was searched for.
	stressTags      = words.NewSet("mark em wbr")
	stateNames      = words.NewSet("odd even first last active selected current open")
	steadyClass     = lazyregexp.New(`^[A-Za-z_][A-Za-z_-]{0,60}$`)
	colonLabel      = lazyregexp.New(`^(\pL[^:：]*?)\s*(?::\s+|：\s*)(\S.*)$`)
	startsWithColon = lazyregexp.New(`^\s*[:：]`)
	separator       = lazyregexp.New(` [·•|] `)
)

func attrOf(n *html.Node, name string) (string, bool) {
	at := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
	if at < 0 {
		return "", false
	}
	return n.Attr[at].Val, true
}

// kindOf is an element's tag with its first class that is no position, state or hash, such as "h3.title".
func kindOf(n *html.Node) string {
	classes, _ := attrOf(n, "class")
	for class := range strings.FieldsSeq(classes) {
		if steadyClass().MatchString(class) && !stateNames.In(class) {
			return n.Data + "." + class
		}
	}
	return n.Data
}

// Pieces cuts an element into what it shows, in order.
func (d *Doc) Pieces(element *goquery.Selection) []Piece { return d.pieces(element, new(byteBudget)) }

func (d *Doc) pieces(element *goquery.Selection, size *byteBudget) []Piece {
	c := cutter{doc: d, size: size}
	for _, n := range element.Nodes {
		c.element(n, place{})
	}
	return c.pieces
}

type cutter struct {
	doc    *Doc
	size   *byteBudget
	pieces []Piece
}

// A place is where in a row the cutter is.
type place struct {
	Piece
	kind  string
	depth int
}

func (p place) enter(n *html.Node) place {
	kind := kindOf(n)
	if p.At = kind; p.depth > 1 {
		p.At = p.kind + " > " + kind
	}
	p.kind, p.depth = kind, p.depth+1
	p.InHeading, p.InLink = p.InHeading || headingTags[n.Data], p.InLink || n.Data == "a" && !hasBlock(n)
	return p
}

func isShown(n *html.Node) bool {
	_, hidden := attrOf(n, "hidden")
	return n.Type == html.ElementNode && !hidden && !unseenTags[n.Data] && !controlTags[n.Data]
}

func isInline(n *html.Node) bool {
	return n.Type != html.ElementNode || inlineTags[n.Data] || n.Data == "img" || n.Data == "label" || unseenTags[n.Data]
}

func hasBlock(n *html.Node) bool {
	for child := range n.ChildNodes() {
		if !isInline(child) {
			return true
		}
	}
	return false
}

func (c *cutter) text(nodes ...*html.Node) string {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *html.Node) bool { return n.Type == html.CommentNode })
	return c.size.text(selectionOf(nodes...))
}

func (c *cutter) element(n *html.Node, outer place) {
	if !isShown(n) || outer.depth > maxPieceDepth || len(c.pieces) >= maxPieces || c.size.full() {
		return
	}
	at := outer.enter(n)
	c.attributes(n, at)
	if label := c.markupLabel(n); label != "" {
		value, _ := attrOf(n, "content")
		if value == "" {
			value = c.text(n)
		}
		c.labelled(at, label, value)
		c.attributesBelow(n, at)
		return
	}
	start := len(c.pieces)
	var run []*html.Node
	for child := range n.ChildNodes() {
		switch {
		case isInline(child) && !hasBlock(child):
			run = append(run, child)
		case c.isLabelCell(child):
		default:
			c.run(run, at)
			run = nil
			c.element(child, at)
		}
	}
	c.run(run, at)
	c.pair(c.pieces[start:])
}

// attributes adds an element's link, picture or time.
func (c *cutter) attributes(n *html.Node, at place) {
	name := cmp.Or(addressAttrs[n.Data], "datetime")
	value, _ := attrOf(n, name)
	if value == "" || value[0] == '#' || len(c.pieces) >= maxPieces {
		return
	}
	if name != "datetime" {
		target, err := c.doc.URL.Parse(strings.TrimSpace(value))
		if err != nil || !strings.HasPrefix(target.Scheme, "http") {
			return
		}
		value = target.String()
	}
	c.pieces = append(c.pieces, Piece{At: at.At, Attr: name, Text: c.size.add(value), InHeading: at.InHeading})
}

func (c *cutter) attributesBelow(n *html.Node, at place) {
	for child := range n.ChildNodes() {
		if isShown(child) && at.depth <= maxPieceDepth {
			inner := at.enter(child)
			c.attributes(child, inner)
			c.attributesBelow(child, inner)
		}
	}
}

func elementBefore(n *html.Node) *html.Node {
	for n = n.PrevSibling; n != nil && n.Type != html.ElementNode; {
		n = n.PrevSibling
	}
	return n
}

// IsLabelledRow reports whether a row is one label and its value, and so a part of a record.
func IsLabelledRow(row *goquery.Selection) bool {
	cells := row.Children()
	if cells.Length() == 1 && cells.Is("label") {
		return isBeforeColon(row.Contents().Slice(row.Contents().IndexOfSelection(cells), goquery.ToEnd).Nodes)
	}
	return cells.Length() == 2 && cells.First().Is("th, dt") && cells.Last().Is("td, dd")
}

// isLabelCell leaves out a dt that is a link: that is the title of a hit, in a list of results.
func (c *cutter) isLabelCell(n *html.Node) bool {
	if n.Data == "dt" {
		return selectionOf(n).ChildrenFiltered("a[href]").Length() == 0
	}
	return n.Data == "th" && elementBefore(n) == nil && IsLabelledRow(selectionOf(n.Parent))
}

// markupLabel returns what the markup calls an element's text.
func (c *cutter) markupLabel(n *html.Node) string {
	property, _ := attrOf(n, "itemprop")
	if _, isRecord := attrOf(n, "itemscope"); property != "" && !isRecord && !hasBlock(n) {
		return asLabel(property)
	}
	if n.Data != "dd" && n.Data != "td" {
		return ""
	}
	before := elementBefore(n)
	for skipped := 0; before != nil && before.Data == "dd" && skipped < maxPieces; skipped++ {
		before = elementBefore(before)
	}
	if before == nil || !c.isLabelCell(before) {
		return ""
	}
	return asLabel(c.text(before))
}

// asLabel returns text without its colon, or nothing if it is too long to be a label.
func asLabel(text string) string {
	text = strings.TrimSpace(strings.TrimRight(text, ":："))
	if len(text) > skill.MaxLabel || len(strings.Fields(text)) > maxLabelWords {
		return ""
	}
	return text
}

func endsWithColon(text string) bool {
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
}

// isBeforeColon reports whether the first node is a label element, and a colon follows it.
func isBeforeColon(nodes []*html.Node) bool {
	return len(nodes) > 1 && nodes[0].Data == "label" && nodes[1].Type == html.TextNode && startsWithColon().MatchString(nodes[1].Data)
}

func (c *cutter) labelled(at place, label, value string) {
	if value != "" && len(c.pieces) < maxPieces {
		piece := at.Piece
		piece.Text, piece.Label, piece.Value, piece.Labelling = value, label, value, ByMarkup
		c.pieces = append(c.pieces, piece)
	}
}

// run cuts the inline nodes between two blocks. With words of their own they are one text, and otherwise several.
func (c *cutter) run(nodes []*html.Node, at place) {
	var loose []*html.Node
	for _, n := range nodes {
		_, hasClass := attrOf(n, "class")
		isStress := stressTags[n.Data] || (at.InHeading || at.InLink) && !hasClass && n.Data != "a"
		if n.Type == html.TextNode || n.Type == html.ElementNode && isStress {
			loose = append(loose, n)
		}
	}
	ownText := c.text(loose...)
	if strings.ContainsFunc(ownText, words.IsPart) {
		first := slices.IndexFunc(nodes, func(n *html.Node) bool { return isShown(n) && c.text(n) != "" })
		opens := first >= 0 && c.text(nodes[:first]...) == ""
		switch {
		case opens && endsWithColon(c.text(nodes[first])) && !at.InHeading && !at.InLink:
			if label := asLabel(c.text(nodes[first])); label != "" {
				c.labelled(at, label, c.text(nodes[first+1:]...))
				nodes = nodes[first+1:]
			}
		case opens && isBeforeColon(nodes[first:]) && !at.InHeading && !at.InLink && asLabel(c.text(nodes[first])) != "":
			// The colon stands outside the label's element, as in <label>Phone</label>: 555-0100.
			c.labelled(at, asLabel(c.text(nodes[first])), strings.TrimLeft(c.text(nodes[first+1:]...), ":： "))
			nodes = nodes[first+1:]
		case opens && nodes[first].Data == "a" && at.depth == 1:
			// The link is the row's title, and the rest is another value, as in "Title (1990)".
			c.element(nodes[first], at)
			nodes = nodes[first+1:]
			c.texts(c.text(loose...), at)
		default:
			c.texts(c.text(nodes...), at)
		}
		// Of the elements in a sentence, only those that the markup sets apart are values too.
		nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *html.Node) bool {
			_, isProperty := attrOf(n, "itemprop")
			isMarked := n.Data == "a" || n.Data == "time" || n.Data == "img" || isProperty
			return !isMarked && (kindOf(n) == n.Data || at.InHeading || at.InLink || stressTags[n.Data])
		})
	}
	for _, n := range nodes {
		c.element(n, at)
	}
}

// texts adds a line, or each of the values in a line such as "Drama · 1990".
func (c *cutter) texts(line string, at place) {
	parts := []string{line}
	isTitle := at.InHeading || at.InLink
	if !isTitle {
		parts = separator().Split(line, maxPieces)
	}
	for _, text := range parts {
		piece := at.Piece
		piece.Text, piece.inSeries = strings.TrimLeft(text, "·•|—–, "), len(parts) > 1
		if m := colonLabel().FindStringSubmatch(piece.Text); m != nil && !isTitle && asLabel(m[1]) != "" {
			piece.Label, piece.Value, piece.Labelling = m[1], m[2], ByColon
		}
		if piece.Text != "" && len(c.pieces) < maxPieces {
			c.pieces = append(c.pieces, piece)
		}
	}
}

// pair offers the first of an element's two texts as the label of the second, and any that ends with a colon as
// the label of the next.
func (c *cutter) pair(pieces []Piece) {
	var texts []*Piece
	for i := range pieces {
		if pieces[i].Attr == "" {
			texts = append(texts, &pieces[i])
		}
	}
	for i := 1; i < len(texts); i++ {
		caption, value := texts[i-1], texts[i]
		label, hasColon := asLabel(caption.Text), endsWithColon(caption.Text)
		isFree := caption.Label == "" && !caption.Caption && !caption.InLink && value.Label == "" && !value.Caption
		if label == "" || !isFree || caption.inSeries || len(texts) > 2 && !hasColon {
			continue
		}
		caption.Caption, value.Label, value.Value, value.Labelling = true, label, value.Text, ByNeighbour
		if hasColon {
			value.Labelling = ByMarkup
		}
	}
}

// lineAround returns the text between the two blocks that a node stands between.
func lineAround(n *html.Node) string {
	isInLine := func(n *html.Node) bool { return n != nil && isInline(n) && !hasBlock(n) }
	for isInLine(n.Parent) {
		n = n.Parent
	}
	for isInLine(n.PrevSibling) {
		n = n.PrevSibling
	}
	var line []*html.Node
	for ; isInLine(n); n = n.NextSibling {
		line = append(line, n)
	}
	return VisibleText(selectionOf(line...))
}
