package htmltree

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/wayfare-market/wayfare/internal/words"
)

// foldSizes say what is folded. They count nodes.
type foldSizes struct {
	// fold is about how many one fold holds. As many stay parsed at the start of each run.
	fold int
	// An element with more than maxElement is never put in a fold. Its own children are folded instead.
	maxElement int
	// A page with up to minPage is not worth folding.
	minPage int
}

// maxDepth is that of the deepest page that is folded. The parser's limit is 512, which also counts the elements that
// it adds, such as tbody.
const maxDepth = 250

// A fold is the markup of some siblings.
type fold struct {
	start, end int
	// parent is the name of the element around them, and closing holds the end tags that are implied where they start.
	parent, closing string
	nodes           int
}

// fitsIn reports whether the parser put the fold in the element in which it was found.
func (f fold) fitsIn(parent *html.Node) bool {
	return parent.Type == html.ElementNode && strings.EqualFold(parent.Data, f.parent)
}

// A plan says where to fold a page. It follows the tags with a simple model of how they nest.
type plan struct {
	sizes foldSizes
	folds []fold
	tags  map[string]bool
	open  []element
	// nodes counts the nodes so far. An element's attributes count too, by their memory.
	nodes int
}

// An element is one that is open, with the run of its children that may become the next fold.
type element struct {
	name        string
	nodesBefore int
	// run is unset, with a start of 0, while the first children are being kept.
	run            fold
	nodesBeforeRun int
	// hasFold is set once a run of its children has been folded.
	hasFold bool
}

var (
	voidTags = words.NewSet("area base br col embed hr img input link meta param source track wbr")
	// closedBy lists, for each element whose end tag may be left out, the start tags that end it.
	closedBy = map[string]words.Set{
		"li": words.NewSet("li"), "dt": words.NewSet("dt dd"), "dd": words.NewSet("dt dd"), "a": words.NewSet("a"),
		"option": words.NewSet("option optgroup"), "optgroup": words.NewSet("optgroup"),
		"td": words.NewSet("td th tr tbody thead tfoot"), "th": words.NewSet("td th tr tbody thead tfoot"),
		"tr": words.NewSet("tr tbody thead tfoot"), "thead": sections, "tbody": sections, "tfoot": sections,
		"caption": words.NewSet("tr tbody thead tfoot colgroup"), "colgroup": words.NewSet("tr tbody thead tfoot colgroup"),
		"p": words.NewSet("address article aside blockquote center dd details dialog div dl dt fieldset figcaption figure " +
			"footer form h1 h2 h3 h4 h5 h6 header hr li main menu nav ol p pre section summary table ul"),
	}
	sections = words.NewSet("tbody thead tfoot")
	// A start tag that ends an element does not look for it outside the nearest of these.
	scopes = words.NewSet("table ul ol dl menu select template button object svg math td th caption")
	// The parser treats these tags by what it has seen before, so a part of the page with one cannot be read alone.
	pageTags = words.NewSet("html head body frameset plaintext")
)

func planFolds(text string, sizes foldSizes) (*plan, error) {
	p := &plan{sizes: sizes, tags: map[string]bool{}, open: []element{{name: "body"}}}
	tokens := html.NewTokenizer(strings.NewReader(text))
	for at := 0; ; {
		kind := tokens.Next()
		start := at
		at += len(tokens.Raw())
		switch kind {
		case html.ErrorToken:
			return p, p.finish()
		case html.StartTagToken, html.SelfClosingTagToken:
			name, hasAttribute := tokens.TagName()
			p.startTag(string(name), start, kind == html.SelfClosingTagToken)
			if hasAttribute {
				p.nodes += 1 + strings.Count(text[start:at], "=")/3
			}
		case html.EndTagToken:
			name, _ := tokens.TagName()
			p.endTag(string(name))
		default:
			p.nodes++
		}
		if len(p.open) > maxDepth {
			return new(plan), nil
		}
	}
}

func (p *plan) finish() error {
	if p.nodes <= p.sizes.minPage || len(p.folds) == 0 {
		p.folds, p.tags = nil, nil
	}
	parsed := p.nodes
	for _, f := range p.folds {
		parsed -= f.nodes
	}
	if parsed > maxNodes {
		return ErrTooLarge
	}
	return nil
}

func (p *plan) startTag(name string, at int, selfClosing bool) {
	if pageTags[name] {
		for i := range p.open {
			p.open[i].run, p.open[i].nodesBeforeRun = fold{}, p.nodes
		}
		return
	}
	closing := p.closeImplied(name)
	if name == "tr" && p.top().name == "table" {
		p.push("tbody")
	}
	p.beforeChild(at, closing)
	if parent := p.top(); parent.hasFold || parent.run.start > 0 {
		p.tags[name] = true
	}
	isForeign := selfClosing && (name == "svg" || slices.ContainsFunc(p.open, func(e element) bool { return e.name == "svg" || e.name == "math" }))
	if voidTags[name] || isForeign {
		p.nodes++
		return
	}
	p.push(name)
}

func (p *plan) top() *element { return &p.open[len(p.open)-1] }

func (p *plan) push(name string) {
	p.open = append(p.open, element{name: name, nodesBefore: p.nodes, nodesBeforeRun: p.nodes})
	p.nodes++
}

// closeImplied closes the elements that a start tag ends, and returns their end tags.
func (p *plan) closeImplied(name string) (closing string) {
	for i := len(p.open) - 1; i > 0; i-- {
		open := p.open[i].name
		if closedBy[open][name] {
			for len(p.open) > i {
				closing += "</" + p.top().name + ">"
				p.pop()
			}
		} else if scopes[open] {
			break
		}
	}
	return closing
}

func (p *plan) endTag(name string) {
	for i := len(p.open) - 1; i > 0; i-- {
		if p.open[i].name == name {
			for len(p.open) > i {
				p.pop()
			}
			return
		}
		if p.open[i].name == "table" {
			return
		}
	}
}

func (p *plan) pop() {
	closed := *p.top()
	p.open = p.open[:len(p.open)-1]
	if p.nodes-closed.nodesBefore > p.sizes.maxElement {
		parent := p.top()
		parent.run, parent.nodesBeforeRun = fold{}, p.nodes
	}
}

// beforeChild ends the run of the open element's children, if it is long enough, and starts the next.
func (p *plan) beforeChild(at int, closing string) {
	parent := p.top()
	nodes := p.nodes - parent.nodesBeforeRun
	if nodes < p.sizes.fold {
		return
	}
	if run := parent.run; run.start > 0 {
		// The run's elements may have folds of their own, which this one replaces.
		for len(p.folds) > 0 && p.folds[len(p.folds)-1].start >= run.start {
			p.folds = p.folds[:len(p.folds)-1]
		}
		run.end, run.nodes = at, nodes
		p.folds, parent.hasFold = append(p.folds, run), true
		// What is open here was opened inside the fold, and so is not open in the rest of the page.
		closing = ""
	}
	parent.run, parent.nodesBeforeRun = fold{start: at, parent: parent.name, closing: closing}, p.nodes
}
