// Package jobs runs the market's background work on River, and lets an admin run a job again.
//
// Every job may run twice, and a periodic job may overlap with itself on another replica. The work that is due is
// kept in table rows and not in the schedule, so a missed or doubled tick does no harm.
package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"

	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
)

// A Periodic is a job that runs at a fixed interval, and once at start-up.
type Periodic struct {
	Name  string
	Every time.Duration
	Run   func(context.Context) error
}

// ResolvePayments is the name of the periodic job that asks the chain about payments of unknown outcome.
const ResolvePayments = "resolve_payments"

// Config says what a Runner runs.
type Config struct {
	DB       *pgxpool.Pool
	Periodic []Periodic
	// Workers run the other jobs, which use cases insert into Queues. The default queue is for the periodic jobs.
	Workers *river.Workers
	Queues  map[string]river.QueueConfig
	Now     func() time.Time
	Logger  *slog.Logger
}

// A Runner is one replica's client of the job queues. It runs no job before Start.
type Runner struct {
	db     *pgxpool.Pool
	now    func() time.Time
	logger *slog.Logger
	client *river.Client[pgx.Tx]
	queues []string
	runs   *prometheus.CounterVec
}

// periodicArgs is the stored form of a periodic job.
type periodicArgs struct {
	Name string `json:"name"`
}

// Kind is stored in river_job. Like the metric's name and the log's key, it calls a periodic job a chore.
func (periodicArgs) Kind() string { return "chore" }

// runOnce is for periodic jobs, whose retry is the next tick.
func runOnce() *river.InsertOpts { return &river.InsertOpts{MaxAttempts: 1} }

// New sets up a runner.
func New(config Config) (*Runner, error) {
	// Every periodic job has a worker of its own, so that a slow one holds up no other.
	queues := map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: len(config.Periodic) + 1}}
	maps.Copy(queues, config.Queues)
	r := &Runner{db: config.DB, now: config.Now, logger: config.Logger, queues: slices.Sorted(maps.Keys(queues))}
	r.runs = prometheus.NewCounterVec(
		prometheus.CounterOpts{Name: "wayfare_chore_runs_total", Help: "Periodic work that this replica ran."},
		[]string{"chore", "outcome"})

	byName := map[string]func(context.Context) error{}
	var schedule []*river.PeriodicJob
	for _, job := range config.Periodic {
		byName[job.Name] = r.supervised(job)
		next := func() (river.JobArgs, *river.InsertOpts) { return periodicArgs{job.Name}, runOnce() }
		schedule = append(schedule, river.NewPeriodicJob(river.PeriodicInterval(job.Every), next,
			&river.PeriodicJobOpts{RunOnStart: true}))
	}
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[periodicArgs]) error {
		run, ok := byName[job.Args.Name]
		if !ok {
			return fmt.Errorf("this version has no chore %q", job.Args.Name)
		}
		return run(ctx)
	}))
	var err error
	r.client, err = river.NewClient(riverpgxv5.New(config.DB), &river.Config{
		Logger:       config.Logger,
		Workers:      config.Workers,
		PeriodicJobs: schedule,
		Queues:       queues,
		// Periodic jobs leave a row at each tick, so finished jobs are not kept for long.
		CompletedJobRetentionPeriod: time.Hour,
		JobTimeout:                  5 * time.Minute,
		RescueStuckJobsAfter:        6 * time.Minute,
	})
	return r, err
}

// supervised counts and logs the outcomes of a periodic job. It skips a tick while this replica is still running the
// one before, so that a slow job takes up only one worker.
func (r *Runner) supervised(job Periodic) func(context.Context) error {
	var running sync.Mutex
	passed, failed := r.runs.WithLabelValues(job.Name, "passed"), r.runs.WithLabelValues(job.Name, "failed")
	return func(ctx context.Context) error {
		if !running.TryLock() {
			return nil
		}
		defer running.Unlock()
		err := job.Run(ctx)
		shuttingDown := errors.Is(ctx.Err(), context.Canceled)
		if err == nil {
			passed.Inc()
		} else if !shuttingDown {
			failed.Inc()
			r.logger.ErrorContext(ctx, "a chore failed", "chore", job.Name, "error", err)
		}
		return err
	}
}

// Start works the queues until Stop.
func (r *Runner) Start(ctx context.Context) error { return r.client.Start(context.WithoutCancel(ctx)) }

// Stop cancels the jobs under way, and waits for them until ctx ends.
func (r *Runner) Stop(ctx context.Context) error { return r.client.StopAndCancel(ctx) }

// QueueNames lists the queues that the runner works.
func (r *Runner) QueueNames() []string { return r.queues }

// Metrics counts the periodic jobs that this replica has run.
func (r *Runner) Metrics() prometheus.Collector { return r.runs }

// Retry runs a job again now.
func (r *Runner) Retry(ctx context.Context, id int64, by adminlog.By) error {
	return by.Act(ctx, r.db, r.now(), "retry job", strconv.FormatInt(id, 10), func(tx pgx.Tx) error {
		_, err := r.client.JobRetryTx(ctx, tx, id)
		if errors.Is(err, rivertype.ErrNotFound) {
			return fault.NotFound.Errorf("there is no job %d", id)
		}
		return err
	})
}

// ResolvePaymentsNow runs the ResolvePayments job ahead of its next tick.
func (r *Runner) ResolvePaymentsNow(ctx context.Context, actor string) error {
	by := adminlog.By{Actor: actor, Reason: "Ahead of the next tick."}
	return by.Act(ctx, r.db, r.now(), "check", "payments", func(tx pgx.Tx) error {
		_, err := r.client.InsertTx(ctx, tx, periodicArgs{ResolvePayments}, runOnce())
		return err
	})
}
