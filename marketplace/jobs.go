package marketplace

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/audit"
	"github.com/wayfare-market/wayfare/marketplace/bounty"
	"github.com/wayfare-market/wayfare/marketplace/listing"
	"github.com/wayfare-market/wayfare/marketplace/pace"
	"github.com/wayfare-market/wayfare/marketplace/review"
	"github.com/wayfare-market/wayfare/marketplace/sales"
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
		river.QueueDefault: {MaxWorkers: len(m.chores()) + 1}, review.Queue: {MaxWorkers: 8}, bounty.CheckQueue: {MaxWorkers: 16},
	}
}

func (m *Market) chores() []chore {
	return []chore{
		{resolvePayments, m.Tick, m.Checkout.Gate.Resolve},
		{"pay_out", m.Tick, func(ctx context.Context) error {
			return errors.Join(sales.Refund(ctx, m.DB), m.Sales.ReleaseEarnings(ctx), m.Payouts.RequestEarnings(ctx), m.Sender.Pay(ctx))
		}},
		{"advance_bounties", m.Tick, m.Bounties.Scheduler.Advance},
		{"checkpoint_ledger", time.Minute, func(ctx context.Context) error { return ledger.Checkpoint(ctx, m.DB) }},
		{"watch_fee_payer", 10 * m.Tick, func(ctx context.Context) error {
			warning, err := audit.FeePayerWarning(ctx, m.Chain, m.book.FeePayer)
			if warning != "" {
				m.Logger.WarnContext(ctx, warning)
			}
			return err
		}},
		{"embed_skills", min(time.Minute, 10*m.Tick), m.Search.EmbedMissing},
		{"reprice", m.Tick, m.Prices.RepriceDue},
		{"fill_result_fields", time.Hour, func(ctx context.Context) error { return listing.FillResultFields(ctx, m.DB) }},
		{"prune", time.Hour, m.Prune},
		{"sweep", min(time.Minute, 10*m.Tick), m.Trust.Sweep},
		{"recheck_proofs", min(time.Minute, 10*m.Tick), m.Sites.Recheck},
		{"expire_trust", min(time.Hour, 120*m.Tick), m.Trust.Expire},
		{"reconcile", min(time.Hour, 120*m.Tick), m.Reconciler.Reconcile},
		{"expire_purchases", min(time.Hour, 120*m.Tick), m.Checkout.Payments.CreditUncollected},
	}
}

// Prune bounds the tables that grow with traffic and are no part of the book or the catalogue.
func (m *Market) Prune(ctx context.Context) error {
	return errors.Join(m.Checkout.Prune(ctx), m.Submissions.Prune(ctx), m.Search.PruneMisses(ctx), m.Access.Prune(ctx), pace.Prune(ctx, m.DB))
}

type choreArgs struct {
	Name string `json:"name"`
}

func (choreArgs) Kind() string { return "chore" }

func (m *Market) newJobs() (*river.Client[pgx.Tx], error) {
	m.choreRuns = prometheus.NewCounterVec(prometheus.CounterOpts{Name: "wayfare_chore_runs_total", Help: "Periodic work that this replica ran."}, []string{"chore", "outcome"})
	byName := map[string]func(context.Context) error{}
	var schedule []*river.PeriodicJob
	for _, c := range m.chores() {
		// One that is slow takes one worker, and leaves the others to the rest.
		var running sync.Mutex
		passed, failed := m.choreRuns.WithLabelValues(c.name, "passed"), m.choreRuns.WithLabelValues(c.name, "failed")
		byName[c.name] = func(ctx context.Context) error {
			if !running.TryLock() {
				return nil
			}
			defer running.Unlock()
			err := c.run(ctx)
			if err == nil {
				passed.Inc()
			} else if ctx.Err() == nil || errors.Is(ctx.Err(), context.DeadlineExceeded) {
				failed.Inc()
				m.Logger.ErrorContext(ctx, "a chore failed", "chore", c.name, "error", err)
			}
			return err
		}
		schedule = append(schedule, river.NewPeriodicJob(river.PeriodicInterval(c.every), func() (river.JobArgs, *river.InsertOpts) {
			// The next tick is the retry.
			return choreArgs{c.name}, &river.InsertOpts{MaxAttempts: 1}
		}, &river.PeriodicJobOpts{RunOnStart: true}))
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(m.Reviewer.Review))
	river.AddWorker(workers, river.WorkFunc(m.Bounties.Checker.Check))
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[choreArgs]) error {
		run, ok := byName[job.Args.Name]
		if !ok {
			return fmt.Errorf("this version has no chore %q", job.Args.Name)
		}
		return run(ctx)
	}))
	return river.NewClient(riverpgxv5.New(m.DB), &river.Config{
		Logger:       m.Logger,
		Workers:      workers,
		PeriodicJobs: schedule,
		Queues:       m.queues(),
		// A chore leaves a row at each tick.
		CompletedJobRetentionPeriod: time.Hour,
		JobTimeout:                  5 * time.Minute,
		RescueStuckJobsAfter:        6 * time.Minute,
	})
}
