// Package trust keeps each skill's state and reliability true to its site. Only the market's
// own checks and the operator change a state, and nothing that it publishes names a path or field.
//
// Its transactions lock one skill's row, then contributors, and never a balance.
package trust

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// A Checker decides whether a listed skill still works. It returns soon after ctx ends.
type Checker interface {
	Check(ctx context.Context, s *skill.Skill, probes []map[string]string) verify.Verdict
}

// A Service checks, moderates and takes feedback. Only Sweep needs Checker and Logger.
type Service struct {
	DB      *pgxpool.Pool
	Policy  policy.Source
	Checker Checker
	Now     func() time.Time
	Logger  *slog.Logger

	cutOff    cutOff
	rejudging rejudging
}

// An edit is a skill whose row is locked.
type edit struct {
	health
	tx     pgx.Tx
	id     string
	policy policy.Policy
	now    time.Time
}

// edit lets change alter a skill's health, and commits it with the reliability, price and refunds that follow.
func (s *Service) edit(ctx context.Context, id string, change func(*edit) error) error {
	current, err := s.Policy.Current(ctx)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		e := &edit{tx: tx, id: id, policy: current}
		if err := e.lock(ctx); err != nil {
			return err
		}
		e.now = s.Now()
		if err := change(e); err != nil {
			return err
		}
		return e.save(ctx)
	})
}

func (e *edit) lock(ctx context.Context) error {
	if !skill.ValidID(e.id) {
		return unknownSkill(e.id)
	}
	err := e.tx.QueryRow(ctx, `
		SELECT version, runnable, writes, state, reason, moderated, measured, passes, failures, failing, drift, verified_at, due_at
		FROM skills WHERE id = $1 FOR NO KEY UPDATE`, e.id).
		Scan(&e.version, &e.runnable, &e.writes, &e.state, &e.reason, &e.moderated, &e.measured, &e.passes, &e.failures, &e.failing, &e.drift, &e.verifiedAt, &e.dueAt)
	if errors.Is(err, pgx.ErrNoRows) {
		return unknownSkill(e.id)
	}
	if err != nil {
		return fmt.Errorf("read the health of %s: %w", e.id, err)
	}
	return nil
}

func (e *edit) save(ctx context.Context) error {
	heard, err := e.opinion(ctx)
	if err != nil {
		return err
	}
	if _, err := e.tx.Exec(ctx, `
		UPDATE skills SET (state, reason, moderated, measured, reliability, passes, failures, failing, drift, verified_at, due_at, runnable, writes)
			= ($2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14) WHERE id = $1`,
		e.id, e.state, e.reason, e.moderated, e.measured, heard.blend(e.measured, e.policy.Trust),
		e.passes, e.failures, e.failing, e.drift, e.verifiedAt, e.dueAt, e.runnable, e.writes); err != nil {
		return fmt.Errorf("save the health of %s: %w", e.id, err)
	}
	if !e.state.ForSale() {
		if err := sales.OweRefunds(ctx, e.tx, e.id); err != nil {
			return err
		}
	}
	return catalog.Reprice(ctx, e.tx, e.id, e.policy, e.now)
}

func unknownSkill(id string) error { return fault.NotFound.Errorf("no skill %q is listed", id) }
