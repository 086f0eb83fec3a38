package ledger

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// slowBatch is how long a batch may keep the next one from starting. Below that, waiting is faster overall, because
	// it makes fewer and larger batches.
	slowBatch    = 20 * time.Millisecond
	maxInFlight  = 2
	maxYields    = 32
	maxBatch     = 256
	batchTimeout = 30 * time.Second
	// deadlockCode is the SQLSTATE of a transaction that may simply be tried again.
	deadlockCode    = "40P01"
	deadlockRetries = 3
)

// A Writer books the entries of concurrent callers in shared transactions, so
// that they share the wait for the disk and for a busy balance. It adds no
// delay: a batch is whatever queued while the last one committed.
type Writer struct {
	db *pgxpool.Pool
	// inFlight has a token for each batch under way.
	inFlight chan struct{}

	mu       sync.Mutex
	queue    []*write
	flushing bool
}

type write struct {
	entry Entry
	with  func(context.Context, pgx.Tx) error
	// added may be read once done has been received from.
	added bool
	done  chan error
}

// NewWriter returns a Writer on db. It holds nothing while idle and needs no closing.
func NewWriter(db *pgxpool.Pool) *Writer {
	return &Writer{db: db, inFlight: make(chan struct{}, maxInFlight)}
}

// Post books entry and returns once it is committed. added is false if the entry was in the book before.
//
// If with is not nil, its changes commit with the entry or not at all, and it
// is skipped when the entry is already in the book. It may run more than once,
// beside other callers' changes, so it must do nothing but quick work in tx.
//
// After an error of the connection or of ctx the entry may be booked or not:
// post it again under the same key.
func (w *Writer) Post(ctx context.Context, entry Entry, with func(context.Context, pgx.Tx) error) (added bool, err error) {
	if err := entry.Validate(); err != nil {
		return false, fmt.Errorf("post %s: %w", entry.Key, err)
	}
	queued := &write{entry: entry, with: with, done: make(chan error, 1)}
	w.mu.Lock()
	w.queue = append(w.queue, queued)
	if !w.flushing {
		w.flushing = true
		go w.flush(context.WithoutCancel(ctx))
	}
	w.mu.Unlock()

	select {
	case err := <-queued.done:
		return err == nil && queued.added, err
	case <-ctx.Done():
		return false, fmt.Errorf("post %s: %w", entry.Key, ctx.Err())
	}
}

// flush commits batches until the queue is empty, or one is slow and a new flusher has taken over.
func (w *Writer) flush(ctx context.Context) {
	for inCharge := true; inCharge; <-w.inFlight {
		w.inFlight <- struct{}{}
		batch := w.nextBatch()
		if inCharge = batch != nil; inCharge {
			takeover := time.AfterFunc(slowBatch, func() { w.flush(ctx) })
			limited, cancel := context.WithTimeout(ctx, batchTimeout)
			w.commit(limited, batch)
			cancel()
			inCharge = takeover.Stop()
			w.gather(len(batch))
		}
	}
}

// gather gives the callers that were just answered a chance to queue their next entries, so that these join the entries
// already waiting in one batch. It only yields the processor, and never sleeps.
func (w *Writer) gather(answered int) {
	for range min(answered-1, maxYields) {
		runtime.Gosched()
	}
}

// nextBatch takes writes with distinct keys from the queue. If the queue is empty it returns nil, and records that no
// flusher is running.
func (w *Writer) nextBatch() []*write {
	w.mu.Lock()
	defer w.mu.Unlock()
	var batch []*write
	keys := map[string]bool{}
	w.queue = slices.DeleteFunc(w.queue, func(queued *write) bool {
		if len(batch) == maxBatch || keys[queued.entry.Key] {
			return false
		}
		keys[queued.entry.Key] = true
		batch = append(batch, queued)
		return true
	})
	if batch == nil {
		w.flushing = false
	}
	return batch
}

// commit books a batch. If that fails it tries each half, and so on, so that a bad write fails only its own caller.
func (w *Writer) commit(ctx context.Context, batch []*write) {
	added, err := w.try(ctx, batch)
	if err != nil && len(batch) > 1 {
		w.commit(ctx, batch[:len(batch)/2])
		w.commit(ctx, batch[len(batch)/2:])
		return
	}
	for retry := 0; isDeadlock(err) && retry < deadlockRetries; retry++ {
		added, err = w.try(ctx, batch)
	}
	for _, queued := range batch {
		if queued.added = added[queued.entry.Key]; err == nil && !queued.added {
			queued.done <- requireSame(ctx, w.db, queued.entry)
		} else {
			queued.done <- err
		}
	}
}

func (w *Writer) try(ctx context.Context, batch []*write) (added map[string]bool, err error) {
	entries := make([]Entry, len(batch))
	for i, queued := range batch {
		entries[i] = queued.entry
	}
	if !slices.ContainsFunc(batch, func(queued *write) bool { return queued.with != nil }) {
		return insert(ctx, w.db, entries)
	}
	err = pgx.BeginFunc(ctx, w.db, func(tx pgx.Tx) error {
		if added, err = insert(ctx, tx, entries); err != nil {
			return err
		}
		for _, queued := range batch {
			if queued.with != nil && added[queued.entry.Key] {
				if err := queued.with(ctx, tx); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return added, err
}

func isDeadlock(err error) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == deadlockCode
}
