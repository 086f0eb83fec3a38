package codec

import (
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

const inlineScripts = `script:not([src]):not([type$="json"])`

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
	found := namedValues{}
	for _, script := range s.Page.Find(inlineScripts).EachIter() {
		// The pieces of a stream are read by its own codec.
		if code := script.Text(); !strings.Contains(code, flightInPage) && !strings.Contains(code, turboInPage) {
			addLiterals(found, code)
		}
	}
	return found.object(), nil
}

func addLiterals(found namedValues, code string) {
	bytesLeft := maxRereading * len(code)
	for at := 0; at < len(code) && bytesLeft > 0; at++ {
		isParsed := strings.HasPrefix(code[at:], parseCall)
		if !isParsed && !opensContainer(code[at:]) {
			continue
		}
		p := parser{text: code, at: at, script: true}
		p.take(parseCall)
		value := p.value()
		bytesLeft -= p.at - at
		if isParsed {
			value, _ = ParseJSON(scalarText(value))
		}
		if !isContainer(value) {
			continue
		}
		if name := literalName().FindStringSubmatch(code[max(0, at-maxLeadBytes):at]); name != nil {
			found[name[1]] = append(found[name[1]], value)
			at = p.at - 1
		}
	}
}

// eachArgument visits the literal that follows each occurrence of call in a page's scripts.
func eachArgument(page *goquery.Selection, call string, visit func(argument any)) {
	for _, script := range page.Find(inlineScripts).EachIter() {
		for _, rest, found := strings.Cut(script.Text(), call); found; _, rest, found = strings.Cut(rest, call) {
			p := parser{text: rest, script: true}
			visit(p.value())
			rest = rest[p.at:]
		}
	}
}
