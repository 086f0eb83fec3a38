// Package paging cuts lists into pages. A cursor names the last item of the page before.
package paging

import "github.com/wayfare-market/wayfare/marketplace/fault"

// ErrCursor is the refusal of a cursor that cannot be read.
var ErrCursor = fault.Invalid.Errorf("the cursor is not one that this market gave")

// Size is the length of a page. A query asks for Limit items, and the extra one shows that another page follows.
const (
	Size  = 50
	Limit = Size + 1
)

// A Page is part of a list. Next is the cursor of the following page, and empty on the last.
type Page[T any] struct {
	Items []T
	Next  string
}

// Of makes a page of up to Limit items.
func Of[T any](items []T, cursorOf func(last T) string) Page[T] {
	if len(items) <= Size {
		return Page[T]{Items: items}
	}
	return Page[T]{items[:Size], cursorOf(items[Size-1])}
}
