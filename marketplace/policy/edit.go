package policy

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/internal/keyvalue"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
)

// An Edit changes some settings together, and leaves the others as they are.
type Edit struct {
	Actor, Reason string
	// Base, if not zero, is the version that the editor saw. The edit is refused if another has followed.
	Base int
	Set  []keyvalue.Pair
}

// Edit makes the next version. If that would change nothing, it returns the version in force with no changes.
func (s *Store) Edit(ctx context.Context, e Edit) (r Revision, err error) {
	err = s.withLock(ctx, func(tx pgx.Tx, old Policy) error {
		if e.Base != 0 && e.Base != old.Version {
			return fault.Conflict.Errorf("this edit is of version %d, but the policy is at version %d: look at it again",
				e.Base, old.Version)
		}
		next := old
		if err := keyvalue.Set(&next, e.Set); err != nil {
			return fault.Invalid.Errorf("%v", err)
		}
		if next == old {
			r = Revision{Version: old.Version, Changes: []Change{}}
			return nil
		}
		r, err = s.add(ctx, tx, old, next, e.Actor, e.Reason)
		return err
	})
	return r, err
}

// Seed stores first as version 1, unless the market has a stored policy already.
func (s *Store) Seed(ctx context.Context, first Policy) error {
	return s.withLock(ctx, func(tx pgx.Tx, old Policy) (err error) {
		if old.Version == 0 {
			_, err = s.add(ctx, tx, old, first, "wayfared", "The market's first policy.")
		}
		return err
	})
}

// withLock runs change on the latest version, while no other edit runs.
func (s *Store) withLock(ctx context.Context, change func(pgx.Tx, Policy) error) error {
	defer s.cached.Store(nil)
	return pgx.BeginFunc(ctx, s.db, func(tx pgx.Tx) error {
		// EXCLUSIVE blocks other edits, but not readers.
		if _, err := tx.Exec(ctx, `LOCK TABLE policies IN EXCLUSIVE MODE`); err != nil {
			return fmt.Errorf("wait for other edits of the policy: %w", err)
		}
		old, err := latest(tx.QueryRow(ctx, selectLatest))
		if err != nil {
			return err
		}
		return change(tx, old)
	})
}

func (s *Store) add(ctx context.Context, tx pgx.Tx, old, next Policy, actor, reason string) (Revision, error) {
	if err := next.Validate(); err != nil {
		return Revision{}, fault.Invalid.Errorf("%v", err)
	}
	r := Revision{Version: old.Version + 1, Actor: actor, Reason: reason, At: s.now(), Changes: []Change{}}
	before := keyvalue.List(old)
	for i, after := range keyvalue.List(next) {
		if after != before[i] {
			r.Changes = append(r.Changes, Change{Key: after.Key, From: before[i].Value, To: after.Value})
		}
	}
	entry := adminlog.Entry{
		Actor: actor, Action: fmt.Sprintf("set version %d of", r.Version), Subject: "policy", Reason: reason, At: r.At,
	}
	if err := adminlog.Append(ctx, tx, entry); err != nil {
		return Revision{}, err
	}
	body, err := json.Marshal(next)
	if err == nil {
		_, err = tx.Exec(ctx, `
			INSERT INTO policies (version, body, changes, actor, reason, created_at)
			VALUES ($1, $2, $3, $4, $5, $6)`,
			r.Version, body, r.Changes, actor, reason, r.At)
	}
	if err != nil {
		return Revision{}, fmt.Errorf("save version %d of the policy: %w", r.Version, err)
	}
	return r, nil
}
