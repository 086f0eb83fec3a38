package purse

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const payEvery = 5 * time.Minute

// A backgroundPayer pays fees in the runs' stead, while it is running.
type backgroundPayer struct {
	wake    chan struct{}
	running atomic.Bool
	// stuck is set if funds or caps stopped its last round. Runs then pay first, or do not start.
	stuck atomic.Pointer[error]
}

func (c *backgroundPayer) nudge() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// PayInBackground lets a run only record its fee, until stop is called. What is unpaid then stays owed.
func (f *Fees) PayInBackground(ctx context.Context, report func(error)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	f.background.running.Store(true)
	var done sync.WaitGroup
	done.Go(func() {
		defer f.background.running.Store(false)
		defer f.background.stuck.Store(nil)
		for ctx.Err() == nil {
			_, err := f.payOwed(ctx, f.markets.IsDown, patientFeeTimeout)
			if cannotAfford(err) {
				f.background.stuck.Store(&err)
			} else {
				f.background.stuck.Store(nil)
			}
			if err != nil && ctx.Err() == nil {
				report(err)
			}
			select {
			case <-ctx.Done():
			case <-f.background.wake:
			case <-time.After(payEvery):
			}
		}
	})
	return func() {
		cancel()
		done.Wait()
	}
}
