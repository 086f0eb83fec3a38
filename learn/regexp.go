package learn

import (
	"regexp"
	"sync"
)

// lazyRegexp compiles on first use. Compiling all of this package's would add a third to a warm `wayfare run`.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
