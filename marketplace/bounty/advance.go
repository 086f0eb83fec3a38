package bounty

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

// A Scheduler makes the changes that time alone brings about.
type Scheduler struct {
	store     store
	jobs      *river.Client[pgx.Tx]
	publisher Publisher
}

// Advance makes every change that has fallen due. It ends leases that ran out, refunds bounties past their deadline,
// acts on deliveries whose requester stayed silent, counts verdicts, publishes paid deliveries and returns stakes.
func (s *Scheduler) Advance(ctx context.Context) error {
	return errors.Join(
		s.store.advance(ctx, s.jobs, `state <> 'paid'`),
		s.store.eachDue(ctx, s.publish, `state = 'paid'`),
		s.returnStakes(ctx),
	)
}

// advance locks each due bounty that meets an SQL condition, which applies its timeout. It restarts a check whose job
// was lost.
func (s store) advance(ctx context.Context, jobs *river.Client[pgx.Tx], condition string, args ...any) error {
	return s.eachDue(ctx, func(ctx context.Context, id string) error {
		_, err := s.change(ctx, id, func(c *change) error {
			if c.State == api.BountyChecking && c.due() {
				return c.startCheck(ctx, jobs, "The check was cut short, and starts again.")
			}
			return nil
		})
		return err
	}, condition, args...)
}

// eachDue calls act for each due bounty that meets an SQL condition, whose arguments start at $2. An error for one
// bounty does not stop the others.
func (s store) eachDue(
	ctx context.Context, act func(context.Context, string) error, condition string, args ...any,
) error {
	rows, _ := s.db.Query(ctx, `SELECT id FROM bounties WHERE due_at <= $1 AND `+condition+` ORDER BY due_at LIMIT 1000`,
		append([]any{s.now()}, args...)...)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return fmt.Errorf("find the bounties that are due: %w", err)
	}
	for _, id := range ids {
		err = errors.Join(err, act(ctx, id))
	}
	return err
}
