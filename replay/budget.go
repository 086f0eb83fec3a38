package replay

import (
	"context"
	"errors"
	"math"
	"regexp/syntax"
	"strings"
	"time"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/wayfare-market/wayfare/internal/htmltree"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// Matching a selector against a response cannot be interrupted, and a hostile seller can write a skill and a page that
// together take hours. So the cost is estimated first, and matching starts only if its worst case fits the time left.

// These are cautious costs, in nanoseconds.
const (
	perByte  = 20
	perMatch = 50
	// negligible is a cost that is not worth a closer estimate.
	negligible = float64(50 * time.Millisecond)
)

func checkTimeLeft(ctx context.Context, nanoseconds float64) error {
	deadline, _ := ctx.Deadline() // Every run has one.
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return fail(CodeCancelled, "the run was cancelled")
	case nanoseconds >= float64(time.Until(deadline)):
		return fail(CodeTimeout, "the response cannot be read in the time that is left")
	default:
		return nil
	}
}

func checkOutcomeCost(ctx context.Context, doc *extract.Doc, o skill.Outcome) error {
	selectors := []skill.Selector{o.From}
	if o.Empty != nil {
		selectors = append(selectors, skill.Selector{In: skill.HTML, Rows: o.Empty.Within, Path: o.Empty.Like})
	}
	for _, sel := range selectors {
		if err := checkSelectorCost(ctx, doc, sel); err != nil {
			return err
		}
	}
	size := float64(len(doc.Body))
	// Each field is looked up in each row, and there is at most a row to a comma or a tag.
	lookups := 0.0
	for _, field := range o.Fields {
		lookups += float64(strings.Count(field.Path, "/"))
	}
	cost := size * float64(len(o.Echoes)+len(o.Shows)+len(o.Like.Keys)) * 5 * perByte
	if size*lookups*perMatch > negligible {
		rows := 1
		if root, ok := doc.Root(o.From.In); ok && root.Element == nil {
			rows = longestLevel(root.Value)
		} else if ok {
			rows = codec.OpenItems // The check of fields looks no further.
		}
		cost += float64(rows) * lookups * perMatch
	}
	return checkTimeLeft(ctx, cost)
}

const maxRowBytes = 64 << 10

// longestLevel returns the most values that one pointer can find.
func longestLevel(value any) int {
	most := 1
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			most += longestLevel(item)
		}
	case map[string]any:
		for _, member := range value {
			most = max(most, longestLevel(member))
		}
	case codec.Unopened:
		// A lookup may read all of its text, unless it is a list's later item, which the check of fields never reaches.
		if len(value) > maxRowBytes {
			most = len(value) / perMatch
		}
	}
	return most
}

// checkSelectorCost returns an error if matching a selector could outlast the run.
func checkSelectorCost(ctx context.Context, doc *extract.Doc, sel skill.Selector) error {
	paths := []string{sel.Path}
	for _, match := range sel.Where {
		paths = append(paths, match.Path)
	}
	read := float64(len(doc.Body)) * (perByte + patternCost(sel.Pattern))
	if sel.In != skill.HTML {
		steps := strings.Count(sel.Rows+strings.Join(paths, ""), "/")
		return checkTimeLeft(ctx, read+float64(len(doc.Body))*float64(steps)*perByte)
	}
	if sel.Rows == "" && sel.Path == "" {
		return checkTimeLeft(ctx, read)
	}
	page := measure(doc.HTML().Nodes)
	page.isFolded = doc.IsFolded()
	rowsCost, rowsNest, err := page.cssCost(ctx, sel.Rows, read)
	cost := rowsCost
	for _, path := range paths {
		if err != nil {
			return err
		}
		var pathCost, pathNest float64
		pathCost, pathNest, err = page.cssCost(ctx, path, read)
		// An element is searched and read again for each match that it lies in.
		cost += rowsNest * (pathCost + pathNest*read)
	}
	if err != nil {
		return err
	}
	return checkTimeLeft(ctx, cost)
}

// patternCost is a regular expression's cost for each byte, at which it may run all of its instructions.
func patternCost(pattern string) float64 {
	if pattern == "" {
		return 0
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return 0
	}
	return float64(len(program.Inst)) * perByte / 2
}

// A tree is a page with its measures. width is the most siblings along one line of descent.
type tree struct {
	roots               []*html.Node
	nodes, depth, width float64
	// isFolded is set if the measures are those of only a part of the page.
	isFolded bool
}

func measure(roots []*html.Node) tree {
	t := tree{roots: roots}
	var walk func(n *html.Node, depth, width float64)
	walk = func(n *html.Node, depth, width float64) {
		t.nodes, t.depth, t.width = t.nodes+1, max(t.depth, depth), max(t.width, width)
		for range n.ChildNodes() {
			width++
		}
		for child := range n.ChildNodes() {
			walk(child, depth+1, width)
		}
	}
	for _, root := range roots {
		walk(root, 1, 1)
	}
	return t
}

// cssCost returns what a CSS selector costs on the page, and how deeply its
// matches nest. If the worst case is high, it times a trial that can be stopped.
func (t tree) cssCost(ctx context.Context, css string, read float64) (cost, nesting float64, err error) {
	if css == "" {
		return 0, 1, nil
	}
	parts := float64(len(strings.Fields(css)))
	descendants := min(2, parts-1-2*float64(strings.Count(css, " > ")))
	perNode := math.Pow(t.depth, max(0, descendants)) * float64(1+len(css)/20) * perMatch
	if strings.Contains(css, ":") {
		perNode *= t.width
	}
	if !t.isFolded && max(t.nodes*perNode, read*t.depth)*t.depth < 10*negligible {
		return t.nodes * perNode, t.depth, nil
	}
	matcher, err := cascadia.Compile(css)
	if err != nil {
		return 0, 0, err
	}
	started := time.Now()
	var walk func(n *html.Node, within float64)
	walk = func(n *html.Node, within float64) {
		if n.Type == html.ElementNode && matcher.Match(n) {
			within++
			nesting = max(nesting, within)
		}
		for child := range htmltree.Children(n) {
			if walk(child, within); ctx.Err() != nil {
				return
			}
		}
	}
	for _, root := range t.roots {
		walk(root, 0)
	}
	// Twice, because a selector is used more than once.
	return 2 * float64(time.Since(started)), max(1, nesting), checkTimeLeft(ctx, 0)
}
