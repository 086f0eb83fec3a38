package home

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// A journal stands for a file: it keeps its text after each save.
type journal struct {
	text  string
	saves chan string
}

func newJournal() *journal { return &journal{saves: make(chan string, 10)} }

func (j *journal) add(b *Backlog, key, text string) {
	Defer(b, key, func(s *string) { *s += text }, func(change func(*string)) {
		change(&j.text)
		j.saves <- j.text
	})
}

func TestChangesAreSavedAtOnceUnlessTheyAreHeld(t *testing.T) {
	var b Backlog
	j := newJournal()
	j.add(&b, "file", "a")
	require.Equal(t, "a", j.text)

	release := b.Hold()
	j.add(&b, "file", "b")
	release()
	require.Equal(t, "ab", j.text)
	j.add(&b, "file", "c")
	require.Equal(t, "abc", j.text)
}

func TestHeldChangesAreSavedTogetherAndInOrderAfterAMoment(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b Backlog
		defer b.Hold()()
		first, second, began := newJournal(), newJournal(), time.Now()
		first.add(&b, "first", "a")
		second.add(&b, "second", "x")
		first.add(&b, "first", "b")
		require.Equal(t, "ab", <-first.saves)
		require.Equal(t, "x", <-second.saves)
		require.Equal(t, backlogDelay, time.Since(began))

		first.add(&b, "first", "c")
		require.Equal(t, "abc", <-first.saves, "a later change starts the timer again")
	})
}
