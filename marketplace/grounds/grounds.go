// Package grounds keeps the origins that their proven owners have offered for tests. It is the only writer of the table
// grounds, apart from the trigger that ends a ground with its claim. Logins come in sealed, and go out only to package
// verify.
package grounds

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/verify"
)

// A Service takes owners' offers and admins' vouches, and is the market's verify.Grounds.
// Listing and vouching need only DB and Now.
type Service struct {
	DB   *pgxpool.Pool
	Keys Keys
	// Prober makes the market's own requests to a ground that is offered.
	Prober *verify.Prober
	Now    func() time.Time
	Logger *slog.Logger
}

const (
	// Vouched is SQL for the origins of the grounds that an admin vouches for.
	Vouched = `SELECT origin FROM grounds WHERE vouched`
	// VouchedWithLogins is SQL for those of them on which the market can sign in. Any that has locked it out comes last.
	VouchedWithLogins = Vouched + ` AND ` + takesLogins + ` ORDER BY locked_out_at IS NOT NULL, origin`
	// SkillGround is SQL on a row of skills, for its api.ListedGround or null. A skill that signs in or writes can have
	// passed nowhere but on a ground, so it still says where once that ground has ended.
	SkillGround = `CASE WHEN skills.runnable AND skills.verified_at IS NOT NULL THEN coalesce(
		(SELECT json_build_object('origin', g.origin, 'vouched', g.vouched,
				'password_only', (skills.writes OR skills.needs_login) AND g.door @> '{"password_only": true}')
			FROM grounds g WHERE g.origin = skills.origin AND g.offered_at <= skills.verified_at),
		CASE WHEN skills.writes OR skills.needs_login THEN json_build_object('origin', skills.origin, 'vouched', false) END) END`
)

// All lists every ground, for an admin.
func (s *Service) All(ctx context.Context) (api.Grounds, error) { return s.list(ctx, "", "") }

// list returns the grounds of a wallet and an origin, either of which may be empty for any.
func (s *Service) list(ctx context.Context, wallet, origin string) (api.Grounds, error) {
	rows, _ := s.DB.Query(ctx, `
		SELECT origin, wallet, sign_in, offered_at, vouched, locked_out_at, locked_out_after,
			CASE WHEN writes_on = $3 THEN review_writes + check_writes ELSE 0 END
		FROM grounds WHERE $1 IN ('', wallet) AND $2 IN ('', origin) ORDER BY origin`, wallet, origin, s.today())
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[api.Ground])
	if err != nil {
		return api.Grounds{}, fmt.Errorf("read the proving grounds: %w", err)
	}
	return api.Grounds{Grounds: found}, nil
}

func (s *Service) today() string { return s.Now().UTC().Format(time.DateOnly) }

func notFound(origin string) error { return fault.NotFound.Errorf("%s is no proving ground", origin) }

// Vouch makes the skills that pass on a ground ones that may be bought unasked.
func (s *Service) Vouch(ctx context.Context, origin string, by adminlog.By) error {
	return s.setVouched(ctx, origin, true, "vouch_ground", by)
}

// Unvouch takes a vouch back.
func (s *Service) Unvouch(ctx context.Context, origin string, by adminlog.By) error {
	return s.setVouched(ctx, origin, false, "unvouch_ground", by)
}

func (s *Service) setVouched(ctx context.Context, address string, vouched bool, action string, by adminlog.By) error {
	origin, err := sites.ParseOrigin(address)
	if err != nil {
		return err
	}
	return by.Act(ctx, s.DB, s.Now(), action, origin, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `UPDATE grounds SET vouched = $2 WHERE origin = $1`, origin, vouched)
		if err == nil && tag.RowsAffected() == 0 {
			return notFound(origin)
		}
		return err
	})
}
