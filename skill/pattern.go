package skill

import (
	"math"
	"regexp"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// A pattern is a regular expression with a limit on the length of the text. The length is checked
// separately, because a counted repeat such as {0,99} makes an expression far slower to compile.
type pattern struct {
	compiled func() *regexp.Regexp
	maxBytes int
}

const anyLength = math.MaxInt

func newPattern(expr string, maxBytes int) pattern { return pattern{lazyregexp.New(expr), maxBytes} }

func (p pattern) MatchString(text string) bool {
	return len(text) <= p.maxBytes && p.compiled().MatchString(text)
}
