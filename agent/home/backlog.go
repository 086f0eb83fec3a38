package home

import (
	"sync"
	"time"
)

// backlogDelay is how long a change may wait. It is how stale another process may find a statistic, and what a killed
// process may lose.
const backlogDelay = 250 * time.Millisecond

// A Backlog saves changes to statistics a moment after they are made, and several at once. Locking, reading and
// replacing their files can take longer than all the rest of a warm run.
//
// Whoever reads such a file must call Flush first. The zero value saves each change at once.
type Backlog struct {
	// saving makes a Flush wait for one that is under way. It is apart from mu so that Defer never waits for the disk.
	saving sync.Mutex

	mu      sync.Mutex
	holding bool
	// batches are in the order of their first changes.
	batches []keyedBatch
}

type keyedBatch struct {
	key string
	// The batch is a *batch[T], with T fixed by the key.
	batch interface{ flush() }
}

type batch[T any] struct {
	changes []func(*T)
	save    func(change func(*T))
}

func (b *batch[T]) flush() {
	b.save(func(value *T) {
		for _, change := range b.changes {
			change(value)
		}
	})
}

// Hold makes changes wait, for a program that outlives its runs. release saves them, and ends the waiting.
func (b *Backlog) Hold() (release func()) {
	b.setHolding(true)
	return func() {
		b.setHolding(false)
		b.Flush()
	}
}

func (b *Backlog) setHolding(holding bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.holding = holding
}

// Defer has save apply a change, now or soon. Changes with one key are applied in order by the first one's save, which
// must not call Flush.
func Defer[T any](b *Backlog, key string, change func(*T), save func(change func(*T))) {
	if !enqueue(b, key, change, save) {
		save(change)
	}
}

func enqueue[T any](b *Backlog, key string, change func(*T), save func(func(*T))) (held bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.holding {
		return false
	}
	for _, waiting := range b.batches {
		if same, ok := waiting.batch.(*batch[T]); ok && waiting.key == key {
			same.changes = append(same.changes, change)
			return true
		}
	}
	if len(b.batches) == 0 {
		time.AfterFunc(backlogDelay, b.Flush)
	}
	b.batches = append(b.batches, keyedBatch{key, &batch[T]{[]func(*T){change}, save}})
	return true
}

// Flush returns once every change so far is saved.
func (b *Backlog) Flush() {
	b.saving.Lock()
	defer b.saving.Unlock()
	b.mu.Lock()
	due := b.batches
	b.batches = nil
	b.mu.Unlock()
	for _, waiting := range due {
		waiting.batch.flush()
	}
}
