package bounties

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

const (
	// atOnce is how many bounties are under way.
	atOnce = 150
	poll   = 700 * time.Millisecond
	// patience is the longest that the market may take to close a bounty, or to return the stakes.
	patience = 4 * time.Minute
)

func (w *world) random(stream int) *rand.Rand { return rand.New(rand.NewPCG(w.seed, uint64(stream))) }

// play returns once every bounty has closed, or been given up on, and the stakes are back.
func (w *world) play(ctx context.Context) error {
	w.market.Database.SetFaults(rig.DatabaseFaults{Seed: w.seed, LostCommit: 0.005, LostCommitAnswer: 0.005})
	trading, stop := context.WithCancel(ctx)
	var others sync.WaitGroup
	defer others.Wait()
	defer stop()
	for i, worker := range w.workers {
		others.Go(func() { w.work(trading, worker, w.random(100+i), habitOf(i), "") })
	}
	for i, own := range w.colluders[1:] {
		others.Go(func() { w.work(trading, own, w.random(200+i), diligent, w.sites[sites-1-i].Listener.Addr().String()) })
	}
	for i, validator := range w.validators {
		others.Go(func() { w.validate(trading, validator, i) })
	}
	others.Go(func() { w.administer(trading) })
	var crashed error
	others.Go(func() { crashed = w.crash(ctx, trading) })

	var telling errgroup.Group
	telling.SetLimit(atOnce)
	for _, s := range w.plan() {
		telling.Go(func() error { return w.follow(ctx, s) })
	}
	err := telling.Wait()
	stop()
	others.Wait()
	w.market.Database.SetFaults(rig.DatabaseFaults{})
	if err = errors.Join(err, crashed); err != nil {
		return err
	}
	return w.returnStakes(ctx)
}

// crash kills each replica in turn until trading ends, and leaves both running.
func (w *world) crash(ctx, trading context.Context) (err error) {
	random := w.random(0)
	for turn := 0; pause.For(trading, time.Duration(5+random.IntN(15))*time.Second) == nil; turn++ {
		replica := w.market.Replicas[turn%len(w.market.Replicas)]
		if !replica.Running() {
			return errors.New("a replica ended by itself")
		}
		replica.Kill()
		w.count(crashes)
		// A replica can fail to start because of an injected database fault, so it gets several tries.
		for range 10 {
			if err = replica.Start(ctx); err == nil {
				break
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *world) returnStakes(ctx context.Context) error {
	if err := w.slashLiar(ctx); err != nil {
		return err
	}
	waiting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	for _, validator := range w.validators {
		_, _ = persist(waiting, func() (api.Validator, error) { return validator.AsValidator().Unstake(waiting) }) // The liar has no stake left.
	}
	for _, validator := range w.validators {
		for {
			own, err := persist(waiting, func() (api.Validator, error) { return validator.AsValidator().Validator(waiting) })
			if err != nil {
				return fmt.Errorf("wait for the stakes: %w", err)
			}
			if own.Stake == 0 || pause.For(waiting, poll) != nil {
				break
			}
		}
	}
	return nil
}
