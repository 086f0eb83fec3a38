package faults

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/internal/pause"
)

const (
	// callers bounds the operations under way. One that is stuck gives up its place after stuckAfter.
	callers    = 32
	stuckAfter = 2 * time.Second
	// quietTimeout is how long a market without faults gets to finish something.
	quietTimeout = time.Minute
)

// perform runs the operations under chaos, ends the faults, and lets every buyer finish.
func (t *trade) perform(ctx context.Context, operations []*operation, c saboteur) error {
	var buyers sync.WaitGroup
	defer buyers.Wait()
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	endFaults, places := make(chan struct{}), make(chan struct{}, callers)
	disruptions := c.disruptions(len(operations))
	spacing := len(operations) / (len(disruptions) + 1)
	// Disruptions happen one at a time. If one is overdue, the next operations wait for it, so that every disruption
	// meets traffic.
	disrupter, disrupting := errgroup.WithContext(ctx)
	disrupter.SetLimit(1)
	for i, o := range operations {
		if disrupting.Err() != nil {
			break
		}
		if n := i / spacing; i%spacing == 0 && n >= 1 && n <= len(disruptions) {
			disrupter.Go(func() error { return disruptions[n-1](disrupting) })
		}
		places <- struct{}{}
		free := sync.OnceFunc(func() { <-places })
		time.AfterFunc(stuckAfter, free)
		buyers.Go(func() {
			o.retryUntilDone(ctx)
			free()
			if o.outcome == open && o.walksAway {
				select {
				case <-endFaults:
					o.retryUntilDone(ctx)
				case <-ctx.Done():
				}
			}
		})
	}
	if err := errors.Join(disrupter.Wait(), c.endFaults(ctx)); err != nil {
		return err
	}
	t.network.endFaults.Store(true)
	close(endFaults)
	defer time.AfterFunc(quietTimeout, giveUp).Stop()
	buyers.Wait()
	return nil
}

// retryUntilDone repeats the operation until the market has done it, or refused it for lack of funds.
func (o *operation) retryUntilDone(ctx context.Context) {
	ctx, o.leave = context.WithCancel(ctx)
	defer o.leave()
	if o.skill != "" {
		o.buyer.installing.Lock()
		defer o.buyer.installing.Unlock()
	}
	for {
		o.attempted = time.Now()
		switch o.lastErr = o.attempt(ctx); {
		case o.lastErr == nil:
			o.outcome, o.ended = succeeded, time.Now()
		case lacksFunds(o.lastErr):
			o.outcome = refusedForFunds
		case pause.For(ctx, 2*poll) == nil:
			continue
		}
		return
	}
}
