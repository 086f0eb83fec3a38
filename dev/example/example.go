// Package example lets runnable examples, which have no *testing.T, use the helpers that tests do.
package example

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"testing"
)

// A T has the methods of testing.TB that the helpers call. A failure panics.
type T struct {
	testing.TB
	cleanups []func()
}

// End runs the clean-ups.
func (t *T) End() {
	for _, cleanup := range slices.Backward(t.cleanups) {
		cleanup()
	}
}

// Cleanup implements testing.TB.
func (t *T) Cleanup(cleanup func()) { t.cleanups = append(t.cleanups, cleanup) }

// Context implements testing.TB.
func (*T) Context() context.Context { return context.Background() }

// Errorf implements testing.TB.
func (*T) Errorf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

// Helper implements testing.TB.
func (*T) Helper() {}

// Name implements testing.TB.
func (*T) Name() string { return "example" }

// Output implements testing.TB.
func (*T) Output() io.Writer { return os.Stderr }

// TempDir implements testing.TB.
func (t *T) TempDir() string {
	dir, err := os.MkdirTemp("", "wayfare-example")
	if err != nil {
		panic(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
