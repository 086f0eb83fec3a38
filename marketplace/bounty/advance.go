package bounty

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

// Advance does all that is due: it ends leases, refunds, pays after silence, counts verdicts, lists paid skills and returns stakes.
func (s *Service) Advance(ctx context.Context) error {
	return errors.Join(s.advance(ctx, `state <> 'paid'`), s.eachDue(ctx, s.list, `state = 'paid'`), s.returnStakes(ctx))
}

func (s *Service) advance(ctx context.Context, condition string, args ...any) error {
	return s.eachDue(ctx, func(ctx context.Context, id string) error {
		_, err := s.change(ctx, id, func(c *change) error {
			if c.State == api.BountyChecking && c.due() {
				return s.startCheck(ctx, c, "The check was cut short, and starts again.")
			}
			return nil
		})
		return err
	}, condition, args...)
}

// eachDue goes on past a bounty that fails. The condition's arguments start at $2.
func (s *Service) eachDue(ctx context.Context, act func(context.Context, string) error, condition string, args ...any) error {
	rows, _ := s.DB.Query(ctx, `SELECT id FROM bounties WHERE due_at <= $1 AND `+condition+` ORDER BY due_at LIMIT 1000`, append([]any{s.Now()}, args...)...)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return fmt.Errorf("find the bounties that are due: %w", err)
	}
	for _, id := range ids {
		err = errors.Join(err, act(ctx, id))
	}
	return err
}
