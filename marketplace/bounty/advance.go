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

// Advance does all that is due: it ends leases, refunds, pays after silence, counts verdicts, lists paid skills and returns stakes.
func (s *Scheduler) Advance(ctx context.Context) error {
	return errors.Join(s.store.advance(ctx, s.jobs, `state <> 'paid'`), s.store.eachDue(ctx, s.list, `state = 'paid'`), s.returnStakes(ctx))
}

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

// eachDue goes on past a bounty that fails. The condition's arguments start at $2.
func (s store) eachDue(ctx context.Context, act func(context.Context, string) error, condition string, args ...any) error {
	rows, _ := s.db.Query(ctx, `SELECT id FROM bounties WHERE due_at <= $1 AND `+condition+` ORDER BY due_at LIMIT 1000`, append([]any{s.now()}, args...)...)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return fmt.Errorf("find the bounties that are due: %w", err)
	}
	for _, id := range ids {
		err = errors.Join(err, act(ctx, id))
	}
	return err
}
