package codec

import (
	"errors"
	"iter"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/htmltree"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// literalName finds what a literal is assigned to, or the function that it is passed to.
var literalName = lazyregexp.New(`([A-Za-z_$][\w$]*)["']?\]?\s*(=|:|\((?:[\w$.'"#-]+,\s*)*)\s*$`)

const (
	maxLeadBytes = 100
	// maxRereading bounds how many times over a script is read, since each bracket starts another attempt.
	maxRereading = 8
	parseCall    = "JSON.parse("
)

// decodeVariables gives the objects and lists that a page's scripts spell out, by the name of the variable or
// function that gets each. No script is run.
func decodeVariables(s Source) (any, error) {
	if s.Page == nil {
		return nil, ErrMalformed
	}
	var found namedValues
	for code := range inlineScripts(s.Page) {
		// The pieces of a stream are read by its own codec.
		if strings.Contains(code, flightInPage) || strings.Contains(code, turboInPage) {
			continue
		}
		if err := found.addLiterals(code); err != nil {
			return nil, err
		}
	}
	return found.object()
}

func inlineScripts(page *goquery.Selection) iter.Seq[string] {
	return func(yield func(string) bool) {
		for script := range htmltree.Find(page.Nodes, `script:not([src]):not([type$="json"])`, "<script") {
			if !yield(htmltree.Text(script)) {
				return
			}
		}
	}
}

func (n *namedValues) addLiterals(code string) error {
	bytesLeft := maxRereading * len(code)
	for at := 0; at < len(code) && bytesLeft > 0; at++ {
		if !strings.HasPrefix(code[at:], parseCall) && !opensContainer(code[at:]) {
			continue
		}
		treeBytes := n.treeBytes
		value, end, err := n.literal(code, at)
		if bytesLeft -= end - at; errors.Is(err, ErrTooLarge) {
			return err
		}
		var name []string
		if isContainer(value) {
			name = literalName().FindStringSubmatch(code[max(0, at-maxLeadBytes):at])
		}
		if name == nil {
			n.treeBytes = treeBytes
			continue
		}
		n.add(name[1], value)
		at = end - 1
	}
	return nil
}

// literal reads the literal or the call of JSON.parse at a place in a script, and says where it stopped.
func (r *Reader) literal(code string, at int) (value any, end int, err error) {
	p := parser{text: code, at: at, script: true, treeBytes: r.treeBytes, maxTreeBytes: maxWholeTreeBytes}
	if p.take(parseCall) {
		value, err = r.ParseJSON(scalarText(p.value()))
		return value, p.at, err
	}
	if value = p.value(); errors.Is(p.err, ErrTooLarge) {
		// Only JSON can stay text, and a script's large literals usually are JSON.
		p = parser{text: code, at: at, lazy: true, treeBytes: r.treeBytes, maxTreeBytes: maxTreeBytes}
		if value = p.value(); p.err != nil {
			return nil, p.at, ErrTooLarge
		}
	}
	r.treeBytes = p.treeBytes
	return value, p.at, p.err
}

// eachArgument visits the literal that follows each occurrence of call in a page's scripts.
func eachArgument(page *goquery.Selection, call string, visit func(argument any)) {
	for code := range inlineScripts(page) {
		for _, rest, found := strings.Cut(code, call); found; _, rest, found = strings.Cut(rest, call) {
			p := parser{text: rest, script: true, maxTreeBytes: maxTreeBytes}
			visit(p.value())
			rest = rest[p.at:]
		}
	}
}
