package capture

import (
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

const (
	// A plain value has no bracket, colon or escape, so it holds no code even for a function that would run it.
	plainValue  = `(?:'[\w $./#-]*'|"[\w $./#-]*"|-?\d+|true|false|null|this)`
	plainValues = `\s*(?:` + plainValue + `\s*(?:,\s*` + plainValue + `\s*)*)?`
	plainCall   = `([\w$]+)\((?:` + plainValues + `|new WebForm_PostBackOptions\(` + plainValues + `\))\)`
	formSubmit  = `document(?:\.\w+|\[` + plainValue + `\]|\.getElementById\(` + plainValue + `\))+\.submit\(\)`
)

var plainScriptLink = lazyregexp.New(
	`^\s*(?:void\s*0|history\.back\(\)|` + plainCall + `|` + formSubmit + `)?\s*;?\s*(?:void\(0\);?)?$`)

// callsOnlyThePage reports whether a javascript: link does no more than a button's handler would. Many sites show an
// address that a user typed as a link, so clicking any such link would let a model run a script of its own.
func callsOnlyThePage(href string) bool {
	script, err := url.PathUnescape(strings.TrimPrefix(href, "javascript:"))
	match := plainScriptLink().FindStringSubmatch(script)
	runsText := []string{"eval", "setTimeout", "setInterval", "Function", "import", "Worker"}
	return err == nil && match != nil && !slices.Contains(runsText, match[1])
}
