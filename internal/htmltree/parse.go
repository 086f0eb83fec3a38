package htmltree

import (
	"crypto/rand"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

const (
	// A page of up to smallPageBytes is parsed whole.
	smallPageBytes = 1 << 20
	// maxNodes bounds the nodes outside folds. Each takes about 130 bytes.
	maxNodes = 500_000
)

// A Page is a parsed document.
type Page struct {
	Root *html.Node
	// foldedTags are the names of the elements that are in a fold's run, or follow it within the same parent.
	foldedTags map[string]bool
}

// HasFolds reports whether any part of the page was kept as text.
func (p Page) HasFolds() bool { return len(p.foldedTags) > 0 }

// positional finds the tag, if any, before a pseudo-class. An attribute's value may match too, which only costs memory.
var positional = lazyregexp.New(`([A-Za-z][\w-]*)?(?:[.#][\w-]+|\[[^\]]*\])*:`)

// CountsFolded reports whether a selector may ask for the position of an element among siblings that are folded,
// as tr:nth-child(2) does in a long table. Such a selector needs the page parsed whole.
func (p Page) CountsFolded(css string) bool {
	// A first child is never in a fold.
	css = strings.ReplaceAll(css, ":first-child", "")
	return p.HasFolds() && (strings.ContainsAny(css, "+~") ||
		slices.ContainsFunc(positional().FindAllStringSubmatch(css, -1), func(m []string) bool {
			return m[1] == "" || p.foldedTags[strings.ToLower(m[1])]
		}))
}

// ParseWhole parses a page with no folds, whatever memory that takes.
func ParseWhole(text string) (Page, error) { return parse(strings.NewReader(text)) }

func parse(text io.Reader) (Page, error) {
	root, err := html.Parse(text)
	if err != nil {
		return Page{}, ErrTooDeep // Any text is HTML, so this is the parser's only refusal.
	}
	return Page{Root: root}, nil
}

// Parse parses a page, and folds it if it is large.
func Parse(text string) (Page, error) {
	if len(text) <= smallPageBytes {
		return ParseWhole(text)
	}
	return parseFolded(text, foldSizes{fold: 2000, maxElement: 30_000, minPage: 100_000})
}

func parseFolded(text string, sizes foldSizes) (Page, error) {
	plan, err := planFolds(text, sizes)
	if err != nil {
		return Page{}, err
	}
	// The parser is given a comment in the place of each fold. The page cannot imitate one, since the mark is random.
	mark := rand.Text()
	var pieces []io.Reader
	done := 0
	for i, f := range plan.folds {
		// The end tag closes the element before the fold, whose own end tag may have been left out, as that of li may.
		pieces = append(pieces, strings.NewReader(text[done:f.start]), strings.NewReader(f.closing+"<!--"+mark+strconv.Itoa(i)+"-->"))
		done = f.end
	}
	page, err := parse(io.MultiReader(append(pieces, strings.NewReader(text[done:]))...))
	if err != nil {
		return Page{}, err
	}
	placed := 0
	for n := range page.Root.Descendants() {
		if number, ok := strings.CutPrefix(n.Data, mark); ok && n.Type == html.CommentNode {
			i, _ := strconv.Atoi(number)
			if f := plan.folds[i]; f.fitsIn(n.Parent) {
				n.Type, n.Data, placed = html.RawNode, text[f.start:f.end], placed+1
			}
		}
	}
	if placed < len(plan.folds) {
		// The parser mended the markup in a way that the plan did not foresee.
		return ParseWhole(text)
	}
	page.foldedTags = plan.tags
	return page, nil
}
