package trust

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// Expire makes the changes that only the passing of time causes: a skill with no recent pass becomes unverified, and
// old feedback is deleted. It also covers the skills that the sweep has not got round to.
func (s *Service) Expire(ctx context.Context) error {
	current, err := s.Policy.Current(ctx)
	if err != nil {
		return err
	}
	lastPass, lastFeedback := s.Now().Add(-current.Trust.StaleAfter()), s.Now().Add(-current.Trust.FeedbackLasts())
	return errors.Join(
		s.editEach(ctx, `
			SELECT id FROM skills WHERE state = 'active' AND NOT moderated AND verified_at < $1
			ORDER BY verified_at LIMIT 1`, lastPass,
			func(e *edit) error {
				e.Reassess(current.Trust, e.now)
				return nil
			}),
		s.editEach(ctx, `SELECT skill FROM feedback WHERE given_at < $1 ORDER BY given_at LIMIT 1`, lastFeedback,
			func(e *edit) error {
				_, err := e.tx.Exec(ctx, `DELETE FROM feedback WHERE skill = $1 AND given_at < $2`, e.ID, lastFeedback)
				return err
			}),
	)
}

// editEach applies change to the skill that query finds, again and again until it finds none. change must make the
// skill stop matching.
func (s *Service) editEach(ctx context.Context, query string, before time.Time, change func(*edit) error) error {
	for {
		var id string
		err := s.DB.QueryRow(ctx, query, before).Scan(&id)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		if err == nil {
			err = s.edit(ctx, id, change)
		}
		if err != nil {
			return fmt.Errorf("expire skills: %w", err)
		}
	}
}
