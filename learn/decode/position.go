package decode

import (
	"slices"
)

// IsLaterHop reports whether the call at an index only followed a redirect.
func (t *Example) IsLaterHop(at int) bool {
	const longestGap = 20
	return slices.ContainsFunc(t.Calls[max(0, at-longestGap):at], func(c *Call) bool { return c.Doc == t.Calls[at].Doc })
}

// These bound the search among a call's neighbours, which keeps learning linear in the recording.
const (
	MaxLookBack = 30
	MaxExamined = 100
)

// Recent returns the calls just before this one. Looking no further back keeps learning linear.
func (t *Example) Recent(c *Call) []*Call { return t.Calls[max(0, c.Index-MaxLookBack):c.Index] }

// Following returns the calls just after this one.
func (t *Example) Following(c *Call) []*Call {
	later := t.Calls[c.Index+1:]
	return later[:min(len(later), MaxExamined)]
}
