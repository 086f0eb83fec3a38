package agent

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const collectEvery = 5 * time.Minute

// A collector pays fees in the runs' stead, while it is running.
type collector struct {
	wake    chan struct{}
	running atomic.Bool
	// stuck is set if funds or caps stopped its last round. Runs then pay first, or do not start.
	stuck atomic.Pointer[error]
}

func (c *collector) nudge() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// payFeesInBackground lets a run only record its fee, until stop is called. What is unpaid then stays owed.
func (a *Agent) payFeesInBackground(ctx context.Context, report func(error)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	a.collector.running.Store(true)
	var done sync.WaitGroup
	done.Go(func() {
		defer a.collector.running.Store(false)
		defer a.collector.stuck.Store(nil)
		for ctx.Err() == nil {
			_, err := a.payOwed(ctx, a.resting, patientFeeTimeout)
			if cannotAfford(err) {
				a.collector.stuck.Store(&err)
			} else {
				a.collector.stuck.Store(nil)
			}
			if err != nil && ctx.Err() == nil {
				report(err)
			}
			select {
			case <-ctx.Done():
			case <-a.collector.wake:
			case <-time.After(collectEvery):
			}
		}
	})
	return func() {
		cancel()
		done.Wait()
	}
}
