package reports

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/paging"
)

// A Queue counts the jobs of one of River's queues.
type Queue struct {
	Name                       string
	Waiting, Running, Retrying int
	// Failed counts the jobs that were given up in the last hour.
	Failed int
}

// Queues returns the counts of every queue, ordered by name.
func (o Operations) Queues(ctx context.Context) ([]Queue, error) {
	rows, _ := o.DB.Query(ctx, `
		SELECT name, count(id) FILTER (WHERE state IN ('available', 'scheduled')), count(id) FILTER (WHERE state = 'running'),
			count(id) FILTER (WHERE state = 'retryable'), count(id) FILTER (WHERE state = 'discarded')
		FROM unnest($1::text[]) name LEFT JOIN river_job ON queue = name AND (
			state IN ('available', 'scheduled', 'running', 'retryable')
			OR state = 'discarded' AND finalized_at > now() - interval '1 hour')
		GROUP BY name ORDER BY name`, o.QueueNames)
	queues, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Queue])
	if err != nil {
		return nil, fmt.Errorf("count the jobs: %w", err)
	}
	return queues, nil
}

// A FailedJob is a job that will be tried again, or was given up.
type FailedJob struct {
	ID int64
	// Name is a periodic job's name, or else the job's kind.
	Name, Queue, State string
	Attempts           int
	Error              string
	At                 time.Time
}

// FailedJobs returns a page of the jobs whose id is below before, newest first. Zero asks for the first page.
func (o Operations) FailedJobs(ctx context.Context, before int64) (paging.Page[FailedJob], error) {
	rows, _ := o.DB.Query(ctx, `
		SELECT id, coalesce(args ->> 'name', kind), queue, state::text, attempt,
			coalesce(left(errors[cardinality(errors)] ->> 'error', 500), ''), coalesce(attempted_at, created_at)
		FROM river_job WHERE state IN ('retryable', 'discarded') AND ($1::bigint = 0 OR id < $1)
		ORDER BY id + 0 DESC LIMIT $2`, before, paging.Limit)
	failed, err := pgx.CollectRows(rows, pgx.RowToStructByPos[FailedJob])
	if err != nil {
		return paging.Page[FailedJob]{}, fmt.Errorf("list failed jobs: %w", err)
	}
	return paging.Of(failed, func(last FailedJob) string { return strconv.FormatInt(last.ID, 10) }), nil
}
