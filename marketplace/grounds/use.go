package grounds

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify/ground"
)

// MaxDailyWrites is how many writes a ground gets in a UTC day from reviews, and how many more from checks.
const MaxDailyWrites = 1000

const (
	// takesLogins is SQL for whether a row of grounds is for more than guests.
	takesLogins = `door->>'kind' <> '` + ground.None + `'`
	// withLogins is SQL for the ground at the origin $1, unless it is for guests alone.
	withLogins = `FROM grounds WHERE origin = $1 AND ` + takesLogins
)

// HasLogins reports whether an origin is a ground on which the market can sign in and write.
func HasLogins(ctx context.Context, db ledger.Querier, origin string) (has bool, err error) {
	err = db.QueryRow(ctx, `SELECT EXISTS (SELECT `+withLogins+`)`, api.CanonicalOrigin(origin)).Scan(&has)
	return has, err
}

// Open implements verify.Grounds. A ground whose logins no key opens is as good as none, and is logged.
func (s *Service) Open(ctx context.Context, origin string) (*ground.Ground, error) {
	g := &ground.Ground{Origin: api.CanonicalOrigin(origin)}
	var sealed []byte
	err := s.DB.QueryRow(ctx, `SELECT door, logins `+withLogins, g.Origin).Scan(&g.Door, &sealed)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the ground %s: %w", g.Origin, err)
	}
	outdated, err := s.Keys.open(g, sealed)
	if err != nil {
		s.Logger.ErrorContext(ctx, "a proving ground cannot be used", "origin", g.Origin, "error", err)
		return nil, nil
	}
	if outdated {
		_, err = s.DB.Exec(ctx, `UPDATE grounds SET logins = $3 WHERE origin = $1 AND logins = $2`, g.Origin, sealed, s.Keys.seal(g))
	}
	return g, err
}

// Reseal moves every ground's logins to the first key, after which the others can go.
func (s *Service) Reseal(ctx context.Context) error {
	if len(s.Keys) < 2 {
		return nil
	}
	all, err := s.All(ctx)
	for _, g := range all.Grounds {
		_, failure := s.Open(ctx, g.Origin)
		err = errors.Join(err, failure)
	}
	return err
}

// Spend implements verify.Grounds.
func (s *Service) Spend(ctx context.Context, origin string, writes int, forReview bool) (bool, error) {
	review, check := 0, writes
	if forReview {
		review, check = writes, 0
	}
	tag, err := s.DB.Exec(ctx, `
		UPDATE grounds SET writes_on = $2,
			review_writes = CASE WHEN writes_on = $2 THEN review_writes ELSE 0 END + $3,
			check_writes = CASE WHEN writes_on = $2 THEN check_writes ELSE 0 END + $4
		WHERE origin = $1 AND (writes_on IS DISTINCT FROM $2 OR review_writes + $3 <= $5 AND check_writes + $4 <= $5)`,
		origin, s.today(), review, check, MaxDailyWrites)
	if err != nil {
		return false, fmt.Errorf("count the writes to %s: %w", origin, err)
	}
	return tag.RowsAffected() == 1, nil
}

// NoteLogins implements verify.Grounds.
func (s *Service) NoteLogins(ctx context.Context, origin string, work bool, after string) error {
	if work {
		_, err := s.DB.Exec(ctx, `
			UPDATE grounds SET locked_out_at = NULL, locked_out_after = '' WHERE origin = $1 AND locked_out_at IS NOT NULL`, origin)
		return err
	}
	s.Logger.WarnContext(ctx, "a proving ground refuses its logins", "origin", origin, "after_skill", after)
	_, err := s.DB.Exec(ctx, `
		UPDATE grounds SET locked_out_at = coalesce(locked_out_at, $2), locked_out_after = coalesce(nullif(locked_out_after, ''), $3)
		WHERE origin = $1`, origin, s.Now(), after)
	return err
}

// Skill implements verify.Grounds.
func (s *Service) Skill(ctx context.Context, id string) (*skill.Skill, error) {
	var source []byte
	err := s.DB.QueryRow(ctx, `
		SELECT source FROM skills JOIN versions ON (skill, number) = (id, version)
		WHERE id = $1 AND skills.runnable AND state NOT IN ('taken_down', 'withdrawn')`, id).Scan(&source)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", id, err)
	}
	return skill.Parse(source)
}
