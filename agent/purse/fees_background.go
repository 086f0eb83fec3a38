package purse

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const payEvery = 5 * time.Minute

// A backgroundPayer pays fees while a server is running, so that no run waits for a payment.
type backgroundPayer struct {
	wake    chan struct{}
	running atomic.Bool
	// stuck is set if the last round failed for lack of funds or on a cap. A run must then pay what is owed before it
	// starts.
	stuck atomic.Pointer[error]
}

func (c *backgroundPayer) nudge() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// PayInBackground pays fees in a goroutine until stop is called. Meanwhile a run only records its fee. Whatever is
// unpaid at the end stays owed.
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
