package solana

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// Providers limit calls by plan and do not say how in any common way, so both types here learn from refusals.

const (
	mostCallsAtOnce = 512
	// throttleRoom is divided among the calls that may run at once.
	throttleRoom = 1 << 20
	// keptAfterRefusal is the share of its calls at once that a throttle keeps after each refusal.
	keptAfterRefusal = 0.7
	// longestTurnWait is far shorter than any caller's deadline. In a queue with no such limit, every call would reach
	// the front just as its caller gave up, and with no answers the bound would never rise again.
	longestTurnWait = 2 * time.Second
)

// A throttle bounds how many calls run at once. As in TCP, each refusal cuts the bound by a share, and each round of
// answers raises it by one. A refused call keeps its turn while it waits, so a low bound also slows the rate of calls.
type throttle struct {
	room *semaphore.Weighted

	mu     sync.Mutex
	atOnce float64
}

func newThrottle() *throttle {
	return &throttle{room: semaphore.NewWeighted(throttleRoom), atOnce: mostCallsAtOnce}
}

// turn waits until a call may start, in the order of asking. After longestTurnWait the call starts without a turn, and
// the provider decides.
func (t *throttle) turn(ctx context.Context) (end func(), _ error) {
	t.mu.Lock()
	share := throttleRoom / int64(t.atOnce)
	t.mu.Unlock()
	waiting, cancel := context.WithTimeout(ctx, longestTurnWait)
	defer cancel()
	if t.room.Acquire(waiting, share) != nil {
		return func() {}, ctx.Err()
	}
	return func() { t.room.Release(share) }, nil
}

func (t *throttle) learn(refused bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if refused {
		t.atOnce = max(t.atOnce*keptAfterRefusal, 1)
	} else {
		t.atOnce = min(t.atOnce+1/t.atOnce, mostCallsAtOnce)
	}
}

// sizeMemory is how long a smaller size is kept. The plan may change, and the refusal may have had another cause.
const sizeMemory = 10 * time.Minute

// A sizeLimit is how many items the provider lets one call of a method ask for.
type sizeLimit struct{ learnt atomic.Pointer[learntSize] }

type learntSize struct {
	size int
	at   time.Time
}

// call calls ask with the wanted size, or the smaller one that it has learnt. While the provider refuses, it halves
// the size. A size is remembered only if it cured a refusal.
func (l *sizeLimit) call(wanted int, ask func(size int) error) error {
	size := wanted
	if learnt := l.learnt.Load(); learnt != nil && time.Since(learnt.at) < sizeMemory {
		size = min(size, learnt.size)
	}
	for halved := false; ; size, halved = size/2, true {
		err := ask(size)
		if err == nil && halved {
			l.learnt.Store(&learntSize{size, time.Now()})
		}
		if failure, ok := errors.AsType[*rpcError](err); !ok || failure.kind != refusal || size <= 1 {
			return err
		}
	}
}
