package bounty

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// maxSiteMisses is how many leases in a row may fail on one site. The market makes a worker wait after several
// failures, so one site's impossible bounties must not use those up.
const maxSiteMisses = 2

// An Observer hears what a Batch does.
type Observer interface {
	Started(b api.Bounty)
	Delivered(lease api.Lease)
	// Left is called for a bounty of the board that was tried in vain.
	Left(b api.Bounty, why error)
}

// A NotPassedError means that the market did not pass a delivery.
type NotPassedError struct{ Lease api.Lease }

func (e *NotPassedError) Error() string {
	if e.Lease.Reason != "" {
		return "The delivery did not pass: " + e.Lease.Reason
	}
	return fmt.Sprintf("The lease is %s.", e.Lease.State)
}

// A Batch is a stretch of unattended work. It remembers what has failed, so that it does not try that again.
type Batch struct {
	// Delivered holds the ids of the bounties whose deliveries passed.
	Delivered []string
	// Left says, by id, why each other bounty that was tried is left to other workers.
	Left map[string]error

	worker   *Worker
	market   api.Client
	observer Observer
	// misses counts, by site, the leases in a row that came to nothing.
	misses map[string]int
}

// NewBatch starts a batch at a market.
func (w *Worker) NewBatch(market api.Client, observer Observer) *Batch {
	return &Batch{
		Delivered: []string{}, Left: map[string]error{},
		worker: w, market: market, observer: observer, misses: map[string]int{},
	}
}

// WorkBoard tries the open bounties that offer at least minFee, the best paid of each page first. If site is
// set, it keeps to that site. It stops early if the market tells the worker to wait.
func (batch *Batch) WorkBoard(ctx context.Context, site string, minFee usdc.Amount) error {
	for q := (api.BountyQuery{State: api.BountyOpen, Site: site}); ; {
		page, err := batch.market.Bounties(ctx, q)
		if err != nil {
			return err
		}
		slices.SortStableFunc(page.Bounties, func(a, b api.Bounty) int { return cmp.Compare(b.Fee, a.Fee) })
		for _, b := range page.Bounties {
			givenUp := batch.Left[b.ID] != nil || batch.misses[b.Site] >= maxSiteMisses
			if b.Fee < minFee || b.SiteLeased || givenUp {
				continue
			}
			err := batch.Work(ctx, b)
			if api.IsRateLimited(err) || ctx.Err() != nil {
				return err
			} else if err != nil {
				batch.observer.Left(b, err)
			}
		}
		if q.Cursor = page.Next; q.Cursor == "" {
			return nil
		}
	}
}

// Work tries one bounty.
func (batch *Batch) Work(ctx context.Context, b api.Bounty) error {
	batch.observer.Started(b)
	lease, err := batch.worker.Work(ctx, batch.market, b)
	if err == nil && lease.State != api.LeasePassed {
		err = &NotPassedError{lease}
	}
	_, answered := errors.AsType[*api.Problem](err)
	switch {
	case err == nil:
		batch.Delivered, batch.misses[b.Site] = append(batch.Delivered, b.ID), 0
		batch.observer.Delivered(lease)
	case lease.State != "":
		batch.Left[b.ID] = err
		batch.misses[b.Site]++
	case answered && !api.IsForbidden(err):
	// The market would not lease it just now, so it is worth another try in the next round.
	default:
		batch.Left[b.ID] = err
	}
	return err
}
