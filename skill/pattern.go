package skill

import (
	"math"
	"regexp"
	"sync"
)

// A pattern is compiled on first use, since every command pays for what is done at start-up.
// Its length is checked apart: a counted repeat such as {0,99} takes far longer to compile.
type pattern struct {
	compiled func() *regexp.Regexp
	maxBytes int
}

const anyLength = math.MaxInt

func newPattern(expr string, maxBytes int) pattern {
	return pattern{sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) }), maxBytes}
}

func (p pattern) MatchString(text string) bool {
	return len(text) <= p.maxBytes && p.compiled().MatchString(text)
}
