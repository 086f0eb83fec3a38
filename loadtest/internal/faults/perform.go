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
	calm, places := make(chan struct{}), make(chan struct{}, callers)
	blows := c.blows(len(operations))
	spacing := len(operations) / (len(blows) + 1)
	// One blow falls at a time, and the next operations wait if one is overdue, so each meets traffic.
	striker, striking := errgroup.WithContext(ctx)
	striker.SetLimit(1)
	for i, o := range operations {
		if striking.Err() != nil {
			break
		}
		if n := i / spacing; i%spacing == 0 && n >= 1 && n <= len(blows) {
			striker.Go(func() error { return blows[n-1](striking) })
		}
		places <- struct{}{}
		free := sync.OnceFunc(func() { <-places })
		time.AfterFunc(stuckAfter, free)
		buyers.Go(func() {
			o.pursue(ctx)
			free()
			if o.outcome == open && o.walksAway {
				select {
				case <-calm:
					o.pursue(ctx)
				case <-ctx.Done():
				}
			}
		})
	}
	if err := errors.Join(striker.Wait(), c.calm(ctx)); err != nil {
		return err
	}
	t.network.calm.Store(true)
	close(calm)
	defer time.AfterFunc(quietTimeout, giveUp).Stop()
	buyers.Wait()
	return nil
}

// pursue repeats the operation until the market has done it or refused it for lack of funds.
func (o *operation) pursue(ctx context.Context) {
	ctx, o.leave = context.WithCancel(ctx)
	defer o.leave()
	if o.skill != "" {
		o.buyer.installing.Lock()
		defer o.buyer.installing.Unlock()
	}
	for {
		o.attempted = time.Now()
		switch o.trouble = o.attempt(ctx); {
		case o.trouble == nil:
			o.outcome, o.ended = succeeded, time.Now()
		case lacksFunds(o.trouble):
			o.outcome = refusedForFunds
		case pause.For(ctx, 2*poll) == nil:
			continue
		}
		return
	}
}
