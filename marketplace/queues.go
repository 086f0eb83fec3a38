package marketplace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/paging"
)

// A Queue counts the jobs of one of River's queues.
type Queue struct {
	Name                       string
	Waiting, Running, Retrying int
	// Failed counts the jobs that were given up in the last hour.
	Failed int
}

// Queues returns them all, by name.
func (m *Market) Queues(ctx context.Context) ([]Queue, error) {
	rows, _ := m.DB.Query(ctx, `
		SELECT name, count(id) FILTER (WHERE state IN ('available', 'scheduled')), count(id) FILTER (WHERE state = 'running'),
			count(id) FILTER (WHERE state = 'retryable'), count(id) FILTER (WHERE state = 'discarded')
		FROM unnest($1::text[]) name LEFT JOIN river_job ON queue = name AND (state IN ('available', 'scheduled', 'running', 'retryable')
			OR state = 'discarded' AND finalized_at > now() - interval '1 hour')
		GROUP BY name ORDER BY name`, slices.Collect(maps.Keys(m.queues())))
	queues, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Queue])
	if err != nil {
		return nil, fmt.Errorf("count the jobs: %w", err)
	}
	return queues, nil
}

// A FailedJob is one that will be tried again, or was given up.
type FailedJob struct {
	ID int64
	// Name is a chore's, or else the job's kind.
	Name, Queue, State string
	Attempts           int
	Error              string
	At                 time.Time
}

// FailedJobs returns a page, newest first.
func (m *Market) FailedJobs(ctx context.Context, before int64) (paging.Page[FailedJob], error) {
	rows, _ := m.DB.Query(ctx, `
		SELECT id, coalesce(args ->> 'name', kind), queue, state::text, attempt,
			coalesce(left(errors[cardinality(errors)] ->> 'error', 500), ''), coalesce(attempted_at, created_at)
		FROM river_job WHERE state IN ('retryable', 'discarded') AND ($1::bigint = 0 OR id < $1) ORDER BY id + 0 DESC LIMIT $2`, before, paging.Limit)
	jobs, err := pgx.CollectRows(rows, pgx.RowToStructByPos[FailedJob])
	if err != nil {
		return paging.Page[FailedJob]{}, fmt.Errorf("list failed jobs: %w", err)
	}
	return paging.Of(jobs, func(last FailedJob) string { return strconv.FormatInt(last.ID, 10) }), nil
}

// RetryJob runs a job again now. Every job may run twice.
func (m *Market) RetryJob(ctx context.Context, id int64, by adminlog.By) error {
	return by.Act(ctx, m.DB, m.Now(), "retry job", strconv.FormatInt(id, 10), func(tx pgx.Tx) error {
		_, err := m.jobs.JobRetryTx(ctx, tx, id)
		if errors.Is(err, rivertype.ErrNotFound) {
			return fault.NotFound.Errorf("there is no job %d", id)
		}
		return err
	})
}

// ResolvePayments asks the chain about the payments of unknown outcome, ahead of the next tick.
func (m *Market) ResolvePayments(ctx context.Context, actor string) error {
	return adminlog.By{Actor: actor, Reason: "Ahead of the next tick."}.Act(ctx, m.DB, m.Now(), "check", "payments", func(tx pgx.Tx) error {
		_, err := m.jobs.InsertTx(ctx, tx, choreArgs{resolvePayments}, &river.InsertOpts{MaxAttempts: 1})
		return err
	})
}
