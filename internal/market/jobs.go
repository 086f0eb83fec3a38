package market

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/wayfare-market/wayfare/internal/market/audit"
	"github.com/wayfare-market/wayfare/internal/market/bounty"
	"github.com/wayfare-market/wayfare/internal/market/catalog"
	"github.com/wayfare-market/wayfare/internal/market/checkout"
	"github.com/wayfare-market/wayfare/ledger"
)

// A chore is periodic work. What is due lives in rows and every chore may
// overlap with itself, so a missed or doubled tick does no harm.
type chore struct {
	name  string
	every time.Duration
	run   func(context.Context) error
}

const resolvePayments = "resolve_payments"

// queues gives every chore a worker, so that a slow one holds up no other.
func (m *Market) queues() map[string]river.QueueConfig {
	return map[string]river.QueueConfig{
		river.QueueDefault: {MaxWorkers: len(m.chores()) + 1}, catalog.ReviewQueue: {MaxWorkers: 8}, bounty.CheckQueue: {MaxWorkers: 16},
	}
}

func (m *Market) chores() []chore {
	return []chore{
		{resolvePayments, m.Tick, m.Checkout.Gate.Resolve},
		{"pay_out", m.Tick, func(ctx context.Context) error {
			return errors.Join(checkout.Refund(ctx, m.DB), m.Checkout.ReleaseEarnings(ctx), m.Payouts.RequestEarnings(ctx), m.Payouts.Pay(ctx))
		}},
		{"advance_bounties", m.Tick, m.Bounties.Advance},
		{"checkpoint_ledger", time.Minute, func(ctx context.Context) error { return ledger.Checkpoint(ctx, m.DB) }},
		{"watch_fee_payer", 10 * m.Tick, func(ctx context.Context) error {
			warning, err := audit.FeePayerWarning(ctx, m.Chain, m.FeePayer.PublicKey())
			if warning != "" {
				m.Logger.WarnContext(ctx, warning)
			}
			return err
		}},
		{"embed_skills", min(time.Minute, 10*m.Tick), m.Search.EmbedMissing},
		{"reprice", m.Tick, m.Catalog.RepriceDue},
		{"prune_search_misses", time.Hour, m.Search.PruneMisses},
		{"prune_sessions", time.Hour, m.Access.Prune},
		{"sweep", min(time.Minute, 10*m.Tick), m.Trust.Sweep},
		{"recheck_proofs", min(time.Minute, 10*m.Tick), m.Sites.Recheck},
		{"expire_trust", min(time.Hour, 120*m.Tick), m.Trust.Expire},
		{"reconcile", min(time.Hour, 120*m.Tick), m.Payouts.Reconcile},
		{"expire_purchases", min(time.Hour, 120*m.Tick), func(ctx context.Context) error {
			return errors.Join(m.Checkout.Payments.CreditUncollected(ctx), m.Checkout.PruneAnswers(ctx))
		}},
	}
}

type choreArgs struct {
	Name string `json:"name"`
}

func (choreArgs) Kind() string { return "chore" }

func (m *Market) newJobs() (*river.Client[pgx.Tx], error) {
	byName := map[string]func(context.Context) error{}
	var schedule []*river.PeriodicJob
	for _, c := range m.chores() {
		// One that is slow takes one worker, and leaves the others to the rest.
		var running sync.Mutex
		byName[c.name] = func(ctx context.Context) error {
			if !running.TryLock() {
				return nil
			}
			defer running.Unlock()
			return c.run(ctx)
		}
		schedule = append(schedule, river.NewPeriodicJob(river.PeriodicInterval(c.every), func() (river.JobArgs, *river.InsertOpts) {
			// The next tick is the retry.
			return choreArgs{c.name}, &river.InsertOpts{MaxAttempts: 1}
		}, &river.PeriodicJobOpts{RunOnStart: true}))
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(m.Catalog.Review))
	river.AddWorker(workers, river.WorkFunc(m.Bounties.Check))
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[choreArgs]) error {
		run, ok := byName[job.Args.Name]
		if !ok {
			return fmt.Errorf("this version has no chore %q", job.Args.Name)
		}
		return run(ctx)
	}))
	return river.NewClient(riverpgxv5.New(m.DB), &river.Config{
		Logger:               m.Logger,
		Workers:              workers,
		PeriodicJobs:         schedule,
		Queues:               m.queues(),
		JobTimeout:           5 * time.Minute,
		RescueStuckJobsAfter: 6 * time.Minute,
	})
}
