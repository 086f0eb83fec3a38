// Package trust checks listed skills against their sites, takes buyers' feedback, and carries out admins' orders. It
// reports each of these to package listing, which decides the state that follows. Feedback never changes a state.
// Nothing that trust shows in public names a skill's paths or fields, since those are what an install sells.
//
// Its transactions lock one skill's row, then rows of contributors, and never a balance.
package trust

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/listing"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// A Checker decides whether a listed skill still works. It returns soon after ctx ends.
type Checker interface {
	Check(ctx context.Context, s *skill.Skill, probes []map[string]string) verify.Verdict
	// CheckAway is Check on another installation than the skill's own.
	CheckAway(ctx context.Context, s *skill.Skill, probes []map[string]string) verify.Verdict
}

// A Service checks, moderates and takes feedback. Only Sweep needs Checker, Installations and Logger.
type Service struct {
	DB            *pgxpool.Pool
	Policy        policy.Source
	Checker       Checker
	Installations Installations
	Now           func() time.Time
	Logger        *slog.Logger

	outage    outageDetector
	rejudging rejudging
}

// An edit is a change to a skill whose row is locked.
type edit struct {
	*listing.Row
	tx     pgx.Tx
	policy policy.Policy
	now    time.Time
}

// edit locks a skill and lets change alter its health. It commits the result together with the reliability, the refunds
// and the price that follow from it.
func (s *Service) edit(ctx context.Context, id string, change func(*edit) error) error {
	current, err := s.Policy.Current(ctx)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		row, err := listing.Lock(ctx, tx, id)
		if err != nil {
			return err
		}
		e := &edit{Row: row, tx: tx, policy: current, now: s.Now()}
		if err := change(e); err != nil {
			return err
		}
		return e.finish(ctx)
	})
}

func (e *edit) finish(ctx context.Context) error {
	buyers, err := e.opinion(ctx)
	if err != nil {
		return err
	}
	e.Reliability = buyers.blend(e.Measured, e.policy.Trust)
	if err := e.Save(ctx); err != nil {
		return err
	}
	if !e.State().ForSale() {
		if err := sales.OweRefunds(ctx, e.tx, e.ID); err != nil {
			return err
		}
	}
	return listing.Reprice(ctx, e.tx, e.ID, e.policy, e.now)
}
