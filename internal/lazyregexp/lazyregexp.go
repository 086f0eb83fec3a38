// Package lazyregexp compiles a regular expression when it is first used.
//
// A package-level regexp.MustCompile runs at every start of a program, though most commands need few of the patterns.
package lazyregexp

import (
	"regexp"
	"sync"
)

// New returns a function that gives the compiled expression. The function panics if expr is not valid.
func New(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
