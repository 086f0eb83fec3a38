package trust

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/listing"
)

// A claim is the right to check one skill. It holds the lease on that skill's site.
type claim struct {
	site string
	// until is when the lease ends. It also identifies the lease, so a sweep can tell that another has taken the site
	// over.
	until time.Time
	skill listing.DueSkill
}

// queueSites adds each site that has a check due to the queue, ordered by the skill that has been due longest.
func (s *Service) queueSites(ctx context.Context) error {
	if _, err := s.DB.Exec(ctx, `
		INSERT INTO sweep_turns (site, waiting_since)
		SELECT site, min(due_at) FROM skills WHERE `+listing.Due+` AND site NOT IN (SELECT site FROM sweep_turns)
		GROUP BY site ORDER BY site ON CONFLICT DO NOTHING`, s.Now()); err != nil {
		return fmt.Errorf("queue the sites that are due: %w", err)
	}
	return nil
}

// claimNext leases the site that has waited longest, and claims its skill that has been due longest. It returns nil if
// no site is free. The queue has one row for each site, so a slow site's backlog does not make this slower.
func (s *Service) claimNext(ctx context.Context) (*claim, error) {
	for {
		var c claim
		now := s.Now()
		err := pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
			if err := tx.QueryRow(ctx, `
				UPDATE sweep_turns SET leased_until = $2 WHERE site = (
					SELECT site FROM sweep_turns WHERE leased_until IS NULL OR leased_until <= $1
					ORDER BY waiting_since LIMIT 1 FOR UPDATE SKIP LOCKED)
				RETURNING site, leased_until`, now, now.Add(lease)).Scan(&c.site, &c.until); err != nil {
				return err
			}
			return c.claimSkill(ctx, tx, now)
		})
		switch {
		case errors.Is(err, pgx.ErrNoRows):
			return nil, nil
		case err != nil:
			return nil, fmt.Errorf("claim a check: %w", err)
		case c.skill.ID != "":
			return &c, nil
		}
	}
}

// claimSkill fills in the claim's skill. If the site has no check due, it takes the site out of the queue instead.
func (c *claim) claimSkill(ctx context.Context, tx pgx.Tx, now time.Time) (err error) {
	c.skill, err = listing.ClaimDue(ctx, tx, c.site, now, c.until)
	if errors.Is(err, pgx.ErrNoRows) {
		_, err = tx.Exec(ctx, `DELETE FROM sweep_turns WHERE site = $1`, c.site)
	}
	return err
}

// endTurn ends the lease, and sends the site to the back of the queue. It reports whether the lease was still this
// claim's.
func (c *claim) endTurn(ctx context.Context, tx pgx.Tx, now time.Time) (bool, error) {
	tag, err := tx.Exec(ctx, `
		UPDATE sweep_turns SET leased_until = NULL, waiting_since = $3 WHERE site = $1 AND leased_until = $2`,
		c.site, c.until, now)
	if err != nil {
		return false, fmt.Errorf("end the turn of %s: %w", c.site, err)
	}
	return tag.RowsAffected() == 1, nil
}
