package bounty

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Reservations tells the review of a submission whether a bounty has a prior claim to its route.
type Reservations struct{ DB *pgxpool.Pool }

// publishAgain is how long to wait if the worker has hit the rate limit on publishing.
const publishAgain = 5 * time.Minute

// publish submits a paid delivery to the catalogue, in its worker's name. It may run twice, since the same request
// gives the same submission.
func (s *Scheduler) publish(ctx context.Context, id string) error {
	b, err := read(ctx, s.store.db, id, "")
	if err != nil {
		return err
	}
	worker, err := chain.ParseAddress(b.Worker)
	if err != nil {
		return err
	}
	submission, err := s.publisher.Publish(ctx, worker, b.delivery())
	refusal, refused := errors.AsType[*fault.Error](err)
	if err != nil && !refused {
		return fmt.Errorf("publish the delivery of bounty %s: %w", id, err)
	}
	_, err = s.store.change(ctx, id, func(c *change) error {
		switch {
		case !c.due():
			return nil
		case refused && refusal.Kind == fault.RateLimited:
			_, err := c.tx.Exec(ctx, `UPDATE bounties SET due_at = $2 WHERE id = $1`, id, c.after(publishAgain))
			return err
		case refused:
			return c.moveTo(ctx, c.State, nil, "The catalogue no longer takes the skill.")
		}
		if _, err := c.tx.Exec(ctx, `UPDATE bounties SET submission = $2 WHERE id = $1`, id, submission.ID); err != nil {
			return err
		}
		return c.moveTo(ctx, c.State, nil, "The skill was submitted to the catalogue, as the worker's.")
	})
	return err
}

// Reserved implements review.Reservations. The requester and the validators see a delivery before it is listed, so one
// of them could publish it first and earn as its author. A route is therefore reserved for the worker from its delivery
// until the bounty is refunded, or the worker's own submission has been reviewed.
func (r Reservations) Reserved(ctx context.Context, offered *skill.Skill, submission string) (reserved bool, _ error) {
	err := r.DB.QueryRow(ctx, `
		SELECT EXISTS (
			SELECT FROM bounties b, submissions offer
			WHERE offer.id = $3 AND b.site = $1 AND b.route = $2 AND b.worker <> offer.wallet
				AND b.delivered_at < offer.submitted_at
				AND NOT EXISTS (SELECT FROM bounties own WHERE own.submission = offer.id)
				AND (b.state IN ('delivered', 'disputed', 'referred') OR b.state = 'paid' AND (
					b.due_at IS NOT NULL OR EXISTS (SELECT FROM submissions WHERE id = b.submission AND state = 'pending'))))`,
		offered.Site, outcomeRoute(offered), submission).Scan(&reserved)
	if err != nil {
		return false, fmt.Errorf("look for a bounty's delivery: %w", err)
	}
	return reserved, nil
}
