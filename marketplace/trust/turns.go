package trust

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/sites"
)

// DueSkill is SQL for a row of skills that should be checked at the time in $1.
const DueSkill = `due_at <= $1 AND runnable AND state NOT IN ('taken_down', 'withdrawn') AND NOT ` + sites.SkillDelisted

// A claim is the right to check one skill, and with it the site's turn.
type claim struct {
	site string
	// until names the lease, so that a sweep can tell when it has lost it.
	until   time.Time
	skill   string
	version int
	source  []byte
	probes  []map[string]string
}

// queueSites gives each site with a check due its place in line, by its stalest skill.
func (s *Service) queueSites(ctx context.Context) error {
	if _, err := s.DB.Exec(ctx, `
		INSERT INTO sweep_turns (site, waiting_since)
		SELECT site, min(due_at) FROM skills WHERE `+DueSkill+` AND site NOT IN (SELECT site FROM sweep_turns)
		GROUP BY site ORDER BY site ON CONFLICT DO NOTHING`, s.Now()); err != nil {
		return fmt.Errorf("queue the sites that are due: %w", err)
	}
	return nil
}

// claimNext takes the stalest skill of the site that has waited longest. It returns
// nil if no site is free. Its cost does not grow with the backlog of a slow site.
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
			return c.takeSkill(ctx, tx, now)
		})
		switch {
		case errors.Is(err, pgx.ErrNoRows):
			return nil, nil
		case err != nil:
			return nil, fmt.Errorf("claim a check: %w", err)
		case c.skill != "":
			return &c, nil
		}
	}
}

// takeSkill fills in the claim or, if the site has nothing due, takes the site out of line. The skill
// falls due again when the lease ends, so one that cannot be recorded does not block its site.
func (c *claim) takeSkill(ctx context.Context, tx pgx.Tx, now time.Time) error {
	err := tx.QueryRow(ctx, `
		WITH taken AS (
			UPDATE skills SET due_at = $3 WHERE id = (
				SELECT id FROM skills WHERE site = $2 AND `+DueSkill+` ORDER BY due_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
			RETURNING id, version, probes)
		SELECT id, version, taken.probes, source FROM taken JOIN versions ON (skill, number) = (id, version)`, now, c.site, c.until).
		Scan(&c.skill, &c.version, &c.probes, &c.source)
	if errors.Is(err, pgx.ErrNoRows) {
		_, err = tx.Exec(ctx, `DELETE FROM sweep_turns WHERE site = $1`, c.site)
	}
	return err
}

// endTurn sends the site to the back of the line. It reports whether the lease was still this claim's.
func (c *claim) endTurn(ctx context.Context, tx pgx.Tx, now time.Time) (bool, error) {
	tag, err := tx.Exec(ctx, `UPDATE sweep_turns SET leased_until = NULL, waiting_since = $3 WHERE site = $1 AND leased_until = $2`, c.site, c.until, now)
	if err != nil {
		return false, fmt.Errorf("end the turn of %s: %w", c.site, err)
	}
	return tag.RowsAffected() == 1, nil
}
